"""The stage that multiplies a layer's outputs by weights.

Weights lie in *panels*: for WIDE outputs, and then for NATIVE ones, all inputs' rows follow one another. A panel is
multiplied for TILE individuals at once, which keeps every sum in a register. A layer of a few neurons would leave
most lanes of a panel empty, so its weights lie in *rows*, one for each output, and lanes run across the inputs.
"""

import functools
from collections.abc import Callable

import numpy as np

from evosoma.math import where
from evosoma.simd import (
    ADDRESS,
    FLOAT,
    INT,
    NATIVE,
    Pointer,
    callback,
    from_bits,
    inline,
    lanes,
    load,
    record,
    scratch,
    store,
    total,
    view,
)
from evosoma.simd.shorts import add_pairs, as_floats

TILE = 4
WIDE = 2 * NATIVE if NATIVE == 8 else 4 * NATIVE  # AVX2 has 16 registers; AVX-512 and NEON have 32

LINK = record(source=INT, inputs=INT, target=INT, outputs=INT, weights=ADDRESS, own=INT, unit=INT)
"""Places in a body, in floats. Shared weights are at `weights`, a body's own ones at `own`.

Where an input and a weight are each a pair of integers (see rounding.py), the sums are multiplied by `unit`.
"""


@inline
def padded(count: int) -> int:
    return count + -count % NATIVE


@inline
def wide_outputs(outputs: int) -> int:
    return padded(outputs) // WIDE * WIDE


def panel_places(inputs: int, outputs: int) -> np.ndarray:
    """Where each weight of an (inputs, outputs) matrix lies in panels."""
    column = np.arange(outputs)
    width = np.where(column < wide_outputs(outputs), WIDE, NATIVE)
    return column // width * width * inputs + column % width + np.arange(inputs)[:, None] * width


def row_places(inputs: int, outputs: int) -> np.ndarray:
    return np.arange(outputs) * padded(inputs) + np.arange(inputs)[:, None]


def suits_rows(inputs: int, outputs: int) -> bool:
    return 2 * outputs <= NATIVE <= inputs


def _panel(width: int, own: bool, pairs: bool) -> Callable[..., None]:
    row = lanes(width)

    @inline
    def multiply(link: Pointer, tile: Pointer, first: int) -> None:
        sums = scratch(row, TILE)
        for k in range(TILE):
            sums[k] = 0.0
        for i in range(link.inputs):
            at = first * link.inputs + i * width
            for k in range(TILE):
                body = view(tile[k], FLOAT)
                weights = body + link.own if own else view(link.weights, FLOAT)
                x, w = body[link.source + i], load(weights + at, width)
                sums[k] = add_pairs(sums[k], x, w) if pairs else sums[k] + x * w
        for k in range(TILE):
            body = view(tile[k], FLOAT)
            store(body + link.target + first, as_floats(sums[k]) * body[link.unit] if pairs else sums[k])

    return multiply


@functools.cache
def by_panels(own: bool, pairs: bool) -> int:
    wide, narrow = _panel(WIDE, own, pairs), _panel(NATIVE, own, pairs)

    def project(link: Pointer, bodies: Pointer, count: int) -> None:
        """The last tile may reach past `count`, where the caller repeats a body."""
        edge = wide_outputs(link.outputs)
        for first in range(0, edge, WIDE):
            for tile in range(0, count, TILE):
                wide(link, bodies + tile, first)
        for first in range(edge, link.outputs, NATIVE):
            for tile in range(0, count, TILE):
                narrow(link, bodies + tile, first)

    return callback(project, LINK, ADDRESS, int)


@functools.cache
def by_rows(own: bool) -> int:
    def project(link: Pointer, bodies: Pointer, count: int) -> None:
        stride, source_at, target_at = padded(link.inputs), link.source, link.target
        last = stride - NATIVE
        real = from_bits((1 << (link.inputs - last)) - 1, NATIVE)  # A rule may leave NaN in the padding.
        for j in range(link.outputs):
            for b in range(count):
                body = view(bodies[b], FLOAT)
                weights = (body + link.own if own else view(link.weights, FLOAT)) + j * stride
                sums = where(real, load(body + source_at + last, NATIVE), 0.0) * load(weights + last, NATIVE)
                for i in range(0, last, NATIVE):
                    sums += load(body + source_at + i, NATIVE) * load(weights + i, NATIVE)
                body[target_at + j] = total(sums)

    return callback(project, LINK, ADDRESS, int)
