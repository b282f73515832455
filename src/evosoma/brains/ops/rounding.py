"""Weights on a grid, and the op that rounds a layer's outputs to 16 bits, so that they multiply as integers."""

import functools
from typing import NamedTuple

import numpy as np

from evosoma.simd import ADDRESS, FLOAT, INT, NATIVE, PAIRS, Pointer, callback, load, record, splat, view
from evosoma.simd.shorts import larger, largest, store_shorts

MOST_LEVELS = 2**15 - 1
LEAST_LEVELS = 2**13  # a layer so wide that its sums would overflow at this many stays in floats
LEAST_INPUTS = 32  # with fewer, rounding them costs more than it saves

SHORTEN = record(source=INT, count=INT, target=INT, unit=INT, levels=FLOAT, step=FLOAT)
"""Places in a slot. The largest output becomes `levels`, and `unit` gets the worth of 1 in a sum."""


def grid_step(spread: float) -> float:
    """A power of two, from 1/512 to 1/256 of the spread."""
    return 2.0 ** (max(np.floor(np.log2(spread)), -100) - 8)


class Paired(NamedTuple):
    weights: np.ndarray
    """(inputs / 2, outputs): the bits of each float32 are two inputs' weights, in steps of the grid."""
    levels: int


def paired(weights: np.ndarray, step: float) -> Paired | None:
    """None where floats serve better."""
    (inputs, outputs), whole = weights.shape, np.rint(weights / step)
    if not PAIRS or inputs < LEAST_INPUTS or inputs % NATIVE or not abs(whole).max() <= MOST_LEVELS:
        return None
    levels = min(MOST_LEVELS, (2**31 - 1) // max(1, int(abs(whole).sum(axis=0, dtype=float).max())))
    pairs = whole.reshape(-1, 2, outputs).swapaxes(1, 2).astype(np.int16, order="C")
    return Paired(pairs.view(np.float32)[..., 0], levels) if levels >= LEAST_LEVELS else None


@functools.cache
def shortening() -> int:
    def shorten(span: Pointer, slots: Pointer, count: int) -> None:
        source = span.source
        size = span.count
        target = span.target
        unit = span.unit
        levels = span.levels
        step = span.step
        for s in range(count):
            slot, peak = view(slots[s], FLOAT), splat(1e-20, NATIVE)
            for i in range(0, size, NATIVE):
                peak = larger(peak, load(slot + source + i, NATIVE))
            slot[unit] = largest(peak)
        for s in range(count):  # In a loop of its own, no slot waits for its peak.
            slot = view(slots[s], FLOAT)
            scale = levels / slot[unit]
            for i in range(0, size, NATIVE):
                store_shorts(slot + target + (i >> 1), scale * load(slot + source + i, NATIVE))
            slot[unit] = step / scale

    return callback(shorten, SHORTEN, ADDRESS, int)
