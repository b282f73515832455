"""A rasteriser that gives each pixel the share of it that a shape covers.

Gymnasium fills polygons in a large window and shrinks it by area. Shapes arrive here in that window's coordinates, and
go straight to the small picture. They are painted from front to back, each taking at most what is still uncovered, so
no background leaks between neighbours. A band of rows is painted at a time, and stays in the first cache.
"""

from typing import NamedTuple

from evosoma.math import clip, floor, maximum, minimum, sqrt, where
from evosoma.simd import INT, Lanes, Mask, Pointer, any_lane, bits, in_lane, inline, lanes, record, routine, splat
from evosoma.simd.words import lowest_bit
from evosoma.tasks.car.quads import GROUP, Corners, extent, ordinals
from evosoma.tasks.car.track import MAX_TILES
from evosoma.tasks.physics.plane import Vector, cross, minus

WINDOW_WIDTH, WINDOW_HEIGHT = 1000, 800  # dots, which are the pixels of Gymnasium's window
SIZE = 96  # pixels along a side of the picture
PIXEL_WIDTH, PIXEL_HEIGHT = WINDOW_WIDTH / SIZE, WINDOW_HEIGHT / SIZE  # dots
BAND = 12  # rows
RUNS = SIZE // GROUP  # A run is the pixels of a row that fill the lanes.
MAX_GROUPS = 2 * MAX_TILES // GROUP + 4  # tiles and kerbs; gauges, hull, stripes and wheels

_LANES = lanes(GROUP)
_EDGE = record(across=_LANES, down=_LANES, level=_LANES)
"""The share of the pixel (x, y) that is inside an edge is across·x + down·y + level, cut to [0, 1]."""
_SHAPES = record(
    edges=(_EDGE, 4), **dict.fromkeys(("left", "right", "top", "bottom", "red", "green", "blue", "opacity"), _LANES)
)
_RUN = record(red=_LANES, green=_LANES, blue=_LANES, uncovered=_LANES)
CANVAS = record(band=(_RUN, BAND * RUNS), groups=(_SHAPES, MAX_GROUPS), count=INT)


class Paint(NamedTuple):
    red: Lanes
    green: Lanes
    blue: Lanes
    opacity: Lanes
    """0 adds light to what lies behind."""


@inline
def ramp(normal: Vector) -> Lanes:
    """The share of a pixel that an edge covers for each unit that it moves along its normal."""
    across, down = normal[0] * PIXEL_WIDTH, normal[1] * PIXEL_HEIGHT
    return 1.0 / sqrt(across * across + down * down + 1e-12)


@inline
def _set_edge(edge: Pointer, a: Vector, b: Vector, inwards: Lanes, growth: Lanes) -> None:
    normal = inwards * (a[1] - b[1]), inwards * (b[0] - a[0])
    slope = ramp(normal)
    # Pygame moves each corner to the middle of its dot.
    x, y = 0.5 * (floor(a[0]) + floor(b[0]) + (1 - PIXEL_WIDTH)), 0.5 * (floor(a[1]) + floor(b[1]) + (1 - PIXEL_HEIGHT))
    edge.across, edge.down = slope * normal[0] * PIXEL_WIDTH, slope * normal[1] * PIXEL_HEIGHT
    edge.level = 0.5 + slope * (growth * maximum(abs(normal[0]), abs(normal[1])) - normal[0] * x - normal[1] * y)


@routine
def _add(canvas: Pointer, corners: Corners, growth: tuple, paint: Paint, shown: Mask) -> None:
    a, b, c, d = corners
    (left, right), (top, bottom) = extent(a[0], b[0], c[0], d[0]), extent(a[1], b[1], c[1], d[1])
    shown &= (right > -1.0) & (left < WINDOW_WIDTH + 1) & (bottom > -1.0) & (top < WINDOW_HEIGHT + 1)
    if not any_lane(shown):
        return
    shapes = canvas.groups[canvas.count]
    canvas.count += 1
    shapes.left = clip((left - 1.0) * (RUNS / WINDOW_WIDTH), 0.0, RUNS - 1)
    shapes.right = clip((right + 1.0) * (RUNS / WINDOW_WIDTH), 0.0, RUNS - 1)
    shapes.top = where(shown, clip((top - 1.0) * (1 / PIXEL_HEIGHT), 0.0, SIZE - 1), SIZE)
    shapes.bottom = clip((bottom + 1.0) * (1 / PIXEL_HEIGHT), 0.0, SIZE - 1)
    shapes.red, shapes.green, shapes.blue, shapes.opacity = paint
    inwards = where(cross(minus(c, a), minus(d, b)) < 0.0, -1.0, 1.0)
    for i in range(4):
        _set_edge(shapes.edges[i], corners[i], corners[(i + 1) % 4], inwards, growth[i])


@inline
def add(canvas: Pointer, corners: Corners, growth: tuple, paint: Paint, shown: Mask) -> None:
    """Put the shapes in the lanes of `shown` behind all others. Edge i, from corner i, grows by growth[i] dots."""
    zero = 0.0 * ordinals()  # Numbers become lanes, so that `_add` is compiled once.
    wide = Paint(zero + paint.red, zero + paint.green, zero + paint.blue, zero + paint.opacity)
    _add(canvas, corners, (zero + growth[0], zero + growth[1], zero + growth[2], zero + growth[3]), wide, shown)


@inline
def clear(run: Pointer) -> None:
    run.red = run.green = run.blue = 0.0
    run.uncovered = 1.0


@inline
def _inside(edge: Pointer, x: Lanes) -> tuple[Lanes, float]:
    return edge.across * x + edge.level, edge.down


@inline
def _between(a: tuple, b: tuple, y: Lanes) -> Lanes:
    """The share of a pixel between two opposite edges, however close they are."""
    return maximum(minimum(a[0] + a[1] * y, 1.0) + minimum(b[0] + b[1] * y, 1.0) - 1.0, 0.0)


@routine
def paint_band(canvas: Pointer, top: int) -> None:
    """Paint the shapes added so far on the band that starts at the row `top`."""
    for group in range(canvas.count):
        shapes = canvas.groups[group]
        waiting = bits((shapes.top < top + BAND) & (shapes.bottom >= top))
        while waiting:
            shape = in_lane(shapes, lowest_bit(waiting))
            waiting &= waiting - 1
            first, last = max(int(shape.top), top), min(int(shape.bottom), top + BAND - 1)
            red, green, blue, opacity, edges = shape.red, shape.green, shape.blue, shape.opacity, shape.edges
            for column in range(int(shape.left), int(shape.right) + 1):
                x, y = ordinals() + column * GROUP, splat(first, GROUP)
                a, b, c, d = _inside(edges[0], x), _inside(edges[1], x), _inside(edges[2], x), _inside(edges[3], x)
                for row in range(first - top, last + 1 - top):
                    run = canvas.band[row * RUNS + column]
                    share = minimum(_between(a, c, y) * _between(b, d, y), run.uncovered)
                    run.red += share * red
                    run.green += share * green
                    run.blue += share * blue
                    run.uncovered -= share * opacity
                    y += 1.0
