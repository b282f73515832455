"""The acrobot of Sutton & Barto (1998): two equal links with a motor between them, stepped by Runge-Kutta 4."""

from typing import ClassVar, NamedTuple

import numpy as np
from gymnasium.spaces import Box, Discrete

from evosoma.math import clip, where
from evosoma.simd import FLOAT, Lanes, Mask, Pointer, in_lane, inline, record
from evosoma.tasks.classic import LANES, WIDTH
from evosoma.tasks.physics.plane import rotated, rotation, wrapped
from evosoma.tasks.task import Kernels
from evosoma.tasks.twin import Twin

GRAVITY = 9.8  # m/s²
MASS, LENGTH = 1.0, 1.0  # kg and m of each link, whose centre of mass is in its middle
INERTIA = 1.0 + MASS * (LENGTH / 2) ** 2  # kg·m² of a link about its joint
COUPLING = MASS * LENGTH * LENGTH / 2  # kg·m²
WEIGHT_MOMENT = MASS * GRAVITY * LENGTH / 2  # N·m of a level link about its joint
TORQUE = 1.0  # N·m
TICK = 0.2  # s
MAX_SHOULDER_SPIN, MAX_ELBOW_SPIN = 4 * np.pi, 9 * np.pi  # rad/s
GOAL = 1.0  # m of the tip above the shoulder
START_RANGE = 0.1  # of each value, to either side of zero


class Motion(NamedTuple):
    """The shoulder's angle counts from straight down, and the elbow's from the first link."""

    shoulder: Lanes
    elbow: Lanes
    shoulder_spin: Lanes
    elbow_spin: Lanes


START = record(**dict.fromkeys(Motion._fields, FLOAT))
STATE = record(**dict.fromkeys((*Motion._fields, "shoulder_cos", "shoulder_sin", "elbow_cos", "elbow_sin"), LANES))


@inline
def _rates(m: Motion, torque: Lanes) -> Motion:
    """The time derivative: the mass matrix [[whole, shared], [shared, INERTIA]] solved for the joints' moments."""
    shoulder, elbow = rotation(m.shoulder), rotation(m.elbow)
    shared = INERTIA + COUPLING * elbow[0]
    whole = 2 * shared + MASS * LENGTH * LENGTH
    outer_weight, swing = WEIGHT_MOMENT * rotated(shoulder, elbow)[1], COUPLING * elbow[1]
    at_shoulder = swing * m.elbow_spin * (m.elbow_spin + 2 * m.shoulder_spin) - 3 * WEIGHT_MOMENT * shoulder[1]
    at_shoulder -= outer_weight
    at_elbow = torque - swing * m.shoulder_spin * m.shoulder_spin - outer_weight
    scale = 1.0 / (whole * INERTIA - shared * shared)
    first, second = INERTIA * at_shoulder - shared * at_elbow, whole * at_elbow - shared * at_shoulder
    return Motion(m.shoulder_spin, m.elbow_spin, scale * first, scale * second)


@inline
def _added(m: Motion, factor: float, rates: Motion) -> Motion:
    return Motion(
        m[0] + factor * rates[0], m[1] + factor * rates[1], m[2] + factor * rates[2], m[3] + factor * rates[3]
    )


@inline
def _set_motion(arm: Pointer, m: Motion) -> None:
    arm.shoulder, arm.elbow = wrapped(m.shoulder), wrapped(m.elbow)
    arm.shoulder_spin = clip(m.shoulder_spin, -MAX_SHOULDER_SPIN, MAX_SHOULDER_SPIN)
    arm.elbow_spin = clip(m.elbow_spin, -MAX_ELBOW_SPIN, MAX_ELBOW_SPIN)
    arm.shoulder_cos, arm.shoulder_sin = rotation(arm.shoulder)
    arm.elbow_cos, arm.elbow_sin = rotation(arm.elbow)


@inline
def reset(state: Pointer, lane: int, start: Pointer) -> None:
    _set_motion(in_lane(state, lane), Motion(start.shoulder, start.elbow, start.shoulder_spin, start.elbow_spin))


@inline
def step(arm: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    now, torque = Motion(arm.shoulder, arm.elbow, arm.shoulder_spin, arm.elbow_spin), TORQUE * (action[0] - 1.0)
    k1 = _rates(now, torque)
    k2 = _rates(_added(now, TICK / 2, k1), torque)
    k3 = _rates(_added(now, TICK / 2, k2), torque)
    k4 = _rates(_added(now, TICK, k3), torque)
    _set_motion(arm, _added(now, TICK / 6, _added(_added(k1, 1.0, k4), 2.0, _added(k2, 1.0, k3))))
    outer = rotated((arm.shoulder_cos, arm.shoulder_sin), (arm.elbow_cos, arm.elbow_sin))
    arrived = -LENGTH * (arm.shoulder_cos + outer[0]) > GOAL
    return where(arrived, 0.0, -1.0), arrived


@inline
def observe(state: Pointer, lane: int, observation: Pointer) -> None:
    arm = in_lane(state, lane)
    observation[0], observation[1] = arm.shoulder_cos, arm.shoulder_sin
    observation[2], observation[3] = arm.elbow_cos, arm.elbow_sin
    observation[4], observation[5] = arm.shoulder_spin, arm.elbow_spin


class Acrobot(Twin):
    """Swing the tip of a two-link arm above a line: a twin of Gymnasium's Acrobot-v1."""

    preset: ClassVar[str] = "acrobot"
    judge_cost: ClassVar[float] = 200.0

    def spaces(self) -> tuple[Box, Discrete]:
        high = np.array([1, 1, 1, 1, MAX_SHOULDER_SPIN, MAX_ELBOW_SPIN], np.float32)
        return Box(-high, high), Discrete(3)

    def typical_observation(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array([0.7, 0, 0.5, 0, 0, 0]), np.array([1, 1, 1, 1, 1, 2])

    def kernels(self) -> Kernels:
        return Kernels(WIDTH, STATE, START, reset, step, observe)

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        start[0] = tuple(rng.uniform(-START_RANGE, START_RANGE, 4))
