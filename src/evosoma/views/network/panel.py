"""A network's layers as rows of discs, each coloured by its neuron's output."""

import math

import numpy as np
from PIL import Image, ImageColor

from evosoma.brains.network.model import Network
from evosoma.common.palette import BLUE, PAPER, VERMILION, layer_names
from evosoma.loop.policy_batch import PolicyBatch
from evosoma.videos.canvas import Box, Canvas

MOST_NEURONS = 1024  # shown of a layer
LABEL, GAP, LEGEND = 22, 6, 36  # pixels
PITCHES = range(20, 3, -1)  # pixels from one disc to the next
LEVELS = 33

_STOPS = np.array([ImageColor.getrgb(colour) for colour in (BLUE, "#e8e8e8", VERMILION)])
_COLOURS = np.stack([np.interp(np.linspace(0, 2, LEVELS), range(3), part) for part in _STOPS.T], 1).astype(np.uint8)


def _coloured(values: np.ndarray) -> Image.Image:
    levels = np.rint((np.nan_to_num(values).clip(-1, 1) + 1) * (LEVELS - 1) / 2)
    return Image.fromarray(_COLOURS[levels.astype(int)])


class NeuronPanel:
    """It fills `room` if it can, and else reaches below it: `box` is what it takes."""

    def __init__(self, model: Network, room: Box) -> None:
        self._model, sizes = model, model.sizes
        self._sizes, self._shown = sizes, [min(size, MOST_NEURONS) for size in sizes]
        for self._pitch in PITCHES:
            self._grids, top = [], room.top
            for count in self._shown:
                columns = min(count, room.width // self._pitch)
                grid = Box(room.left, top + LABEL, columns * self._pitch, math.ceil(count / columns) * self._pitch)
                self._grids.append(grid)
                top = grid.bottom + GAP
            if top + LEGEND <= room.bottom:
                break
        self.box = room._replace(height=max(room.height, top + LEGEND - room.top))
        self._masks = [self._discs(count, grid) for count, grid in zip(self._shown, self._grids)]

    def _discs(self, count: int, grid: Box) -> Image.Image:
        canvas, pitch = Canvas(grid.width, grid.height, "black"), self._pitch
        for row, column in (divmod(neuron, grid.width // pitch) for neuron in range(count)):
            canvas.disc((column + 0.5) * pitch, (row + 0.5) * pitch, 0.43 * pitch, PAPER)
        return canvas.picture().convert("L")

    def label(self, canvas: Canvas) -> None:
        names = layer_names(len(self._sizes))
        for name, size, shown, grid in zip(names, self._sizes, self._shown, self._grids):
            count = f"{size:,}" if shown == size else f"the first {shown:,} of {size:,}"
            canvas.text(grid.left, grid.top - LABEL / 2, f"{name} ({count})")
        bar = Box(self.box.left, self.box.bottom - 28, self.box.width, 8)
        for x, (red, green, blue) in enumerate(_COLOURS[np.linspace(0, LEVELS - 1, bar.width).astype(int)], bar.left):
            canvas.box((x, bar.top, 1, bar.height), f"#{red:02x}{green:02x}{blue:02x}")
        for share, text, align in ((0, "−1", "l"), (0.5, "a neuron's output", "m"), (1, "+1", "r")):
            canvas.text(bar.left + share * bar.width, bar.bottom + 13, text, align=align)

    def see(self, batch: PolicyBatch) -> None:
        self._batch = batch

    def paint(self, frame: Image.Image) -> None:
        outputs = [values for name, values in self._model.activity(self._batch).items() if name.startswith("output")]
        for values, shown, grid, mask in zip(outputs, self._shown, self._grids, self._masks):
            cells = np.resize(values[:shown], (grid.height // self._pitch, grid.width // self._pitch))
            frame.paste(_coloured(cells).resize(mask.size, Image.Resampling.NEAREST), (grid.left, grid.top), mask)
