"""The interface of a brain: a batch of slots, each a block of floats that holds one genome's genes and state.

A step is a list of compiled ops, each of which runs over all active slots.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evosoma.simd import ADDRESS, FLOAT, INT, Pointer, address_of, allocate, call, inline, record, view

TILE = 4  # slots that an op may take at once; the list of active slots is padded to that

HEADER = record(reward=FLOAT, frozen=FLOAT, index=INT, seed=INT, draws=INT, wait=INT, unseen=FLOAT)
"""The start of every slot: the last reward, 1 if no weight may change, its number, and its random stream.

While its action is repeated, `wait` counts the steps that remain, and `unseen` adds up their rewards.
"""
COPY = record(target=np.int32, source=np.int32, factor=FLOAT)
"""For a gene: slot[target] = factor · genome[source]. For a gate: slot[target] stays only if genome[source] > 0."""


class Functions(NamedTuple):
    """The compiled side of an op. Only `forward` is needed; the others may be 0."""

    forward: int
    """forward(arguments, the addresses of the active slots, their count)"""
    load: int = 0
    """load(arguments, slot, genome), after the slot's floats are set"""
    restart: int = 0
    """restart(arguments, slot, 0), between two phases of an episode"""
    metrics: int = 0
    """metrics(arguments, slot, float64 out)"""


class BoundOp(NamedTuple):
    functions: Functions
    arguments: np.ndarray
    memory: Any = None
    """What the arguments point to. If it outlasts a step, it has `state()`, as PolicyBatch has."""


OP = record(**dict.fromkeys((*Functions._fields, "arguments"), ADDRESS))

POLICY_BATCH = record(
    **{
        name: kind
        for table in ("ops", "template", "genes", "gates")
        for name, kind in ((table, ADDRESS), (f"{table}_count", INT))
    },
    slots=ADDRESS,
    saved=ADDRESS,  # a copy of each slot for `restart`, or 0
    active=ADDRESS,
    observation=INT,  # places in a slot, in floats
    action=INT,
    repeat=INT,
    recorded=INT,  # 1 if the observation is also wanted in steps that repeat an action
)


class Layout(NamedTuple):
    """What all batches of a model share."""

    template: np.ndarray
    """A slot before any genome is loaded."""
    genes: np.ndarray
    gates: np.ndarray
    observation: int
    inputs: int
    dtype: np.dtype
    """The place, number and type of the observed values."""
    action: int
    actions: int
    repeat: int
    """Steps for which each action is taken."""


class PolicyBatch:
    """Owns the memory behind one POLICY_BATCH record. `owner` holds what the ops share with other batches."""

    def __init__(
        self, layout: Layout, ops: Sequence[BoundOp], slots: int, phased: bool, recorded: bool, owner: object
    ) -> None:
        self.layout, self.ops, self._owner = layout, ops, owner
        self.slots, self._saved = (
            allocate(FLOAT, count * layout.template.size).reshape(count, layout.template.size)
            for count in (slots, slots * phased)
        )
        self.headers = self.slots[:, : HEADER.itemsize // FLOAT.itemsize].view(HEADER)[:, 0]
        self.observations = self.slots[:, layout.observation :].view(layout.dtype)[:, : layout.inputs]
        self.actions = self.slots[:, layout.action : layout.action + layout.actions]
        self._table = np.array([(*op.functions, op.arguments.ctypes.data) for op in ops], OP)
        self._active = np.full(slots + TILE, self.slots.ctypes.data, ADDRESS)
        tables = (self._table, layout.template, layout.genes, layout.gates)
        fields = [field for table in tables for field in (address_of(table), len(table))]
        addresses = self.slots.ctypes.data, self._saved.ctypes.data * phased, address_of(self._active)
        self.record = allocate(POLICY_BATCH)
        self.record[0] = (*fields, *addresses, layout.observation, layout.action, layout.repeat, recorded)

    def state(self) -> list[np.ndarray]:
        """Views of all that changes in an episode. None holds an address."""
        return [self.slots, *(array for op in self.ops if hasattr(op.memory, "state") for array in op.memory.state())]

    def __reduce__(self) -> Any:
        raise TypeError("a batch holds addresses of this process, and cannot be copied")


@inline
def slot_address(policy: Pointer, slot: int) -> int:
    return np.int64(policy.slots) + slot * policy.template_count * 4


@inline
def _copy(target: Pointer, source: Pointer, count: int) -> None:
    for i in range(count):
        target[i] = source[i]


@inline
def load(policy: Pointer, slot: int, genome: Pointer, seed: int) -> None:
    """Load a genome into a slot and zero its state."""
    memory, size = view(slot_address(policy, slot), FLOAT), policy.template_count
    genes, gates, ops = view(policy.genes, COPY), view(policy.gates, COPY), view(policy.ops, OP)
    _copy(memory, view(policy.template, FLOAT), size)
    for i in range(policy.genes_count):
        memory[genes[i].target] = genes[i].factor * genome[genes[i].source]
    for i in range(policy.gates_count):
        memory[gates[i].target] *= genome[gates[i].source] > 0
    header = view(memory, HEADER)
    header.index, header.seed = slot, seed
    for i in range(policy.ops_count):
        if ops[i].load:
            call(ops[i].load, ops[i].arguments, memory, genome)
    if policy.saved:
        _copy(view(policy.saved, FLOAT) + slot * size, memory, size)


@inline
def restart(policy: Pointer, slot: int, keep: bool) -> None:
    """Begin another phase. With `keep` the state stays; without, it returns to that of the last `keep` or load."""
    memory, size, ops = view(slot_address(policy, slot), FLOAT), policy.template_count, view(policy.ops, OP)
    saved = view(policy.saved, FLOAT) + slot * size
    header = view(memory, HEADER)
    header.reward, header.wait, header.unseen = 0.0, 0, 0.0
    _copy(saved if keep else memory, memory if keep else saved, size)
    for i in range(policy.ops_count):
        if ops[i].restart:
            call(ops[i].restart, ops[i].arguments, memory, 0)


@inline
def count_step(policy: Pointer, memory: int) -> bool:
    """Whether the brain runs in this step of a slot. If not, its last action is repeated."""
    header = view(memory, HEADER)
    runs = header.wait == 0
    header.wait = (policy.repeat if runs else header.wait) - 1
    header.reward += header.unseen
    header.unseen = 0.0 if runs else header.reward
    return runs


@inline
def forward(policy: Pointer, count: int) -> None:
    """One step, from observation to action, of the first `count` (at least one) slots listed at `active`."""
    active, ops = view(policy.active, ADDRESS), view(policy.ops, OP)
    for spare in range(count, count + TILE - 1):
        active[spare] = active[count - 1]
    for i in range(policy.ops_count):
        call(ops[i].forward, ops[i].arguments, active, count)


@inline
def write_metrics(policy: Pointer, slot: int, out: Pointer) -> None:
    ops = view(policy.ops, OP)
    for i in range(policy.ops_count):
        if ops[i].metrics:
            call(ops[i].metrics, ops[i].arguments, slot_address(policy, slot), out)
