"""Smooth shapes and text on a picture. Places are in pixels from its top left."""

import copy
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import matplotlib
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from evosoma.common.palette import GREY, INK, PAPER, RULE

FINE = 2  # Pillow's shapes have jagged edges, so they are drawn this much larger and then reduced.
MARGIN, HEADER = 20, 60  # pixels around a frame, and above its contents


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height


@functools.cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    file = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    return ImageFont.truetype(file, FINE * size, layout_engine=ImageFont.Layout.BASIC)


class Canvas:
    def __init__(self, width: int, height: int, colour: str = PAPER) -> None:
        self._image = Image.new("RGB", (FINE * width, FINE * height), colour)
        self._pen, self._corner, self._width = ImageDraw.Draw(self._image), (0, 0), width

    def _fine(self, points: ArrayLike) -> list[float]:
        return (FINE * (np.reshape(points, (-1, 2)) - self._corner)).ravel().tolist()

    def part(self, box: Box) -> Self:
        """A copy of what lies in the box, on which places stay those of the whole. Frames redraw only such parts."""
        other = copy.copy(self)
        other._image = self._image.crop((FINE * box.left, FINE * box.top, FINE * box.right, FINE * box.bottom))
        other._pen, other._corner = ImageDraw.Draw(other._image), (box.left, box.top)
        return other

    def onto(self, frame: Image.Image) -> None:
        frame.paste(self.picture(), self._corner)

    def picture(self) -> Image.Image:
        return self._image.reduce(FINE)

    def pixels(self) -> np.ndarray:
        """As drawn, FINE times as large, with a pixel's red, green and blue in one uint32."""
        return np.frombuffer(self._image.tobytes("raw", "RGBX"), np.uint32).reshape(self._image.size[::-1])

    def paste(self, pixels: np.ndarray, left: int, top: int) -> None:
        """Those that `pixels` gave."""
        x, y = map(int, self._fine([left, top]))
        self._image.paste(Image.frombytes("RGB", pixels.shape[::-1], pixels.data, "raw", "RGBX"), (x, y))

    def text(
        self, x: float, y: float, text: str, colour: str = GREY, size: int = 13, align: str = "l", bold: bool = False
    ) -> None:
        """One line, centred on y. `align` is l, m or r."""
        left, top = self._fine([x, y])
        self._pen.text((left, top), " ".join(text.split()), colour, _font(size, bold), anchor=f"{align}m")

    def line(self, points: ArrayLike, colour: str, width: float = 1) -> None:
        self._pen.line(self._fine(points), colour, round(FINE * width))

    def polygon(self, points: ArrayLike, colour: str) -> None:
        self._pen.polygon(self._fine(points), colour)

    def disc(self, x: float, y: float, radius: float, colour: str) -> None:
        self._pen.ellipse(self._fine([x - radius, y - radius, x + radius, y + radius]), colour)

    def box(self, box: Sequence[float], fill: str | None, outline: str | None = None, radius: float = 0) -> None:
        left, top, width, height = box
        self._pen.rounded_rectangle(
            self._fine([left, top, left + width, top + height]), FINE * radius, fill, outline, FINE
        )

    def heading(self, title: str) -> None:
        self.text(MARGIN, HEADER / 2 - 4, title[:56], INK, 17, bold=True)
        self.line([MARGIN, HEADER - 12, self._width - MARGIN, HEADER - 12], RULE)

    def status(self, text: str, frame: Image.Image) -> None:
        """Write into the header of a frame that was made from this canvas."""
        part = self.part(Box(self._width // 2, 0, self._width // 2, HEADER - 16))
        part.text(self._width - MARGIN, HEADER / 2 - 4, text, INK, 15, "r")
        part.onto(frame)
