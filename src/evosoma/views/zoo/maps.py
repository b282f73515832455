"""The zoo or an arena from above. Each kind of thing has its own shape as well as its own colour."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np

from evosoma.common.palette import BLUE, GREEN, GREY, INK, PAPER, SKY, TINT, VERMILION
from evosoma.tasks.zoo.snapshot import Snapshot
from evosoma.tasks.zoo.state import NEUTRAL, PREDATOR, PREY, WALL
from evosoma.videos.canvas import Box, Canvas

GUM, VIEW, STONE, SEEN_STONE = "#dfe6ec", "#fbe9a6", "#8793a0", "#c1b988"
_GROUND = PAPER, GUM, VIEW, STONE, SEEN_STONE
_KINDS = 1 + max(NEUTRAL, PREDATOR, PREY)
_AHEAD = np.array([[0, -1], [1, 0], [0, 1], [-1, 0]])  # north, east, south, west
_TRIANGLE = np.array([[0, -0.45], [0.45, 0.38], [-0.45, 0.38]])


def _animal(canvas: Canvas, kind: int, centre: np.ndarray, cell: float) -> None:
    x, y = centre
    if kind == PREY:
        canvas.disc(x, y, 0.34 * cell, GREEN)
    elif kind == PREDATOR:
        canvas.polygon(centre + cell * _TRIANGLE, VERMILION)
    else:
        canvas.box((x - 0.25 * cell, y - 0.25 * cell, 0.5 * cell, 0.5 * cell), GREY)


def _robot(canvas: Canvas, centre: np.ndarray, cell: float, heading: int, hurt: bool) -> None:
    x, y = centre
    ahead, right = cell * _AHEAD[heading], cell * _AHEAD[(heading + 1) % 4]
    if hurt:
        canvas.disc(x, y, 0.9 * cell, VERMILION)
    canvas.disc(x, y, 0.6 * cell, BLUE)
    canvas.polygon(centre + np.array([0.45 * ahead, 0.33 * right - 0.25 * ahead, -0.33 * right - 0.25 * ahead]), PAPER)


@functools.cache
def _tiles(cell: int) -> np.ndarray:
    """The pixels of a cell, for each kind of ground and each thing on it."""
    tiles = []
    for colour, kind in itertools.product(_GROUND, range(_KINDS)):
        canvas = Canvas(cell, cell, colour)
        if kind > WALL:
            _animal(canvas, kind, np.full(2, cell / 2), cell)
        tiles.append(canvas.pixels())
    return np.reshape(tiles, (len(_GROUND), _KINDS, *tiles[0].shape))


def draw_map(canvas: Canvas, scenes: Sequence[Snapshot], room: Box) -> Box:
    """The last scene, with the robot's trail through the others, as large as `room` allows. It gives the map's box."""
    scene = scenes[-1]
    rows, columns = scene.things.shape
    cell = min(room.width // columns, room.height // rows)
    box = Box(room.left + (room.width - cell * columns) // 2, room.top, cell * columns, cell * rows)
    ground = np.select([scene.things == WALL, scene.visible, scene.gums], [3 + scene.visible, 2, 1])
    tiles = _tiles(cell)[ground, scene.things]
    canvas.paste(tiles.swapaxes(1, 2).reshape(rows * tiles.shape[2], -1), box.left, box.top)
    corner = np.array([box.left, box.top]) + cell / 2
    trail = corner + cell * np.clip([(past.x, past.y) for past in scenes], -0.1, [columns - 0.9, rows - 0.9])
    canvas.line(trail, SKY, 2)
    _robot(canvas, trail[-1], cell, scene.heading, scene.hurt)
    return box


def draw_legend(canvas: Canvas, left: int, y: int) -> None:
    _robot(canvas, np.array([left + 8, y]), 13, 1, hurt=False)
    canvas.text(left + 22, y, "robot", INK)
    for x, name, kind in ((85, "prey", PREY), (160, "predator", PREDATOR), (260, "neutral", NEUTRAL)):
        _animal(canvas, kind, np.array([left + x + 8, y]), 15)
        canvas.text(left + x + 20, y, name, INK)
    for x, name, colour in ((355, "gum", GUM), (430, "field of view", VIEW), (548, "wall", STONE)):
        canvas.box((left + x, y - 7, 14, 14), colour, TINT)
        canvas.text(left + x + 20, y, name, INK)
