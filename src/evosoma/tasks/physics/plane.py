"""Points and rotations of the plane, as pairs of lanes."""

from typing import TypeAlias

import numpy as np

from evosoma.math import nearest, where
from evosoma.simd import Lanes, Mask, inline

Vector: TypeAlias = tuple[Lanes, Lanes]


@inline
def wrapped(angle: Lanes) -> Lanes:
    """The same direction, between -π and π."""
    return angle - 2 * np.pi * nearest(angle * (0.5 / np.pi))


@inline
def rotation(angle: Lanes) -> Vector:
    """Cosine and sine within 1e-6, at half the cost of the two apart: solvers need hundreds a step."""
    r = wrapped(angle)
    s = r * r
    q = s * s  # Pairs of terms side by side (Estrin's scheme), because the solvers wait for the result.
    high = (1.7275694e-09 * s - 2.7089203e-07) * q + (2.4771183e-05 * s - 0.0013887883)
    cos = high * q + (0.041666513 * s - 0.49999992)
    sin = (-2.052211e-08 * q + (2.7044251e-06 * s - 0.000198138)) * q + (0.0083326606 * s - 0.16666609)
    return 1.0 + s * cos, r + r * s * sin


@inline
def rotated(turn: Vector, v: Vector) -> Vector:
    return turn[0] * v[0] - turn[1] * v[1], turn[1] * v[0] + turn[0] * v[1]


@inline
def unrotated(turn: Vector, v: Vector) -> Vector:
    return turn[0] * v[0] + turn[1] * v[1], turn[0] * v[1] - turn[1] * v[0]


@inline
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1]


@inline
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1]


@inline
def times(factor: Lanes, v: Vector) -> Vector:
    return factor * v[0], factor * v[1]


@inline
def dot(a: Vector, b: Vector) -> Lanes:
    return a[0] * b[0] + a[1] * b[1]


@inline
def cross(a: Vector, b: Vector) -> Lanes:
    return a[0] * b[1] - a[1] * b[0]


@inline
def either(condition: Mask, a: Vector, b: Vector) -> Vector:
    return where(condition, a[0], b[0]), where(condition, a[1], b[1])
