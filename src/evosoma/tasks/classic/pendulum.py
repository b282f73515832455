"""A uniform rod of 1 m and 1 kg on a weak motor, stepped by the semi-implicit Euler method. Angle zero is upright."""

from typing import ClassVar

import numpy as np
from gymnasium.spaces import Box

from evosoma.math import clip
from evosoma.simd import FLOAT, Lanes, Mask, Pointer, in_lane, inline, record
from evosoma.tasks.classic import LANES, WIDTH
from evosoma.tasks.physics.plane import rotation, wrapped
from evosoma.tasks.task import Kernels
from evosoma.tasks.twin_arguments import TwinWithArguments

INERTIA = 1 / 3  # kg·m² about the pivot
MASS_MOMENT = 0.5  # kg·m: the mass times the distance to its centre
MAX_TORQUE = 2.0  # N·m
MAX_SPIN, MAX_START_SPIN = 8.0, 1.0  # rad/s
TICK = 0.05  # s
SPIN_COST, TORQUE_COST = 0.1, 0.001  # of their squares, beside the angle's

START = record(angle=FLOAT, spin=FLOAT)
STATE = record(angle=LANES, spin=LANES, cos=LANES, sin=LANES, gravity=FLOAT)


@inline
def reset(state: Pointer, lane: int, start: Pointer) -> None:
    rod = in_lane(state, lane)
    rod.angle, rod.spin = start.angle, start.spin
    rod.cos, rod.sin = rotation(start.angle)


@inline
def step(rod: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    torque = clip(action[0], -MAX_TORQUE, MAX_TORQUE)
    cost = rod.angle * rod.angle + SPIN_COST * rod.spin * rod.spin + TORQUE_COST * torque * torque
    rod.spin = clip(rod.spin + TICK / INERTIA * (MASS_MOMENT * rod.gravity * rod.sin + torque), -MAX_SPIN, MAX_SPIN)
    rod.angle = wrapped(rod.angle + TICK * rod.spin)
    rod.cos, rod.sin = rotation(rod.angle)
    return -cost, live & False


@inline
def observe(state: Pointer, lane: int, observation: Pointer) -> None:
    rod = in_lane(state, lane)
    observation[0], observation[1], observation[2] = rod.cos, rod.sin, rod.spin


class Pendulum(TwinWithArguments):
    """Swing a pendulum up and hold it there: a twin of Gymnasium's Pendulum-v1."""

    preset: ClassVar[str] = "pendulum"
    judge_cost: ClassVar[float] = 75.0
    defaults: ClassVar[dict[str, bool | float]] = {"g": 10.0}

    def spaces(self) -> tuple[Box, Box]:
        high = np.array([1, 1, MAX_SPIN], np.float32)
        return Box(-high, high), Box(-MAX_TORQUE, MAX_TORQUE, (1,), np.float32)

    def typical_observation(self) -> tuple[float, np.ndarray]:
        return 0.0, np.array([0.7, 0.7, 3.0])

    def kernels(self) -> Kernels:
        return Kernels(WIDTH, STATE, START, reset, step, observe)

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        start[0] = rng.uniform(-np.pi, np.pi), rng.uniform(-MAX_START_SPIN, MAX_START_SPIN)

    def prepare(self, state: np.ndarray, training: bool) -> None:
        state["gravity"] = self.argument("g")
