"""Episodes of a compiled task that the caller steps with actions of its own, through the loop's reset and step."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from evosoma.common.flat import Flat
from evosoma.loop.episodes import DOUBLE, FREE, MAIN, PHASE, PLAYING, SLOT, reset_slot, step_slots
from evosoma.loop.task_batch import ACTION, DONE, LIVE, REWARD, TASK_BATCH
from evosoma.simd import ADDRESS, FLOAT, INT, Pointer, address_of, allocate, call, inline, kernel, record, view
from evosoma.tasks.compiled import CompiledBatch
from evosoma.tasks.task import CompiledTask

GROUP = record(task=ADDRESS, slots=ADDRESS)
STEPPER = record(
    **dict.fromkeys(("groups", "phase", "due", "starts", "actions", "observations", "rewards", "ended"), ADDRESS),
    **dict.fromkeys(("group_count", "count", "start_bytes", "observation_bytes"), INT),
)
_BYTE = np.dtype(np.uint8)


@inline
def _reset_due(stepper: Pointer, task: Pointer, slots: Pointer) -> None:
    for index in range(task.width):
        env = slots[index].episode
        if slots[index].status == PLAYING and view(stepper.due, _BYTE)[env]:
            start = np.int64(stepper.starts) + env * stepper.start_bytes
            reset_slot(task, slots, index, start, view(stepper.phase, PHASE))


@kernel
def _advance(address: int, first_group: int, acting: bool) -> None:
    """From a group on: reset the environments that are due and, if `acting`, step the others."""
    stepper = view(address, STEPPER)
    due, ended = view(stepper.due, _BYTE), view(stepper.ended, _BYTE)
    for g in range(first_group, stepper.group_count):
        group = view(stepper.groups, GROUP)[g]
        task, slots = view(group.task, TASK_BATCH), view(group.slots, SLOT)
        rows, width = view(task.exchange, FLOAT), task.width
        if task.settles:  # A new episode settles during the others' step.
            _reset_due(stepper, task, slots)
        for index in range(width):
            env, playing = slots[index].episode, slots[index].status == PLAYING
            rows[LIVE * width + index] = playing and (task.settles or not due[env])
            for i in range(task.actions if playing else 0):
                rows[(ACTION + i) * width + index] = (
                    0.0 if due[env] else view(stepper.actions, FLOAT)[env * task.actions + i]
                )
        if acting or task.settles:
            step_slots(task, slots)
        if not task.settles:  # Lanes that are not live hold anything after a step.
            _reset_due(stepper, task, slots)
        for index in range(width):
            slot, env = slots[index], slots[index].episode
            if slot.status == PLAYING:
                view(stepper.rewards, DOUBLE)[env] = 0.0 if due[env] else rows[REWARD * width + index]
                ended[env] = not due[env] and rows[DONE * width + index] > 0
                ended[stepper.count + env], due[env] = slot.age >= slot.limit, 0
                call(task.observe, task.state, index, np.int64(stepper.observations) + env * stepper.observation_bytes)


class Stepper:
    """`count` environments, in groups of one batch each. `ended` has a row for terminated and one for truncated."""

    _STATE = ("phase", "_due", "starts", "observations", "rewards", "ended")

    def __init__(self, task: CompiledTask, count: int, limit: int) -> None:
        self.task, self.count, kernels = task, count, task.kernels()
        observations, actions = task.spaces()
        self.observed, self.acted = Flat(observations), Flat(actions, "action")
        dtype = _BYTE if isinstance(observations, Box) and observations.dtype == _BYTE else FLOAT
        self._open, self._width = task.opener(dtype), kernels.width
        self.phase, self._due, self.starts = allocate(PHASE), allocate(_BYTE, count), allocate(kernels.start, count)
        self.phase["test"], self.phase["steps"] = MAIN, limit
        self.observations = allocate(dtype, count * self.observed.size).reshape(count, -1)
        self.actions = allocate(FLOAT, count * self.acted.size).reshape(count, -1)
        self.rewards, self.ended = allocate(DOUBLE, count), allocate(np.dtype(bool), 2 * count).reshape(2, count)
        self.groups: list[tuple[CompiledBatch, np.ndarray]] = []
        self._record = allocate(STEPPER)
        for name in (*self._STATE, "actions"):
            self._record[name.lstrip("_")] = getattr(self, name).ctypes.data
        self._record["count"], self._record["start_bytes"] = count, self.starts.itemsize
        self._record["observation_bytes"] = self.observations.strides[0]
        self._address = self._record.ctypes.data

    def restart(self, env: int, rng: np.random.Generator) -> None:
        """Draw an environment's next start. The next `reset` or `step` begins that episode."""
        start, self._due[env] = self.starts[env : env + 1], 1
        start.view(np.uint8)[:] = 0
        self.task.draw_start(rng, start)

    def reset(self) -> None:
        """Begin the episodes that are due, and leave the others as they are.

        A settling step would disturb the other lanes of a batch, so the environments move to batches of their own.
        """
        first = 0
        if len(self.groups) != -(-self.count // self._width) or not self._due.all():
            for _, slots in self.groups:
                slots["status"][self._due[slots["episode"]] > 0] = FREE
            kept = [group for group in self.groups if group[1]["status"].any()]
            spare = [batch for batch, slots in self.groups if not slots["status"].any()]
            first, due = len(kept), np.flatnonzero(self._due)
            for envs in np.split(due, range(self._width, len(due), self._width)):
                slots = allocate(SLOT, self._width)
                slots["status"][: len(envs)], slots["episode"][: len(envs)] = PLAYING, envs
                kept.append((spare.pop() if spare else self._open(False), slots))
            self._use(kept)
        _advance(self._address, first, False)

    def step(self) -> None:
        """With the values in `actions`."""
        _advance(self._address, 0, True)

    def check(self) -> None:
        """A reward of NaN may stand for an error in the task."""
        for batch, _ in self.groups:
            self.task.check(batch.state)

    def _use(self, groups: list[tuple[CompiledBatch, np.ndarray]]) -> None:
        self.groups = groups
        self._table = np.array([(batch.record.ctypes.data, slots.ctypes.data) for batch, slots in groups], GROUP)
        self._record["groups"], self._record["group_count"] = address_of(self._table), len(groups)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy gets memory of its own."""
        arrays = [getattr(self, name) for name in self._STATE]
        groups = [(batch.state.tobytes(), slots) for batch, slots in self.groups]
        return Stepper, (self.task, self.count, 0), (arrays, groups)

    def __setstate__(self, state: tuple[list[np.ndarray], list[tuple[bytes, np.ndarray]]]) -> None:
        arrays, groups = state
        for name, array in zip(self._STATE, arrays):
            getattr(self, name)[...] = array
        self._use([(self._open(False), allocate(SLOT, self._width)) for _ in groups])
        for (batch, slots), (memory, stored_slots) in zip(self.groups, groups):
            batch.state.view(np.uint8)[:], slots[:] = np.frombuffer(memory, np.uint8), stored_slots
