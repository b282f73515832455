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


def _fine(points: ArrayLike) -> list[float]:
    return (FINE * np.ravel(points)).tolist()


class Canvas:
    def __init__(self, width: int, height: int, colour: str = PAPER) -> None:
        self._image = Image.new("RGB", (FINE * width, FINE * height), colour)

    @property
    def _pen(self) -> ImageDraw.ImageDraw:
        return ImageDraw.Draw(self._image)

    def copy(self) -> Self:
        other = copy.copy(self)
        other._image = self._image.copy()
        return other

    def picture(self) -> Image.Image:
        return self._image.reduce(FINE)

    def paste(self, picture: Image.Image, box: Box) -> None:
        """Stretched over the box, with sharp pixels."""
        stretched = picture.resize((FINE * box.width, FINE * box.height), Image.Resampling.NEAREST)
        self._image.paste(stretched, (FINE * box.left, FINE * box.top))

    def text(
        self, x: float, y: float, text: str, colour: str = GREY, size: int = 13, align: str = "l", bold: bool = False
    ) -> None:
        """One line, centred on y. `align` is l, m or r."""
        self._pen.text((FINE * x, FINE * y), " ".join(text.split()), colour, _font(size, bold), anchor=f"{align}m")

    def line(self, points: ArrayLike, colour: str, width: float = 1) -> None:
        self._pen.line(_fine(points), colour, round(FINE * width))

    def polygon(self, points: ArrayLike, colour: str) -> None:
        self._pen.polygon(_fine(points), colour)

    def disc(self, x: float, y: float, radius: float, colour: str) -> None:
        self._pen.ellipse(_fine([x - radius, y - radius, x + radius, y + radius]), colour)

    def box(self, box: Sequence[float], fill: str | None, outline: str | None = None, radius: float = 0) -> None:
        left, top, width, height = box
        self._pen.rounded_rectangle(_fine([left, top, left + width, top + height]), FINE * radius, fill, outline, FINE)

    def heading(self, title: str) -> None:
        self.text(MARGIN, HEADER / 2 - 4, title[:56], INK, 17, bold=True)
        self.line([MARGIN, HEADER - 12, self._image.width / FINE - MARGIN, HEADER - 12], RULE)

    def status(self, text: str) -> None:
        self.text(self._image.width / FINE - MARGIN, HEADER / 2 - 4, text, INK, 15, "r")
