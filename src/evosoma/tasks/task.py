"""What every task states, and what a task that runs in SIMD lanes adds."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np
from gymnasium import Space
from pydantic import Field

from evosoma.settings import Settings


class Task(Settings):
    """A task is its settings: the [task] table of an experiment. The first line of its docstring shows in `list`."""

    name: str
    player: ClassVar[str]
    """Its key in evosoma.rollout.PLAYERS."""

    def spaces(self) -> tuple[Space, Space]:
        """The observation space and the action space."""
        raise NotImplementedError

    def typical_observation(self) -> tuple[np.ndarray | float, np.ndarray | float]:
        """The centre and the spread of each observed value. They only place and scale a search's coordinates."""
        return 0.0, 1.0

    def solved(self) -> float | None:
        """The score that counts as solving it, if one is agreed."""
        return None

    def judge(self) -> "tuple[Task, float] | None":
        """For a twin: the real task, which gives the reported scores, and the cost of its step in steps of the twin."""
        return None


class Kernels(NamedTuple):
    """The compiled side of a task: two records and three functions."""

    width: int
    """Episodes that run side by side, one a lane. No lane's result may depend on another's."""
    state: np.dtype
    start: np.dtype
    reset: Callable[..., None]
    """reset(state, lane, start): begin an episode in one lane, leaving nothing of the last."""
    step: Callable[..., Any]
    """step(state, action, live) -> (reward, done). action[i] is lanes; lanes outside the mask `live` hold anything."""
    observe: Callable[..., None]
    """observe(state, lane, observation): write one lane's observation, flat and in the space's dtype."""
    settles: bool = False
    """Whether a reset ends with one step of zero action, which earns nothing and does not count."""


class LaneTask(Task):
    """A compiled task with Box spaces. Training and its Gymnasium environments run the same machine code."""

    player: ClassVar[str] = "lanes"
    steps: int = Field(1000, ge=1, le=10_000_000, description="The longest episode.")

    def kernels(self) -> Kernels:
        raise NotImplementedError

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        """Fill `start`, a zeroed array of one start record, with all that is random in an episode."""
        raise NotImplementedError

    def prepare(self, state: np.ndarray, training: bool) -> None:
        """Write the settings that kernels need into a zeroed array of one state record."""
