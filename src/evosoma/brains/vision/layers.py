"""The two convolutions, each with its pooling and its tanh, vectorised along pixels.

Pooling and striding take every other pixel, which SIMD loads cannot. So a picture is kept as *phases*: the pixel at
(x, y) lies in the plane (x mod 4, y mod 4), at CELLS·(x div 4) + (y div 4). Whatever a filter's tap meets is then
one plane, read straight through from some offset. What is computed beyond a picture's edge is never used.
"""

import numpy as np

from evosoma.math import maximum, tanh
from evosoma.simd import FLOAT, NATIVE, Lanes, Pointer, inline, lanes, load, routine, scratch, store

SIDE = 84  # pixels of the resized picture
SEEN = 80  # Later rows and columns reach no feature.
FIRST_FILTERS, FIRST_SIZE = 6, 3
SECOND_FILTERS, SECOND_SIZE = 8, 5
GRID = 9  # features along a side
FEATURES = SECOND_FILTERS * GRID * GRID

PHASES = 4
CELLS = SEEN // PHASES
PLANE = CELLS * CELLS
MARGIN = 4 * CELLS  # floats after the last plane, for reads at an offset

_SPAN = 32 if NATIVE == 16 else 8  # the most lanes for which the second layer's sums stay in registers
_VECTOR, _WIDE = lanes(NATIVE), lanes(_SPAN)
_TERMS = np.array([[1, 0, 0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0, 0, 1]])


def first_taps(weights: np.ndarray) -> np.ndarray:
    """Filters (out, in, y, x) as the four terms of Winograd's F(2, 3) along x, in the order `first_layer` reads."""
    return np.einsum("tx,oiyx->tiyo", _TERMS, weights).ravel()


def second_taps(weights: np.ndarray) -> np.ndarray:
    """Filters (out, in, y, x) in the order that `second_layer` reads."""
    return weights.transpose(1, 3, 2, 0).ravel()


@inline
def _along(position: int, phases: int, phase_pitch: int, cell_pitch: int) -> int:
    return position % phases * phase_pitch + position // phases * cell_pitch


@inline
def _add_tap(sums: Pointer, taps: Pointer, upper: Lanes, lower: Lanes) -> None:
    for out in range(FIRST_FILTERS):
        sums[2 * out] += taps[out] * upper
        sums[2 * out + 1] += taps[out] * lower


@inline
def _add_term(sums: Pointer, taps: Pointer, channels: int, a: Pointer, sign: float, b: Pointer, rows: tuple) -> None:
    """Filter the column a + sign·b along y, for the upper and the lower row of a pooling window."""
    for _ in range(channels):
        v0 = load(a + rows[0], NATIVE) + sign * load(b + rows[0], NATIVE)
        v1 = load(a + rows[1], NATIVE) + sign * load(b + rows[1], NATIVE)
        _add_tap(sums, taps, v0, v1)
        v2 = load(a + rows[2], NATIVE) + sign * load(b + rows[2], NATIVE)
        _add_tap(sums, taps + FIRST_FILTERS, v1, v2)
        v3 = load(a + rows[3], NATIVE) + sign * load(b + rows[3], NATIVE)
        _add_tap(sums, taps + 2 * FIRST_FILTERS, v2, v3)
        a, b, taps = a + PHASES * PHASES * PLANE, b + PHASES * PHASES * PLANE, taps + FIRST_SIZE * FIRST_FILTERS


@inline
def _four(first: int, phase_pitch: int, cell_pitch: int) -> tuple[int, int, int, int]:
    return (
        _along(first, PHASES, phase_pitch, cell_pitch),
        _along(first + 1, PHASES, phase_pitch, cell_pitch),
        _along(first + 2, PHASES, phase_pitch, cell_pitch),
        _along(first + 3, PHASES, phase_pitch, cell_pitch),
    )


@routine
def first_layer(picture: Pointer, channels: int, taps: Pointer, pooled: Pointer) -> None:
    """From 4 × 4 phases of each channel to 2 × 2 phases of each filter.

    A window's two columns cost four products, not six (Lavin & Gray 2016). tanh rises, so it can follow the pooling.
    """
    left, right = scratch(_VECTOR, 12), scratch(_VECTOR, 12)
    term = channels * FIRST_SIZE * FIRST_FILTERS
    for cell in range(0, PLANE, NATIVE):
        for phase in range(4):
            x0, x1, x2, x3 = _four(phase // 2 * 2, PHASES * PLANE, CELLS)
            rows, at = _four(phase % 2 * 2, PLANE, 1), picture + cell
            for i in range(2 * FIRST_FILTERS):
                left[i] = right[i] = 0.0
            _add_term(left, taps + term, channels, at + x1, 1.0, at + x2, rows)
            _add_term(right, taps + 2 * term, channels, at + x2, -1.0, at + x1, rows)
            for i in range(2 * FIRST_FILTERS):
                left[i], right[i] = left[i] + right[i], left[i] - right[i]
            _add_term(left, taps, channels, at + x0, -1.0, at + x2, rows)
            _add_term(right, taps + 3 * term, channels, at + x3, -1.0, at + x1, rows)
            for out in range(FIRST_FILTERS):
                most = maximum(maximum(left[2 * out], left[2 * out + 1]), maximum(right[2 * out], right[2 * out + 1]))
                store(pooled + (4 * out + phase) * PLANE + cell, most)
    for i in range(0, FIRST_FILTERS * 4 * PLANE, NATIVE):
        store(pooled + i, tanh(load(pooled + i, NATIVE)))


@routine
def second_layer(pooled: Pointer, taps: Pointer, filtered: Pointer, features: Pointer) -> None:
    """From the first layer's phases to features in the order (filter, y, x)."""
    sums = scratch(_WIDE, SECOND_FILTERS)
    for cell in range(0, 2 * GRID * CELLS, _SPAN):
        for out in range(SECOND_FILTERS):
            sums[out] = 0.0
        tap = taps
        for channel in range(FIRST_FILTERS):
            for x in range(SECOND_SIZE):
                column = pooled + 4 * channel * PLANE + _along(x, 2, 2 * PLANE, CELLS) + cell
                for y in range(SECOND_SIZE):
                    value = load(column + _along(y, 2, PLANE, 1), _SPAN)
                    for out in range(SECOND_FILTERS):
                        sums[out] += tap[out] * value
                    tap += SECOND_FILTERS
        for out in range(SECOND_FILTERS):
            store(filtered + out * PLANE + cell, sums[out])
    most = scratch(FLOAT, CELLS)
    for out in range(SECOND_FILTERS):
        for x in range(GRID):
            column = filtered + out * PLANE + 2 * x * CELLS
            store(most, maximum(load(column, CELLS), load(column + CELLS, CELLS)))
            for y in range(GRID):
                features[(out * GRID + y) * GRID + x] = maximum(most[2 * y], most[2 * y + 1])
    for i in range(0, FEATURES, SECOND_FILTERS):
        store(features + i, tanh(load(features + i, SECOND_FILTERS)))
