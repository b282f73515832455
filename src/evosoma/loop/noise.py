"""Standard normal values in lanes, from SplitMix64 streams by the transform of Box & Muller (1958)."""

import numpy as np

from evosoma.math import cos, log, sqrt
from evosoma.simd import FLOAT, NATIVE, Lanes, Pointer, inline, load, scratch
from evosoma.simd.words import scramble

_BITS = 24
_PAIRS = 2 * NATIVE


@inline
def _put(uniform: Pointer, lane: int, word: int) -> None:
    """Two values within (0, 1]."""
    uniform[lane] = ((word & (2**_BITS - 1)) + 1) * 2.0**-_BITS
    uniform[NATIVE + lane] = ((word >> _BITS & (2**_BITS - 1)) + 1) * 2.0**-_BITS


@inline
def _normal(uniform: Pointer) -> Lanes:
    return sqrt(abs(2.0 * log(load(uniform, NATIVE)))) * cos(2 * np.pi * load(uniform + NATIVE, NATIVE))


@inline
def normal_by_lane(keys: Pointer) -> Lanes:
    """The next value of a stream for each lane. It advances the keys."""
    uniform = scratch(FLOAT, _PAIRS)
    for lane in range(NATIVE):
        keys[lane] = scramble(keys[lane], 0)
        _put(uniform, lane, keys[lane])
    return _normal(uniform)


@inline
def normal_from(key: int, first: int) -> Lanes:
    """The values of one stream from an index on."""
    uniform = scratch(FLOAT, _PAIRS)
    for lane in range(NATIVE):
        _put(uniform, lane, scramble(key, first + lane))
    return _normal(uniform)
