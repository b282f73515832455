"""The two-armed bandit of Wang et al. (2016), in which the brain must find the better arm within each episode."""

from typing import ClassVar

import numpy as np
from gymnasium.spaces import Box, Discrete
from pydantic import Field

from evosoma.common.settings import MAX_SEED, MAX_STEPS
from evosoma.math import where
from evosoma.simd import FLOAT, INT, Lanes, Mask, Pointer, in_lane, inline, lanes, record, splat
from evosoma.simd.words import scramble
from evosoma.tasks.task import Kernels, LaneTask

WIDTH = 16
_LANES = lanes(WIDTH)
START = record(better=FLOAT, key=INT)
STATE = record(better=_LANES, arm=_LANES, paid=_LANES, luck=_LANES, keys=(INT, WIDTH), good=FLOAT, bad=FLOAT)


@inline
def reset(state: Pointer, lane: int, start: Pointer) -> None:
    own = in_lane(state, lane)
    own.better, own.arm, own.paid, state.keys[lane] = start.better, 0.0, 0.0, start.key


@inline
def step(state: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    for lane in range(WIDTH):
        state.keys[lane] = scramble(state.keys[lane], 0)
        in_lane(state, lane).luck = state.keys[lane] * 2.0**-63
    won = state.luck < where(action[0] == state.better, state.good, state.bad)
    state.arm, state.paid = 2.0 * action[0] - 1.0, where(won, 1.0, -1.0)
    return where(won, 1.0, 0.0), splat(False, WIDTH)


@inline
def observe(state: Pointer, lane: int, observation: Pointer) -> None:
    """For each arm: 1 if the last pull was of it and paid, −1 if that did not pay, and else 0."""
    own = in_lane(state, lane)
    observation[0], observation[1] = own.paid * (own.arm < 0), own.paid * (own.arm > 0)


class Bandit(LaneTask):
    """Pull two arms 100 times, of which one, drawn for each episode, pays more often."""

    preset: ClassVar[str] = "learning"

    steps: int = Field(100, ge=1, le=MAX_STEPS, description="Pulls.")
    good: float = Field(0.9, ge=0, le=1, description="The chance that the better arm pays 1.")
    bad: float = Field(0.1, ge=0, le=1, description="The same for the other.")

    def spaces(self) -> tuple[Box, Discrete]:
        return Box(-1, 1, (2,), np.float32), Discrete(2)

    def kernels(self) -> Kernels:
        return Kernels(WIDTH, STATE, START, reset, step, observe)

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        start[0] = rng.integers(2), rng.integers(MAX_SEED)

    def prepare(self, state: np.ndarray, training: bool) -> None:
        state["good"], state["bad"] = self.good, self.bad
