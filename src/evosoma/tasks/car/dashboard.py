"""The black bar under the road: seven gauges and the running score."""

import functools

import numpy as np

from evosoma.common.resize import area_matrix
from evosoma.math import clip, nearest, sqrt, where
from evosoma.simd import FLOAT, Pointer, inline, load, record, scratch, store
from evosoma.simd.pixels import load_pixels
from evosoma.tasks.car.quads import GROUP, each, ordinals, rectangle, table
from evosoma.tasks.car.raster import BAND, RUNS, SIZE, WINDOW_HEIGHT, WINDOW_WIDTH, Paint, add
from evosoma.tasks.car.vehicle import WHEELS
from evosoma.tasks.physics.joints import joint_angle

BAR_TOP = SIZE - BAND  # row
LEAST_READING = 1e-4  # A gauge that reads less is not drawn.
# From front to back: the hull's spin, the steering, the wheels from the last, and the speed. All are in dots.
_LEFT = table([750, 500, 250, 225, 200, 175, 125])
_WIDTH, _WIDTH_GAIN = table([0, 0, 25, 25, 25, 25, 25]), table([-20, -250])
_BASE = table([760, 760, 780, 780, 780, 780, 780])
_HEIGHT, _HEIGHT_GAIN = table([40, 40]), table([0, 0, 0.2, 0.2, 0.2, 0.2, 0.4])
_RED, _GREEN = table([255, 0, 51, 51, 0, 0, 255]), table([0, 255, 0, 0, 0, 0, 255])
_BLUE = table([0, 0, 255, 255, 255, 255, 255])

LOWEST, HIGHEST = -999, 1000  # scores that can be shown
FONT_SIZE, TEXT_CENTRE = 42, (60, 750)  # dots
TEXT_TOP, TEXT_ROWS = 87, 6  # pixels
_TEXT = TEXT_ROWS * GROUP
SCORES = record(levels=(np.uint8, (HIGHEST - LOWEST + 2) * _TEXT))
"""Each score as it looks in the picture, from the lowest. Zero comes twice, first as "-000"."""


@functools.cache
def score_pictures() -> np.ndarray:
    """The `levels` of SCORES, set in Pygame's font as Gymnasium sets them."""
    import pygame

    pygame.font.init()
    font = pygame.font.Font(pygame.font.get_default_font(), FONT_SIZE)
    rows = area_matrix(WINDOW_HEIGHT, SIZE)[TEXT_TOP : TEXT_TOP + TEXT_ROWS]
    columns = area_matrix(WINDOW_WIDTH, SIZE)[:GROUP]
    pictures = []
    for score in (*range(LOWEST, 0), -0.0, *range(HIGHEST + 1)):
        text = font.render(f"{score:04.0f}", True, "white", "black")
        box = text.get_rect(center=TEXT_CENTRE)
        dots = pygame.surfarray.array2d(text).T.astype(np.float32)  # The palette runs from black to white.
        pictures.append(rows[:, box.top : box.bottom] @ dots @ columns[:, box.left : box.right].T)
    return np.ravel(pictures).round().astype(np.uint8)


@inline
def add_gauges(canvas: Pointer, car: Pointer) -> None:
    hull, readings = car.hull, scratch(FLOAT, GROUP)
    store(readings, 0.0 * ordinals())
    readings[0], readings[1] = hull.spin, joint_angle(car.wheels.joint, hull, car.wheels.body)
    for i in range(WHEELS):
        readings[2 + i] = car.wheels[WHEELS - 1 - i].roll
    readings[2 + WHEELS] = sqrt(hull.vx * hull.vx + hull.vy * hull.vy)
    reading, left, base = load(readings, GROUP), each(_LEFT), each(_BASE)
    right, top = left + each(_WIDTH) + each(_WIDTH_GAIN) * reading, base - each(_HEIGHT) - each(_HEIGHT_GAIN) * reading
    paint = Paint(each(_RED), each(_GREEN), each(_BLUE), 1.0)
    add(canvas, rectangle(left, right, base, top), (0.5, 0.5, 0.5, 0.5), paint, abs(reading) > LEAST_READING)


@inline
def write_score(canvas: Pointer, scores: Pointer, score: float) -> None:
    """On the last band."""
    index = int(clip(nearest(score), LOWEST, HIGHEST) + where(score < 0, 0.0, 1.0)) - LOWEST
    for row in range(TEXT_ROWS):
        run = canvas.band[(TEXT_TOP - BAR_TOP + row) * RUNS]
        run.red = run.green = run.blue = load_pixels(scores.levels + index * _TEXT + row * GROUP, GROUP)
