"""Resizing by area, into the phases that the layers read."""

from collections.abc import Callable

import numpy as np

from evosoma.brains.vision.layers import CELLS, PHASES, PLANE, SEEN
from evosoma.simd import FLOAT, INT, NATIVE, Pointer, inline, load, record, scratch, splat, store
from evosoma.simd.pixels import load_pixels, transpose

_SQUARE = NATIVE * NATIVE


def bands(matrix: np.ndarray) -> np.ndarray:
    """The rows of an area matrix that reach a feature, phase by phase, each as a first pixel and a few shares."""
    rows = matrix[np.arange(SEEN).reshape(CELLS, PHASES).T.ravel()]
    count = int(np.count_nonzero(rows, axis=1).max())
    table = np.zeros(SEEN, record(first=INT, shares=(FLOAT, (count,))))
    table["first"] = np.minimum(np.argmax(rows != 0, axis=1), matrix.shape[1] - count)
    table["shares"] = np.take_along_axis(rows, table["first"][:, None] + np.arange(count), axis=1)
    return table


def resizer(height: int, width: int, channels: int, row_taps: int, column_taps: int) -> Callable[..., None]:
    """resize(work, picture) for one shape. Rows are mixed, turned into columns and mixed again, as vectors."""
    line = width * channels
    last = max(0, line - NATIVE)

    @inline
    def resize(work: Pointer, picture: Pointer) -> None:
        if line < NATIVE:  # A vector would reach past the end of the caller's memory.
            for i in range(height * line):
                work.narrow[i] = picture[i]
            picture = work.narrow
        square = scratch(FLOAT, _SQUARE)
        for block in range(0, line, NATIVE):
            start = min(block, last)
            for group in range(0, SEEN, NATIVE):
                for i in range(NATIVE):
                    band = work.rows[group + i]
                    mixed = splat(work.black, NATIVE)
                    for tap in range(row_taps):
                        mixed += band.shares[tap] * load_pixels(picture + (band.first + tap) * line + start, NATIVE)
                    store(square + i * NATIVE, mixed)
                transpose(square, work.turned + start * SEEN + group, SEEN, NATIVE)
        for cell in range(CELLS):
            for x_phase in range(PHASES):
                band = work.columns[x_phase * CELLS + cell]
                for channel in range(channels):
                    source = work.turned + (band.first * channels + channel) * SEEN
                    target = work.resized + (channel * PHASES + x_phase) * PHASES * PLANE + cell * CELLS
                    for y_phase in range(PHASES):
                        column = band.shares[0] * load(source + y_phase * CELLS, CELLS)
                        for tap in range(1, column_taps):
                            column += band.shares[tap] * load(source + tap * channels * SEEN + y_phase * CELLS, CELLS)
                        store(target + y_phase * PLANE, column)

    return resize
