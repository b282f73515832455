"""Convex quadrilaterals, sixteen at once, one a lane: the shape of tiles, kerbs, gauges and the car's parts."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from evosoma.math import maximum, minimum
from evosoma.simd import Lanes, inline, load, view
from evosoma.tasks.physics.plane import Vector

GROUP = 16
Corners: TypeAlias = tuple[Vector, Vector, Vector, Vector]


def table(values: ArrayLike) -> np.ndarray:
    """A constant for each of the first lanes, for `each`."""
    return np.pad(np.array(values, np.float32), (0, GROUP - np.size(values)))


_ORDINALS = table(range(GROUP))


@inline
def each(values: np.ndarray) -> Lanes:
    return load(view(values), GROUP)


@inline
def ordinals() -> Lanes:
    """0, 1, 2 and so on."""
    return each(_ORDINALS)


@inline
def extent(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    return minimum(minimum(a, b), minimum(c, d)), maximum(maximum(a, b), maximum(c, d))


@inline
def rectangle(left: Lanes, right: Lanes, back: Lanes, front: Lanes) -> Corners:
    return (left, back), (right, back), (right, front), (left, front)
