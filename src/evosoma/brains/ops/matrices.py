"""The machine code that multiplies a vector by weights.

Weights lie in *panels*: for WIDE outputs, and then for NATIVE ones, all inputs' rows follow one another. A panel is
multiplied for TILE slots at once, which keeps every sum in a register. A layer of a few neurons would leave
most lanes of a panel empty, so its weights lie in *rows*, one for each output, and lanes run across the inputs.
"""

import functools
from collections.abc import Callable

import numpy as np

from evosoma.loop.policy_batch import TILE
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

WIDE = 2 * NATIVE if NATIVE == 8 else 4 * NATIVE  # AVX2 has 16 registers; AVX-512 and NEON have 32

LINK = record(source=INT, inputs=INT, target=INT, outputs=INT, weights=ADDRESS, own=INT, unit=INT)
"""Places in a slot. Shared weights are at `weights`, a slot's own ones at `own`.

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
                slot = view(tile[k], FLOAT)
                weights = slot + link.own if own else view(link.weights, FLOAT)
                x, w = slot[link.source + i], load(weights + at, width)
                sums[k] = add_pairs(sums[k], x, w) if pairs else sums[k] + x * w
        for k in range(TILE):
            slot = view(tile[k], FLOAT)
            store(slot + link.target + first, as_floats(sums[k]) * slot[link.unit] if pairs else sums[k])

    return multiply


@functools.cache
def by_panels(own: bool, pairs: bool) -> int:
    wide, narrow = _panel(WIDE, own, pairs), _panel(NATIVE, own, pairs)

    def project(link: Pointer, slots: Pointer, count: int) -> None:
        """The last tile may reach past `count`, where the caller repeats a slot."""
        edge = wide_outputs(link.outputs)
        for first in range(0, edge, WIDE):
            for tile in range(0, count, TILE):
                wide(link, slots + tile, first)
        for first in range(edge, link.outputs, NATIVE):
            for tile in range(0, count, TILE):
                narrow(link, slots + tile, first)

    return callback(project, LINK, ADDRESS, int)


@functools.cache
def by_rows(own: bool) -> int:
    def project(link: Pointer, slots: Pointer, count: int) -> None:
        stride, source_at, target_at = padded(link.inputs), link.source, link.target
        last = stride - NATIVE
        real = from_bits((1 << (link.inputs - last)) - 1, NATIVE)  # A rule may leave NaN in the padding.
        for j in range(link.outputs):
            for s in range(count):
                slot = view(slots[s], FLOAT)
                weights = (slot + link.own if own else view(link.weights, FLOAT)) + j * stride
                sums = where(real, load(slot + source_at + last, NATIVE), 0.0) * load(weights + last, NATIVE)
                for i in range(0, last, NATIVE):
                    sums += load(slot + source_at + i, NATIVE) * load(weights + i, NATIVE)
                slot[target_at + j] = total(sums)

    return callback(project, LINK, ADDRESS, int)
