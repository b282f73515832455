"""Rigid bodies: their mass, their velocity as a value that solvers keep in registers, and their motion."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evosoma.math import minimum, sqrt
from evosoma.simd import Lanes, Pointer, inline, lanes, record

TICK = 0.02  # s: this and the iterations of a step are those of Gymnasium's Box2D environments
VELOCITY_ITERATIONS, POSITION_ITERATIONS = 180, 60
LINEAR_SLOP = 0.005  # m of error that position solvers leave alone
ANGULAR_SLOP = np.radians(2.0)
MAX_TRANSLATION = 2.0  # m a step
MAX_ROTATION = np.pi / 2  # rad a step


def body_record(width: int) -> np.dtype:
    """x and y are those of the centre of mass."""
    fields = ("x", "y", "angle", "vx", "vy", "spin", "inverse_mass", "inverse_inertia")
    return record(**dict.fromkeys(fields, lanes(width)))


class Mass(NamedTuple):
    mass: float  # kg
    inertia: float  # kg·m², about the centre
    centre: tuple[float, float]  # m


def mass_of(*polygons: ArrayLike, density: float) -> Mass:
    """Of a body made of polygons, each a list of corners in either direction, by Green's theorem."""
    area, moment, second = 0.0, np.zeros(2), 0.0
    for polygon in polygons:
        a = np.asarray(polygon, float)
        b = np.roll(a, -1, axis=0)
        triangles = (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2
        triangles *= np.sign(triangles.sum())
        area += triangles.sum()
        moment += triangles @ (a + b) / 3
        second += triangles @ (a * a + a * b + b * b).sum(axis=1) / 6
    x, y = (moment / area).tolist()
    return Mass(float(density * area), float(density * (second - area * (x * x + y * y))), (x, y))


class Velocity(NamedTuple):
    x: Lanes
    y: Lanes
    spin: Lanes


@inline
def velocity(body: Pointer) -> Velocity:
    return Velocity(body.vx, body.vy, body.spin)


@inline
def set_velocity(body: Pointer, v: Velocity) -> None:
    body.vx, body.vy, body.spin = v.x, v.y, v.spin


@inline
def with_impulse(body: Pointer, v: Velocity, x: Lanes, y: Lanes, moment: Lanes) -> Velocity:
    """The velocity after an impulse (x, y) with the given moment about the centre."""
    return Velocity(v.x + body.inverse_mass * x, v.y + body.inverse_mass * y, v.spin + body.inverse_inertia * moment)


@inline
def displace(body: Pointer, x: Lanes, y: Lanes, moment: Lanes) -> None:
    """Move a body as an impulse would in one second, leaving its velocity alone."""
    body.x += body.inverse_mass * x
    body.y += body.inverse_mass * y
    body.angle += body.inverse_inertia * moment


@inline
def integrate_position(body: Pointer, time: Lanes) -> None:
    """Move a body at its velocity, which is first cut to the limits of one step."""
    slowing = minimum(MAX_TRANSLATION / (time * sqrt(body.vx * body.vx + body.vy * body.vy)), 1.0)
    body.vx *= slowing
    body.vy *= slowing
    body.spin *= minimum(MAX_ROTATION / (time * abs(body.spin)), 1.0)
    body.x += time * body.vx
    body.y += time * body.vy
    body.angle += time * body.spin
