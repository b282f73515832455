"""A T-maze after Soltoggio et al. (2008), in which the reward changes arms once during an episode."""

from typing import ClassVar

import numpy as np
from gymnasium.spaces import Box, Discrete
from pydantic import Field

from evosoma.math import where
from evosoma.simd import FLOAT, Lanes, Mask, Pointer, in_lane, inline, lanes, record, splat
from evosoma.tasks.task import CompiledTask, Kernels

FORWARD, LEFT, RIGHT = 0.0, 1.0, 2.0
WIDTH = 16
_LANES = lanes(WIDTH)
START = record(rewarded=FLOAT, swap=FLOAT)
STATE = record(
    **dict.fromkeys(("rewarded", "swap", "trial", "place", "crashed", "arm", "paid"), _LANES), corridor=FLOAT
)
"""`place` counts the steps of a trial: those of the corridor, one at the junction, and one at the end of an arm."""


@inline
def reset(state: Pointer, lane: int, start: Pointer) -> None:
    own = in_lane(state, lane)
    own.rewarded, own.swap = start.rewarded, start.swap
    own.trial = own.place = own.crashed = own.arm = own.paid = 0.0


@inline
def step(maze: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    """A turn in the corridor, or none at the junction, is a crash: that trial then reaches no arm."""
    turning, over = maze.place == maze.corridor, maze.place > maze.corridor
    crashed = (maze.crashed > 0.0) | ((action[0] == FORWARD) ^ ~turning)
    rewarded = where(maze.trial < maze.swap, maze.rewarded, LEFT + RIGHT - maze.rewarded)
    maze.arm = where(turning & ~crashed, action[0], FORWARD)
    maze.paid, maze.crashed = where(maze.arm == rewarded, 1.0, 0.0), where(crashed & ~over, 1.0, 0.0)
    maze.place, maze.trial = where(over, 0.0, maze.place + 1.0), maze.trial + where(over, 1.0, 0.0)
    return maze.paid, splat(False, WIDTH)


@inline
def observe(state: Pointer, lane: int, observation: Pointer) -> None:
    """Whether it is in the corridor or at the junction; and at each arm's end 1 for a reward, and −1 for none."""
    own = in_lane(state, lane)
    observation[0], observation[1] = own.place < state.corridor, own.place == state.corridor
    observation[2], observation[3] = (2 * own.paid - 1) * (own.arm == LEFT), (2 * own.paid - 1) * (own.arm == RIGHT)


class TMaze(CompiledTask):
    """Walk a corridor and turn into the arm that holds the reward, which changes arms at an unknown trial."""

    preset: ClassVar[str] = "learning"

    trials: int = Field(20, ge=4, le=10_000, description="Walks in an episode. The change is in their middle half.")
    corridor: int = Field(3, ge=0, le=900, description="Steps to the junction, over which the brain must remember.")

    def spaces(self) -> tuple[Box, Discrete]:
        return Box(-1, 1, (4,), np.float32), Discrete(3)

    def longest(self) -> int:
        return self.trials * (self.corridor + 2)

    def kernels(self) -> Kernels:
        return Kernels(WIDTH, STATE, START, reset, step, observe)

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        start[0] = LEFT + rng.integers(2), rng.integers(self.trials // 4, self.trials - self.trials // 4 + 1)

    def prepare(self, state: np.ndarray, training: bool) -> None:
        state["corridor"] = self.corridor
