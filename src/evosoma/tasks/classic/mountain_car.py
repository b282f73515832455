"""The mountain car of Moore (1990): too weak to climb its hill, sin 3x, without first backing up the other side.

Lengths are in the track's units, and time is in steps.
"""

from typing import ClassVar

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Discrete

from evosoma.math import clip, cos, maximum, where
from evosoma.simd import FLOAT, Lanes, Mask, Pointer, in_lane, inline, record
from evosoma.tasks.classic import LANES, WIDTH
from evosoma.tasks.task import Kernels
from evosoma.tasks.twin_arguments import TwinWithArguments

LEFT_WALL, RIGHT_WALL = -1.2, 0.6
START_RANGE = -0.6, -0.4
MAX_SPEED = 0.07
GRAVITY = 0.0025  # the acceleration on the steepest slope
DISCRETE_ENGINE, DISCRETE_GOAL = 0.001, 0.5  # the acceleration at full throttle, and the flag's position
CONTINUOUS_ENGINE, CONTINUOUS_GOAL = 0.0015, 0.45
GOAL_REWARD, THROTTLE_COST = 100.0, 0.1  # in the continuous form; the cost is of the unclipped action's square

START = record(x=FLOAT)
STATE = record(x=LANES, speed=LANES, goal_speed=FLOAT)


@inline
def reset(state: Pointer, lane: int, start: Pointer) -> None:
    car = in_lane(state, lane)
    car.x, car.speed = start.x, 0.0


@inline
def _drive(car: Pointer, acceleration: Lanes, goal: float) -> Mask:
    """One step. Gives the lanes that have reached the goal."""
    speed = clip(car.speed + (acceleration - GRAVITY * cos(3 * car.x)), -MAX_SPEED, MAX_SPEED)
    car.x = clip(car.x + speed, LEFT_WALL, RIGHT_WALL)
    car.speed = where(car.x == LEFT_WALL, maximum(speed, 0.0), speed)
    return (car.x >= goal) & (car.speed >= car.goal_speed)


@inline
def step_discrete(car: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    return 0.0 * action[0] - 1.0, _drive(car, DISCRETE_ENGINE * (action[0] - 1.0), DISCRETE_GOAL)


@inline
def step_continuous(car: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    arrived = _drive(car, CONTINUOUS_ENGINE * clip(action[0], -1.0, 1.0), CONTINUOUS_GOAL)
    return where(arrived, GOAL_REWARD, 0.0) - THROTTLE_COST * action[0] * action[0], arrived


@inline
def observe(state: Pointer, lane: int, observation: Pointer) -> None:
    car = in_lane(state, lane)
    observation[0], observation[1] = car.x, car.speed


class MountainCar(TwinWithArguments):
    """Rock a car out of a valley in few steps: a twin of Gymnasium's MountainCar-v0."""

    preset: ClassVar[str] = "mountain-car"
    judge_cost: ClassVar[float] = 70.0
    defaults: ClassVar[dict[str, bool | float]] = {"goal_velocity": 0.0}

    def spaces(self) -> tuple[Box, Space]:
        low, high = np.array([(LEFT_WALL, -MAX_SPEED), (RIGHT_WALL, MAX_SPEED)], np.float32)
        return Box(low, high), Discrete(3)

    def typical_observation(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array([-0.5, 0.0]), np.array([0.3, 0.01])

    def kernels(self) -> Kernels:
        return Kernels(WIDTH, STATE, START, reset, step_discrete, observe)

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        start["x"] = rng.uniform(*START_RANGE)

    def prepare(self, state: np.ndarray, training: bool) -> None:
        state["goal_speed"] = self.argument("goal_velocity")


class MountainCarContinuous(MountainCar):
    """Rock a car out of a valley with little effort: a twin of Gymnasium's MountainCarContinuous-v0."""

    judge_cost: ClassVar[float] = 25.0

    def spaces(self) -> tuple[Box, Space]:
        return super().spaces()[0], Box(-1, 1, (1,), np.float32)

    def kernels(self) -> Kernels:
        return super().kernels()._replace(step=step_continuous)
