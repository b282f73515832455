"""The moon's surface. It draws the same random numbers as Gymnasium does, so a seed gives the same surface in both."""

import numpy as np

SCALE = 30.0  # Gymnasium's pixels in a metre
FIELD_WIDTH, FIELD_HEIGHT = 600 / SCALE, 400 / SCALE  # m
HEIGHTS = 11
PAD_LEVEL = FIELD_HEIGHT / 4  # m, before smoothing
PAD = slice(3, 8)  # the heights that are set to it
SMOOTHING = 0.33  # the weight of a height and of each neighbour
_X = np.linspace(0, FIELD_WIDTH, HEIGHTS)


def draw_surface(rng: np.random.Generator, ground: np.ndarray) -> None:
    """Fill an array of one zeroed GROUND record."""
    rough = rng.uniform(0, FIELD_HEIGHT / 2, HEIGHTS + 1)  # The extra height is the neighbour of both ends.
    rough[PAD] = PAD_LEVEL
    ground["spacing"], ground["heights"], ground["x"][0, :HEIGHTS] = _X[1], HEIGHTS, _X
    ground["y"][0, :HEIGHTS] = SMOOTHING * (rough[np.arange(-1, HEIGHTS - 1)] + rough[:-1] + rough[1:])
