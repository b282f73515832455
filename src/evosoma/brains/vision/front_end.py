"""The front end of Pedersen & Risi (2023): two random convolutions that never change."""

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box

from evosoma.brains.vision import layers
from evosoma.brains.vision.layers import first_layer, second_layer
from evosoma.brains.vision.resize import bands, resizer
from evosoma.common.resize import area_matrix
from evosoma.errors import InputError
from evosoma.simd import FLOAT, INT, NATIVE, Pointer, allocate, callback, record

MAX_SIDE = 4_096  # pixels
MIN_FLOAT_SIDE = 16  # pixels; a smaller table of floats is more likely a stack of readings


def is_picture(space: Space, least_side: int = 1) -> bool:
    """A Box of H × W, H × W × 1 or H × W × 3: bytes of `least_side`, or floats in one finite range and 16 a side."""
    if not isinstance(space, Box) or len(space.shape) < 2 or space.shape[2:] not in ((), (1,), (3,)):
        return False
    if space.dtype == np.uint8:
        return min(space.shape[:2]) >= least_side
    if space.dtype not in (np.float32, np.float64) or min(space.shape[:2]) < MIN_FLOAT_SIDE:
        return False
    low, high = float(space.low.min()), float(space.high.max())
    return bool(0 < high - low < np.finfo(np.float32).max and space.low.max() == low and space.high.min() == high)


def _filters(rng: np.random.Generator, count: int, channels: int, size: int) -> np.ndarray:
    bound = (channels * size * size) ** -0.5
    return rng.uniform(-bound, bound, (count, channels, size, size)).astype(np.float32)


class FrontEnd:
    """A picture's 648 features. In plain terms, with no biases and no padding:

        x = rows @ ((picture - black) * scale) @ columns.T                       for each channel, to 84 × 84
        x = tanh(max_pool_2(correlate(x, frozen["vision_first"], stride=1)))
        x = tanh(max_pool_2(correlate(x, frozen["vision_second"], stride=2)))

    Filters are (out, in, y, x), tanh is evosoma.math's, and the features are x flattened as (filter, y, x).
    """

    features = layers.FEATURES

    def __init__(self, space: Box, rng: np.random.Generator) -> None:
        if not is_picture(space):
            raise InputError(f"the front end takes a grey or colour picture, not {space}")
        self.height, self.width, self.channels = (*space.shape, 1)[:3]
        if max(self.height, self.width) > MAX_SIDE:
            raise InputError(
                f"pictures of {self.height} × {self.width} are too large; shrink them to {MAX_SIDE:,} pixels a side"
            )
        self.dtype = np.dtype(space.dtype)
        self.black, white = (0.0, 255.0) if self.dtype == np.uint8 else (space.low.item(0), space.high.item(0))
        self.scale = 1 / (white - self.black)
        self.rows, self.columns = area_matrix(self.height, layers.SIDE), area_matrix(self.width, layers.SIDE)
        self.frozen = {
            "vision_first": _filters(rng, layers.FIRST_FILTERS, self.channels, layers.FIRST_SIZE),
            "vision_second": _filters(rng, layers.SECOND_FILTERS, layers.FIRST_FILTERS, layers.SECOND_SIZE),
        }

    def open(self) -> tuple[int, np.ndarray]:
        """The address of the callback see(workspace, picture, features), and a new workspace for one thread."""
        tables = {
            "rows": bands(self.rows * self.scale),
            "columns": bands(self.columns),
            "first": layers.first_taps(self.frozen["vision_first"]).astype(np.float32),
            "second": layers.second_taps(self.frozen["vision_second"]),
        }
        line = self.width * self.channels
        layout = record(
            turned=(FLOAT, max(line, NATIVE) * layers.SEEN),
            resized=(FLOAT, self.channels * layers.SEEN**2 + layers.MARGIN),
            pooled=(FLOAT, layers.FIRST_FILTERS * 4 * layers.PLANE + layers.MARGIN),
            narrow=(self.dtype, NATIVE * (self.height + 1 if line < NATIVE else 1)),
            **{name: (table.dtype, len(table)) for name, table in tables.items()},
            black=FLOAT,
            channels=INT,
        )
        workspace = allocate(layout)
        for name, table in tables.items():
            workspace[name] = table
        workspace["black"], workspace["channels"] = -self.black * self.scale, self.channels
        taps = (tables[name]["shares"].shape[1] for name in ("rows", "columns"))
        resize = resizer(self.height, self.width, self.channels, *taps)

        def see(work: Pointer, picture: Pointer, features: Pointer) -> None:
            resize(work, picture)
            first_layer(work.resized, work.channels, work.first, work.pooled)
            second_layer(work.pooled, work.second, work.resized, features)  # The resized picture's room is free again.

        return callback(see, layout, self.dtype, FLOAT), workspace
