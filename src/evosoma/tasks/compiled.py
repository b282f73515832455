"""A lane task as machine code behind addresses, so that one loop can drive any task."""

import numpy as np
from numba.core.errors import NumbaError

from evosoma.errors import InputError
from evosoma.math import where
from evosoma.simd import ADDRESS, FLOAT, INT, Pointer, allocate, callback, inline_with_helpers, lanes, record
from evosoma.tasks.task import LaneTask
from evosoma.usercode import explain

LIVE, REWARD, DONE, ACTION = range(4)

PACK = record(
    reset=ADDRESS,
    step=ADDRESS,
    observe=ADDRESS,
    state=ADDRESS,
    exchange=ADDRESS,
    width=INT,
    actions=INT,
    steps=INT,
    settles=INT,
)
"""One set of lanes of any task, as the loops that drive it see it."""


class CompiledTask:
    """A lane task's kernels as callbacks.

    `step(state, exchange)` reads `live` (1 or 0) and `action` from an exchange, and writes `reward` and `done` to it.
    An exchange is rows of `width` floats, in the order LIVE, REWARD, DONE and then a row for each action.
    """

    def __init__(self, task: LaneTask) -> None:
        self.task, self.kernels = task, task.kernels()
        self.observation_space, self.action_space = task.spaces()
        self.actions = int(np.prod(self.action_space.shape or ()))
        reset, observe = inline_with_helpers(self.kernels.reset), inline_with_helpers(self.kernels.observe)
        step = inline_with_helpers(self.kernels.step)

        def reset_lane(state: Pointer, lane: int, start: Pointer) -> None:
            reset(state, lane, start)

        def step_lanes(state: Pointer, rows: Pointer) -> None:
            reward, done = step(state, rows + ACTION, rows[LIVE] > 0.0)
            rows[REWARD], rows[DONE] = reward, where(done, 1.0, 0.0)

        def observe_lane(state: Pointer, lane: int, observation: Pointer) -> None:
            observe(state, lane, observation)

        state = self.kernels.state
        try:
            self.callbacks = (
                callback(reset_lane, state, int, self.kernels.start),
                callback(step_lanes, state, lanes(self.kernels.width)),
                callback(observe_lane, state, int, np.dtype(self.observation_space.dtype)),
            )
        except NumbaError as error:
            raise InputError(f'the task "{task.name}" cannot be compiled: {explain(error)}') from error

    def packs(self, count: int, training: bool) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
        """`count` PACK records, and the memory that they point to, which the caller must keep."""
        width = self.kernels.width
        packs, states = allocate(PACK, count), allocate(self.kernels.state, count)
        exchanges = allocate(FLOAT, count * (ACTION + self.actions) * width).reshape(count, -1)
        for i in range(count):
            self.task.prepare(states[i : i + 1], training)
            packs[i] = (
                *self.callbacks,
                states[i:].ctypes.data,
                exchanges[i].ctypes.data,
                width,
                self.actions,
                self.task.steps,
                self.kernels.settles,
            )
        return packs, (states, exchanges)
