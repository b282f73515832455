"""A compiled task's functions as machine code behind addresses, which the loop calls."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from evosoma.loop.episodes import DOUBLE, MAIN, PHASE
from evosoma.loop.task_batch import ACTION, DONE, LIVE, REWARD, TaskBatch
from evosoma.math import where
from evosoma.simd import Pointer, allocate, callback, inline_with_helpers, lanes


class Kernels(NamedTuple):
    """The compiled side of a task: two records, which hold no addresses, and its functions.

    Observations and actions are vectors as in `evosoma.common.flat`: a discrete choice is its index.
    """

    width: int
    """Episodes that run side by side, one a lane. No lane's result may depend on another's."""
    state: np.dtype
    start: np.dtype
    reset: Callable[..., None]
    """reset(state, lane, start): begin an episode in one lane, leaving nothing of the last."""
    step: Callable[..., Any]
    """step(state, action, live) -> (reward, done). action[i] is lanes; lanes outside the mask `live` hold anything."""
    observe: Callable[..., None]
    """observe(state, lane, observation): write one lane's observation."""
    settles: bool = False
    """Whether a reset ends with one step of zero action, which earns nothing and does not count."""
    metrics: Callable[..., None] | None = None
    """metrics(state, lane, out): write the float64 values that `Task.metrics` names, at an episode's end."""
    reset_test: Callable[..., None] | None = None
    """reset_test(state, lane, start, test, trial, after): begin a trial of one of `Task.tests`."""


def _callbacks(kernels: Kernels, dtype: np.dtype) -> dict[str, int]:
    given: list[Any] = [kernels.reset, kernels.observe, kernels.step, kernels.reset_test, kernels.metrics]
    reset, observe, step, reset_test, metrics = [each and inline_with_helpers(each) for each in given]

    def reset_lane(state: Pointer, lane: int, start: Pointer, phase: Pointer) -> None:
        reset(state, lane, start)

    def reset_phase(state: Pointer, lane: int, start: Pointer, phase: Pointer) -> None:
        if phase.test == MAIN:
            reset(state, lane, start)
        else:
            reset_test(state, lane, start, phase.test, phase.trial, phase.after)

    def step_lanes(state: Pointer, rows: Pointer) -> None:
        reward, done = step(state, rows + ACTION, rows[LIVE] > 0.0)
        rows[REWARD], rows[DONE] = reward, where(done, 1.0, 0.0)

    def observe_lane(state: Pointer, lane: int, observation: Pointer) -> None:
        observe(state, lane, observation)

    def measure_lane(state: Pointer, lane: int, out: Pointer) -> None:
        metrics(state, lane, out)

    state = kernels.state
    return {
        "reset": callback(reset_phase if reset_test else reset_lane, state, int, kernels.start, PHASE),
        "step": callback(step_lanes, state, lanes(kernels.width)),
        "observe": callback(observe_lane, state, int, dtype),
        "metrics": callback(measure_lane, state, int, DOUBLE) if metrics else 0,
    }


class Compiled:
    """`dtype` is that in which observations are written."""

    def __init__(self, kernels: Kernels, actions: int, dtype: np.dtype) -> None:
        self.kernels, self.actions, self.callbacks = kernels, actions, _callbacks(kernels, dtype)


class CompiledBatch(TaskBatch):
    """`check` gets the state after each use, and raises any error that compiled code has noted there."""

    def __init__(self, compiled: Compiled, check: Callable[[np.ndarray], None]) -> None:
        super().__init__(compiled.kernels.width, compiled.actions)
        self._check = check
        self.state = allocate(compiled.kernels.state)
        fields = compiled.callbacks | {"state": self.state.ctypes.data, "settles": compiled.kernels.settles}
        for name, value in fields.items():
            self.record[name] = value

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._check(self.state)
