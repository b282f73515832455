"""The cart-pole swing-up of Gaier & Ha (2019), and the hard start of EvoJAX (Tang, Tian & Ha 2022)."""

from typing import ClassVar

import numpy as np
from gymnasium.spaces import Box
from pydantic import Field

from evosoma.math import clip, cos, sin
from evosoma.simd import FLOAT, Lanes, Mask, Pointer, in_lane, inline, lanes, record
from evosoma.tasks.task import Kernels, LaneTask

GRAVITY = 9.82  # m/s²
POLE_MASS = 0.5  # kg
TOTAL_MASS = 1.0  # kg
LENGTH = 0.6  # m
FRICTION = 0.1  # N·s/m
FORCE = 10.0  # N at full action
TICK = 0.01  # s
TRACK = 2.4  # m to either side

WIDTH = 16
_LANES = lanes(WIDTH)
START = record(x=FLOAT, speed=FLOAT, angle=FLOAT, spin=FLOAT)
STATE = record(x=_LANES, speed=_LANES, angle=_LANES, spin=_LANES, cos=_LANES, sin=_LANES, shown=FLOAT)


@inline
def reset(state: Pointer, lane: int, start: Pointer) -> None:
    cart = in_lane(state, lane)
    cart.x, cart.speed, cart.angle, cart.spin = start.x, start.speed, start.angle, start.spin
    cart.cos, cart.sin = np.cos(start.angle), np.sin(start.angle)


@inline
def step(cart: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    s, c = cart.sin, cart.cos
    push = FORCE * clip(action[0], -1.0, 1.0) - FRICTION * cart.speed
    swing = POLE_MASS * LENGTH * cart.spin * cart.spin * s
    inertia = 4 * TOTAL_MASS - 3 * POLE_MASS * c * c
    cart.x += TICK * cart.speed
    cart.angle += TICK * cart.spin
    cart.speed += TICK * (-2 * swing + 3 * POLE_MASS * GRAVITY * s * c + 4 * push) / inertia
    cart.spin += TICK * (-3 * swing * c + 6 * TOTAL_MASS * GRAVITY * s + 6 * push * c) / (LENGTH * inertia)
    cart.cos, cart.sin = cos(cart.angle), sin(cart.angle)
    return 0.5 * (1 + cart.cos) * cos(cart.x * (np.pi / 2 / TRACK)), abs(cart.x) > TRACK


@inline
def observe(state: Pointer, lane: int, observation: Pointer) -> None:
    cart = in_lane(state, lane)
    observation[0], observation[1] = cart.x, cart.speed * state.shown
    observation[2], observation[3], observation[4] = cart.cos, cart.sin, cart.spin * state.shown


class SwingUp(LaneTask):
    """Swing a hanging pole up and balance it in the middle of the track."""

    preset: ClassVar[str] = "swingup"
    scene: ClassVar[str] = "evosoma.views.swingup:Cart"

    hide_velocities: bool = Field(False, description="Observe both velocities as zero, so that only memory has them.")

    def spaces(self) -> tuple[Box, Box]:
        most = np.finfo(np.float32).max
        high = np.array([most, most, 1, 1, most], np.float32)
        return Box(-high, high), Box(-1, 1, (1,), np.float32)

    def typical_observation(self) -> tuple[float, np.ndarray]:
        return 0.0, np.array([2.4, 2.0, 0.3, 0.45, 3.3])

    def kernels(self) -> Kernels:
        return Kernels(WIDTH, STATE, START, reset, step, observe)

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        x, speed, angle, spin = 0.2 * rng.standard_normal(4)
        start[0] = x, speed, np.pi + angle, spin

    def prepare(self, state: np.ndarray, training: bool) -> None:
        state["shown"] = not self.hide_velocities


class SwingUpHard(SwingUp):
    """The swing-up from anywhere on the track, at any speed."""

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        x, speed, angle, spin = rng.uniform(-1, 1, 4)
        start[0] = TRACK * x, 10 * speed, np.pi + np.pi / 2 * angle, 10 * spin
