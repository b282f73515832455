"""The cart-pole of Barto, Sutton & Anderson (1983), without friction and stepped by Euler's method."""

from typing import ClassVar

import numpy as np
from gymnasium.spaces import Box, Discrete

from evosoma.math import cos, sin, where
from evosoma.simd import FLOAT, Lanes, Mask, Pointer, in_lane, inline, record
from evosoma.tasks.classic import LANES, WIDTH
from evosoma.tasks.task import Kernels
from evosoma.tasks.twin_arguments import TwinWithArguments

GRAVITY = 9.8  # m/s²
POLE_MASS, TOTAL_MASS = 0.1, 1.1  # kg
HALF_LENGTH = 0.5  # m
FORCE = 10.0  # N
TICK = 0.02  # s
TRACK = 2.4  # m to either side
MAX_ANGLE = np.radians(12.0)
START_RANGE = 0.05  # of each value, to either side of zero

START = record(x=FLOAT, speed=FLOAT, angle=FLOAT, spin=FLOAT)
STATE = record(x=LANES, speed=LANES, angle=LANES, spin=LANES, step_reward=FLOAT, failure_reward=FLOAT)


@inline
def reset(state: Pointer, lane: int, start: Pointer) -> None:
    cart = in_lane(state, lane)
    cart.x, cart.speed, cart.angle, cart.spin = start.x, start.speed, start.angle, start.spin


@inline
def step(cart: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    s, c = sin(cart.angle), cos(cart.angle)
    force = where(action[0] == 1.0, FORCE, -FORCE) + POLE_MASS * HALF_LENGTH * cart.spin * cart.spin * s
    angular = (TOTAL_MASS * GRAVITY * s - force * c) / (HALF_LENGTH * (4 / 3 * TOTAL_MASS - POLE_MASS * c * c))
    cart.x += TICK * cart.speed
    cart.angle += TICK * cart.spin
    cart.speed += TICK / TOTAL_MASS * (force - POLE_MASS * HALF_LENGTH * angular * c)
    cart.spin += TICK * angular
    failed = (abs(cart.x) > TRACK) | (abs(cart.angle) > MAX_ANGLE)
    return where(failed, cart.failure_reward, cart.step_reward), failed


@inline
def observe(state: Pointer, lane: int, observation: Pointer) -> None:
    cart = in_lane(state, lane)
    observation[0], observation[1], observation[2], observation[3] = cart.x, cart.speed, cart.angle, cart.spin


class CartPole(TwinWithArguments):
    """Balance a pole on a cart: a twin of Gymnasium's CartPole-v1."""

    preset: ClassVar[str] = "cartpole"
    judge_cost: ClassVar[float] = 50.0
    defaults: ClassVar[dict[str, bool | float]] = {"sutton_barto_reward": False}

    def spaces(self) -> tuple[Box, Discrete]:
        high = np.array([2 * TRACK, np.inf, 2 * MAX_ANGLE, np.inf], np.float32)
        return Box(-high, high), Discrete(2)

    def typical_observation(self) -> tuple[float, np.ndarray]:
        return 0.0, np.array([1.0, 1.0, 0.1, 0.5])

    def kernels(self) -> Kernels:
        return Kernels(WIDTH, STATE, START, reset, step, observe)

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        start[0] = tuple(rng.uniform(-START_RANGE, START_RANGE, 4))

    def prepare(self, state: np.ndarray, training: bool) -> None:
        state["step_reward"], state["failure_reward"] = (0, -1) if self.argument("sutton_barto_reward") else (1, 1)
