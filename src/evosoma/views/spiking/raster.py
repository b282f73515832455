"""A scrolling spike raster: a band for each sensor, assembly and motor, and a dot for each spike."""

from collections import deque

import numpy as np
from PIL import Image, ImageColor

from evosoma.brains.spiking.memory import SIZE
from evosoma.brains.spiking.model import SpikingModel
from evosoma.common.palette import BLUE, INK, PAPER, RULE, TINT, VERMILION, spoken
from evosoma.loop.policy_batch import PolicyBatch
from evosoma.rollout.recording import Spikes, joined
from evosoma.videos.canvas import Box, Canvas

WINDOW = 1000  # ms
NAMES = 100  # pixels across for the labels of a panel
BAND = 15  # pixels for a sensor or a motor; the assemblies share the rest


class Raster:
    def __init__(self, brain: SpikingModel, box: Box) -> None:
        self.box, self._names = box, [*brain.sensors, *brain.targets]
        sensors, internal = len(brain.sensors), brain.config.assemblies
        motors = len(brain.targets) - internal
        band = min(BAND, 0.8 * box.height / (sensors + motors))
        heights = np.repeat(
            [band, (box.height - band * (sensors + motors)) / internal, band], [sensors, internal, motors]
        )
        self._edges, self._inputs = np.r_[0, heights.cumsum()], sum(brain.sensors.values())
        sizes = [*brain.sensors.values(), *[SIZE] * len(brain.targets)]
        places = [
            np.linspace(top, bottom, size, False) for top, bottom, size in zip(self._edges, self._edges[1:], sizes)
        ]
        self._rows = np.concatenate(places).astype(int)
        inks = np.repeat([BLUE, INK, VERMILION], [self._inputs, SIZE * internal, SIZE * motors])
        self._inks = np.array([ImageColor.getrgb(ink) for ink in inks], np.uint8)
        stripes = np.array([ImageColor.getrgb(colour) for colour in (PAPER, TINT)], np.uint8)
        bands = np.searchsorted(self._edges, np.arange(box.height), "right")
        self._paper = stripes[bands % 2][:, None].repeat(box.width, axis=1)

    def label(self, canvas: Canvas) -> None:
        box, free = self.box, -np.inf
        for name, top, bottom in zip(self._names, self._edges, self._edges[1:]):
            middle = (top + bottom) / 2
            crowds_motors = name.startswith("assembly") and bottom - top < BAND / 2 and name[-1] != "0"
            if middle >= free and not crowds_motors:
                canvas.text(box.left - 6, box.top + middle, spoken(name), size=11, align="r")
                free = middle + 0.7 * BAND
        canvas.box((box.left - 1, box.top - 1, box.width + 1.5, box.height + 1.5), None, RULE)
        for share, text, align in ((0, f"−{WINDOW:,} ms", "l"), (1, "now", "r")):
            canvas.text(box.left + share * box.width, box.bottom + 13, text, size=12, align=align)

    def paint(self, frame: Image.Image, inputs: Spikes, own: Spikes, now: int) -> None:
        """The spikes of the WINDOW before `now`, in ms."""
        pixels = self._paper.copy()
        for spikes, first in ((inputs, 0), (own, self._inputs)):
            recent = slice(*np.searchsorted(spikes.times, [now - WINDOW, now]))
            neurons = first + spikes.neurons[recent]
            columns = (spikes.times[recent] - now + WINDOW) * self.box.width // WINDOW
            pixels[self._rows[neurons], columns] = self._inks[neurons]
        frame.paste(Image.fromarray(pixels), (self.box.left, self.box.top))


class RasterPanel:
    """The raster beside any task's scene."""

    def __init__(self, model: SpikingModel, room: Box) -> None:
        self.box, self._model = room, model
        self._raster = Raster(model, Box(room.left + NAMES, room.top, room.width - NAMES, room.height - 24))
        self._moves: deque[tuple[tuple[np.ndarray, np.ndarray], ...]] = deque(maxlen=WINDOW // model.move_ms + 1)
        self.label = self._raster.label

    def see(self, batch: PolicyBatch) -> None:
        networks = self._model.networks(batch)
        self._moves.append((networks.input_spikes(), networks.spikes()))

    def paint(self, frame: Image.Image) -> None:
        inputs, own = (joined(moves, self._model.move_ms) for moves in zip(*self._moves))
        self._raster.paint(frame, inputs, own, len(self._moves) * self._model.move_ms)
