"""The interface of a task: a batch of slots, each of which holds one episode."""

from typing import Any, Self

import numpy as np

from evosoma.simd import ADDRESS, FLOAT, INT, allocate, record

LIVE, REWARD, DONE, ACTION = range(4)
"""The rows of an exchange, each a float for every slot. There is a row for each value of the action."""

TASK_BATCH = record(
    reset=ADDRESS,  # reset(state, slot, start, phase)
    observe=ADDRESS,  # observe(state, slot, observation)
    step=ADDRESS,  # step(state, exchange): reads LIVE (1 or 0) and ACTION, and writes REWARD and DONE
    metrics=ADDRESS,  # metrics(state, slot, float64 out), or 0
    state=ADDRESS,
    exchange=ADDRESS,
    width=INT,
    actions=INT,
    settles=INT,
)
"""For a task in Python the four functions are 0, and the loop pauses where it would call them."""


class TaskBatch:
    """Owns the memory behind one TASK_BATCH record."""

    def __init__(self, width: int, actions: int) -> None:
        self.width, self.record = width, allocate(TASK_BATCH)
        self.exchange = allocate(FLOAT, (ACTION + actions) * width).reshape(-1, width)
        self.record["exchange"] = self.exchange.ctypes.data
        self.record["width"] = width
        self.record["actions"] = actions

    def __enter__(self) -> Self:
        """It is played inside a `with` block."""
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        pass

    def __reduce__(self) -> Any:
        raise TypeError("a batch holds addresses of this process, and cannot be copied")


class PythonBatch(TaskBatch):
    """One slot that Python steps."""

    def __init__(self, actions: int) -> None:
        super().__init__(1, actions)
        self.action: np.ndarray = self.exchange[ACTION:, 0]

    def observe_into(self, buffer: np.ndarray) -> None:
        """Where `reset` and `step` are to write the observation."""
        raise NotImplementedError

    def reset(self, seed: int) -> None:
        raise NotImplementedError

    def step(self) -> tuple[float, bool]:
        """Take `action`, and give the reward and whether the episode has ended."""
        raise NotImplementedError

    def explain_nan(self, observation: np.ndarray) -> None:
        """Called in place of `step` when the action is NaN. It raises an error if the task is the cause."""
