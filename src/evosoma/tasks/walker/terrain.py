"""The walker's course. It draws the same random numbers as Gymnasium does, so a seed gives the same course in both."""

import numpy as np

from evosoma.simd import Pointer, inline, kernel, view

SCALE = 30.0  # Gymnasium's pixels in a metre
HEIGHTS = 200
SPACING = 14 / SCALE  # m between heights
LEVEL = 100 / SCALE  # m: where the course starts, and what its slope steers back to
START_PAD = 20  # flat columns
SHORTEST_GRASS, LONGEST_GRASS = 5, 9  # columns
PIT_DEPTH, TREAD = 4, 4  # columns
CLOUD_DRAWS = 110  # Gymnasium spends these on its sky.
GRASS, STUMP, STAIRS, PIT = range(4)


@inline
def _add_box(ground: Pointer, column: int, columns: int, bottom: float, top: float) -> None:
    box = ground.box[ground.boxes]
    box.left, box.right, box.bottom, box.top = column * SPACING, (column + columns) * SPACING, bottom, top
    ground.boxes += 1


@kernel
def draw_course(rng: np.random.Generator, starts: np.ndarray, share: float, size: float) -> None:
    """Fill the `ground` of one start record with stretches of grass, a `share` of which end in an obstacle.

    `size` is a factor on the obstacles' heights and depths.
    """
    ground = view(starts).ground
    ground.spacing, ground.heights = SPACING, HEIGHTS
    kind, first, columns, y, slope, rise = GRASS, 0, START_PAD, LEVEL, 0.0, 0
    base, unit = y, size * SPACING
    for i in range(HEIGHTS):
        along = i - first
        if kind == GRASS and (along or not i):
            slope = 0.8 * slope + 0.01 * np.sign(LEVEL - y)
            if i > START_PAD:
                slope += (2 * rng.random() - 1) / SCALE
            y += slope
        elif kind == STUMP and not along:
            columns = int(rng.integers(1, 3))
            _add_box(ground, i, columns, y, y + columns * unit)
        elif kind == PIT and not along:
            columns = int(rng.integers(3, 5)) + 2
            _add_box(ground, i, 1, y - PIT_DEPTH * unit, y)
            _add_box(ground, i + columns - 2, 1, y - PIT_DEPTH * unit, y)
        elif kind == PIT:
            y = base - PIT_DEPTH * unit if along < columns - 1 else base
        elif kind == STAIRS and not along:
            rise = 1 if rng.random() > 0.5 else -1
            columns = TREAD * int(rng.integers(3, 5))
            for stair in range(columns // TREAD):
                _add_box(ground, i + stair * TREAD, TREAD, y + (stair * rise - 1) * unit, y + stair * rise * unit)
        elif kind == STAIRS:
            y = base + (along - rise) / TREAD * rise * unit
        ground.x[i], ground.y[i] = i * SPACING, y
        if along == columns - 1:
            first, columns, base = i + 1, int(rng.integers(SHORTEST_GRASS, LONGEST_GRASS + 1)), y
            blocked = kind == GRASS and share > 0 and (share == 1 or rng.random() < share)
            kind = int(rng.integers(STUMP, PIT + 1)) if blocked else GRASS
    for _ in range(CLOUD_DRAWS):
        rng.random()
