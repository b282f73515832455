"""One thread's bodies, and the two things done to them: being born and thinking."""

from typing import NamedTuple

import numpy as np

from evosoma.brains.network.projection import TILE
from evosoma.simd import ADDRESS, FLOAT, INT, Pointer, allocate, call, inline, record, view

GENE = record(target=np.int32, source=np.int32, factor=FLOAT)
"""As a gene: body[target] = factor · genome[source]. As a gate: body[target] stays only if genome[source] > 0."""
STAGE = record(function=ADDRESS, arguments=ADDRESS)


class Places(NamedTuple):
    """Where the world meets a body, in floats."""

    observation: int
    action: int
    actions: int
    reward: int
    sums: int
    senses: int


MACHINE = record(
    stages=ADDRESS,
    stage_count=INT,
    template=ADDRESS,
    size=INT,
    genes=ADDRESS,
    gene_count=INT,
    gates=ADDRESS,
    gate_count=INT,
    bodies=ADDRESS,
    thinking=ADDRESS,
    **dict.fromkeys(Places._fields, INT),
)


class Machine:
    """Owns the memory behind one MACHINE record."""

    def __init__(
        self,
        steps: list[tuple[int, np.ndarray]],
        template: np.ndarray,
        genes: np.ndarray,
        gates: np.ndarray,
        places: Places,
        bodies: int,
        kept: list[object],
    ) -> None:
        stages = np.array([(function, arguments.ctypes.data) for function, arguments in steps], STAGE)
        self.bodies = allocate(FLOAT, bodies * template.size).reshape(bodies, -1)
        thinking = np.full(bodies + TILE, self.bodies.ctypes.data, ADDRESS)
        tables = [field for table in (stages, template, genes, gates) for field in (table.ctypes.data, len(table))]
        self.record = np.array([(*tables, self.bodies.ctypes.data, thinking.ctypes.data, *places)], MACHINE)
        self._kept = (kept, steps, stages, thinking)


@inline
def body_of(machine: Pointer, slot: int) -> int:
    """The address of a slot's body."""
    return np.int64(machine.bodies) + slot * machine.size * 4


@inline
def bear(machine: Pointer, slot: int, genome: Pointer) -> None:
    """Make a slot's body a newborn of this genome: nothing of the last one is left."""
    body, template = view(body_of(machine, slot), FLOAT), view(machine.template, FLOAT)
    genes, gates = view(machine.genes, GENE), view(machine.gates, GENE)
    for i in range(machine.size):
        body[i] = template[i]
    for i in range(machine.gene_count):
        body[genes[i].target] = genes[i].factor * genome[genes[i].source]
    for i in range(machine.gate_count):
        body[gates[i].target] *= genome[gates[i].source] > 0


@inline
def think(machine: Pointer, count: int) -> None:
    """One step, from observation to action, of the first `count` (at least one) bodies listed at `thinking`."""
    thinking, stages = view(machine.thinking, ADDRESS), view(machine.stages, STAGE)
    for spare in range(count, count + TILE - 1):
        thinking[spare] = thinking[count - 1]
    for s in range(machine.stage_count):
        call(stages[s].function, stages[s].arguments, thinking, count)
