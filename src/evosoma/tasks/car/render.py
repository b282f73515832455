"""The observation: the car, kerbs, road and grass from above, with the dashboard below."""

from typing import NamedTuple

import numpy as np

from evosoma.math import clip, maximum, nearest, where
from evosoma.simd import Lanes, Pointer, any_lane, in_lane, inline, lanes, load, record, routine, scratch, splat
from evosoma.simd.pixels import store_pixels
from evosoma.tasks.car.dashboard import BAR_TOP, add_gauges, write_score
from evosoma.tasks.car.quads import GROUP, Corners, each, ordinals, rectangle, table
from evosoma.tasks.car.raster import BAND, PIXEL_HEIGHT, PIXEL_WIDTH, RUNS, SIZE, Paint, add, clear, paint_band, ramp
from evosoma.tasks.car.track import FIELD, HALF_WIDTH, KERB_WIDTH, strip
from evosoma.tasks.car.vehicle import HULL, WHEEL_HALF_WIDTH, WHEEL_RADIUS, WHEELS, origin
from evosoma.tasks.physics.plane import Vector, minus, plus, rotated, rotation, unrotated

FIRST_ZOOM, ZOOM = 0.6, 16.2  # dots a metre, at the start and after one second
CAR_X, CAR_Y = 500.0, 600.0  # dots
PATCH = FIELD / 20  # m, the side of a square of lighter grass and the gap to the next
GREY, GRASS_GREEN, PATCH_GREEN, HULL_RED, STRIPE_GREY = 102.0, 204.0, 230.0, 204.0, 77.0
STRIPE_ARC = 1.2  # rad of a wheel's rim
# Pygame's polygons include their outline, which for the ground is smoothed and a little wider.
OUTLINE, SMOOTH_OUTLINE = 0.5, 0.6  # dots
# Pygame shrinks in two passes that each round down: flat colours lose two levels, and mixtures 1.5 on average.
DIMMING = 1.01  # levels

_BACK, _BACK_HALF, _FRONT, _FRONT_HALF = (table(column) for column in zip(*HULL))
_FRONT[1] = _BACK[0]  # The nose ends under the bumper, and no part may be painted twice.
_HULL_PARTS = len(HULL)
_BACK_OUTLINE = table(OUTLINE * np.array([1, -1, 0, 0, -1, 1]))
_FRONT_OUTLINE = table(OUTLINE * np.array([1, -1, 1, 0, 0, 1]))
_ODD = table(np.arange(GROUP) % 2)
_POSES = record(**dict.fromkeys(("x", "y", "angle", "phase"), lanes(GROUP)))


class Camera(NamedTuple):
    at: Vector
    turn: Vector
    zoom: float


@inline
def _hull_to_window(zoom: float, x: Lanes, y: Lanes) -> Vector:
    """The window coordinates of a point in the hull's frame."""
    return CAR_X + zoom * x, CAR_Y - zoom * y


@inline
def _to_window(camera: Camera, point: Vector) -> Vector:
    x, y = unrotated(camera.turn, minus(point, camera.at))
    return _hull_to_window(camera.zoom, x, y)


@inline
def _quads_to_window(camera: Camera, corners: Corners) -> Corners:
    a, b, c, d = corners
    return _to_window(camera, a), _to_window(camera, b), _to_window(camera, c), _to_window(camera, d)


@inline
def _tyres(camera: Camera, poses: Pointer, back: Lanes, front: Lanes) -> Corners:
    """A band across each wheel, between two shares of its radius."""
    at, turn, half = (poses.x, poses.y), rotation(poses.angle), splat(WHEEL_HALF_WIDTH, GROUP)
    a, b, c, d = rectangle(-half, half, WHEEL_RADIUS * back, WHEEL_RADIUS * front)
    a, b, c, d = rotated(turn, a), rotated(turn, b), rotated(turn, c), rotated(turn, d)
    return _quads_to_window(camera, (plus(at, a), plus(at, b), plus(at, c), plus(at, d)))


@routine
def _add_car(canvas: Pointer, camera: Camera, car: Pointer) -> None:
    back, back_half, front, front_half = each(_BACK), each(_BACK_HALF), each(_FRONT), each(_FRONT_HALF)
    a, b = _hull_to_window(camera.zoom, -back_half, back), _hull_to_window(camera.zoom, back_half, back)
    c, d = _hull_to_window(camera.zoom, front_half, front), _hull_to_window(camera.zoom, -front_half, front)
    growth = each(_BACK_OUTLINE), OUTLINE, each(_FRONT_OUTLINE), OUTLINE
    add(canvas, (a, b, c, d), growth, Paint(HULL_RED, 0.0, 0.0, 1.0), ordinals() < _HULL_PARTS)

    poses = scratch(_POSES, 1)
    poses.x = poses.y = poses.angle = poses.phase = 0.0
    for i in range(WHEELS):
        pose, wheel = in_lane(poses, i), car.wheels[i]
        pose.x, pose.y, pose.angle, pose.phase = wheel.body.x, wheel.body.y, wheel.body.angle, wheel.phase
    wheels, outline = ordinals() < WHEELS, (OUTLINE, OUTLINE, OUTLINE, OUTLINE)
    # An end of the stripe that is under the wheel shows at the wheel's own end.
    (start, start_depth), (end, end_depth) = rotation(poses.phase), rotation(poses.phase + STRIPE_ARC)
    start = where(start_depth > 0.0, where(start < 0.0, -1.0, 1.0), start)
    end = where(end_depth > 0.0, where(end < 0.0, -1.0, 1.0), end)
    shown = wheels & ((start_depth <= 0.0) | (end_depth <= 0.0))
    add(canvas, _tyres(camera, poses, start, end), outline, Paint(STRIPE_GREY, STRIPE_GREY, STRIPE_GREY, 0.0), shown)
    whole = splat(1.0, GROUP)
    add(canvas, _tyres(camera, poses, -whole, whole), outline, Paint(0.0, 0.0, 0.0, 1.0), wheels)


@routine
def _add_road(canvas: Pointer, camera: Camera, road: Pointer) -> None:
    track = road.track
    growth = SMOOTH_OUTLINE, SMOOTH_OUTLINE, -SMOOTH_OUTLINE, SMOOTH_OUTLINE  # The next tile hides a tile's front.
    for first in range(0, track.tiles, GROUP):
        side = load(track.kerb + first, GROUP)
        if any_lane(side != 0.0):
            kerbs = _quads_to_window(camera, strip(track, first, side * HALF_WIDTH, side * (HALF_WIDTH + KERB_WIDTH)))
            white = 255.0 - 255.0 * each(_ODD)
            add(canvas, kerbs, growth, Paint(255.0, white, white, 1.0), side != 0.0)
    for first in range(0, track.tiles, GROUP):
        tiles = _quads_to_window(camera, strip(track, first, -HALF_WIDTH, HALF_WIDTH))
        grey = GREY + load(road.tint + first, GROUP)
        add(canvas, tiles, growth, Paint(grey, grey, grey, 1.0), ordinals() < track.tiles - first)


@inline
def _ground(place: Lanes, slope: Lanes, outline: Lanes) -> tuple[Lanes, Lanes]:
    """Along one of the world's axes, in pairs of patches: a pixel's share of a patch, and of the field."""
    from_middle = place - 0.25
    patch = (outline + 0.25 * slope) - slope * abs(from_middle - nearest(from_middle))
    return clip(patch, 0.0, 1.0), clip((outline + FIELD / (2 * PATCH) * slope) - slope * abs(place), 0.0, 1.0)


@inline
def _emit(pixels: Pointer, run: Pointer, grey: Lanes, green: Lanes) -> None:
    """Write a run of pixels over its background, and clear it for the next band."""
    grey = grey - DIMMING
    red, green, blue = run.red + grey, run.green + (green - DIMMING), run.blue + grey
    store_pixels(pixels, maximum(red, 0.0), maximum(green, 0.0), maximum(blue, 0.0))
    clear(run)


@routine
def _finish_band(canvas: Pointer, camera: Camera, top: int, picture: Pointer) -> None:
    """Paint the grass behind a painted band."""
    scale, (cos, sin) = 1 / (2 * PATCH * camera.zoom), camera.turn
    slope_x, slope_y = splat(ramp((cos, sin)) / scale, GROUP), splat(ramp((sin, cos)) / scale, GROUP)
    outline_x, outline_y = 0.5 + SMOOTH_OUTLINE * scale * slope_x, 0.5 + SMOOTH_OUTLINE * scale * slope_y
    down = rotated(camera.turn, (0.0, -scale * PIXEL_HEIGHT))
    for column in range(RUNS):
        right = scale * ((ordinals() + (column * GROUP + 0.5)) * PIXEL_WIDTH - CAR_X)
        x, y = rotated(camera.turn, (right, scale * (CAR_Y - (top + 0.5) * PIXEL_HEIGHT)))
        x, y = x + camera.at[0] / (2 * PATCH), y + camera.at[1] / (2 * PATCH)
        for row in range(BAND):
            run = canvas.band[row * RUNS + column]
            (patch_x, field_x), (patch_y, field_y) = _ground(x, slope_x, outline_x), _ground(y, slope_y, outline_y)
            grass = run.uncovered * field_x * field_y
            green = GRASS_GREEN + (PATCH_GREEN - GRASS_GREEN) * patch_x * patch_y
            _emit(picture + 3 * ((top + row) * SIZE + column * GROUP), run, grass * GREY, grass * green)
            x, y = x + down[0], y + down[1]


@routine
def render(
    canvas: Pointer, scores: Pointer, road: Pointer, car: Pointer, time: float, score: float, picture: Pointer
) -> None:
    """One lane's picture, `time` seconds into its episode."""
    camera = Camera(origin(car.hull), rotation(car.hull.angle), FIRST_ZOOM + (ZOOM - FIRST_ZOOM) * min(time, 1.0))
    for i in range(BAND * RUNS):
        clear(canvas.band[i])
    canvas.count = 0
    add_gauges(canvas, car)
    write_score(canvas, scores, score)
    paint_band(canvas, BAR_TOP)
    black = splat(0.0, GROUP)
    for i in range(BAND * RUNS):
        _emit(picture + 3 * (BAR_TOP * SIZE + i * GROUP), canvas.band[i], black, black)
    _add_car(canvas, camera, car)
    _add_road(canvas, camera, road)
    for top in range(0, BAR_TOP, BAND):
        paint_band(canvas, top)
        _finish_band(canvas, camera, top, picture)
