"""Tracks. A pen steers from one random checkpoint to the next for five laps, and its last whole lap is the road."""

import math

import numpy as np

from evosoma.simd import FLOAT, INT, Lanes, Pointer, inline, kernel, load, record, view
from evosoma.tasks.car.quads import GROUP, Corners
from evosoma.tasks.physics.plane import Vector

FIELD = 2000 / 6  # m from the middle to the edge of the world
RADIUS = 150.0  # m
STRIDE = 3.5  # m, the length of a tile
HALF_WIDTH = 40 / 6  # m
KERB_WIDTH = 8 / 6  # m
MAX_TURN = 0.31  # rad a tile
KERB_TURN = 0.2 * MAX_TURN  # A kerb needs this much turning,
KERB_RUN = 4  # on this many tiles in a row.
CHECKPOINTS = 12
MAX_STRIDES = 2500
MAX_TILES = 512  # Tracks have about 300.

TURN = 2 * math.pi
_FINISH = -0.5 * TURN / CHECKPOINTS  # rad, the bearing at which a lap ends
_POINTS = (FLOAT, MAX_TILES + GROUP)

TRACK = record(x=_POINTS, y=_POINTS, cos=_POINTS, sin=_POINTS, kerb=_POINTS, tiles=INT, heading=FLOAT)
"""Tile i lies between points i and i + 1 of the centre line, where (cos, sin) points to the driver's right.
Its `kerb` is 1 on the right, -1 on the left, or 0. The car starts at point 1, at the angle `heading`."""


def draw_track(rng: np.random.Generator, track: np.ndarray) -> None:
    """Fill one zeroed TRACK record, taking from `rng` just what Gymnasium takes."""
    while True:
        delays, radii = rng.uniform((0, RADIUS / 3), (TURN / CHECKPOINTS, RADIUS), (CHECKPOINTS, 2)).T
        delays[[0, -1]], radii[[0, -1]] = 0, 1.5 * RADIUS
        bearings = TURN * np.arange(CHECKPOINTS) / CHECKPOINTS + delays
        path = np.empty((MAX_STRIDES, 4))
        bearing, heading, x, y = path[: _trace(bearings, radii * np.cos(bearings), radii * np.sin(bearings), path)].T
        crossings = np.flatnonzero((bearing[:-1] <= _FINISH) & (bearing[1:] > _FINISH)) + 1
        if len(crossings) < 2:
            continue
        lap = slice(crossings[-2], crossings[-1] - 1)
        heading, x, y = heading[lap], x[lap], y[lap]
        gap = math.hypot(math.cos(heading[0]) * (x[0] - x[-1]), math.sin(heading[0]) * (y[0] - y[-1]))
        if gap <= STRIDE and len(x) <= MAX_TILES:
            break
    points = np.arange(-1, len(x))
    for name, values in {"x": x, "y": y, "cos": np.cos(heading), "sin": np.sin(heading)}.items():
        track[name][0, : len(points)] = values[points]
    track["kerb"][0, : len(x)] = _kerbs(heading - heading[points[:-1]])
    track["tiles"], track["heading"] = len(x), heading[0]


@kernel
def _trace(bearings: np.ndarray, goal_x: np.ndarray, goal_y: np.ndarray, path: np.ndarray) -> int:
    """Write the pen's bearing from the middle, heading, x and y at each stride, and give the count of strides."""
    x, y, heading = 1.5 * RADIUS, 0.0, 0.0
    goal, laps, below = 0, 0, False
    for stride in range(MAX_STRIDES):
        bearing = math.atan2(y, x)
        if below and bearing > 0:
            laps, below = laps + 1, False
        if bearing < 0:
            bearing, below = bearing + TURN, True
        while bearing > bearings[goal]:
            goal += 1
            if goal == CHECKPOINTS:
                goal, bearing = 0, bearing - TURN
        right_x, right_y = math.cos(heading), math.sin(heading)
        aside = 6.0 * (right_x * (goal_x[goal] - x) + right_y * (goal_y[goal] - y))
        while abs(heading - bearing) > 0.75 * TURN:
            heading -= math.copysign(TURN, heading - bearing)
        turned = heading - math.copysign(min(MAX_TURN, abs(0.001 * aside)), aside) if abs(aside) > 0.3 else heading
        x, y = x - right_y * STRIDE, y + right_x * STRIDE
        row = view(path) + 4 * stride
        row[0], row[1], row[2], row[3] = bearing, 0.5 * (heading + turned), x, y
        heading = turned
        if laps > 4:
            break
    return stride + 1


def _kerbs(turning: np.ndarray) -> np.ndarray:
    """The side of each tile's kerb, from the turn that the tile makes."""
    tiles = np.arange(len(turning))
    runs = turning[tiles - np.arange(KERB_RUN)[:, None]]
    ends = (runs > KERB_TURN).all(axis=0) | (runs < -KERB_TURN).all(axis=0)
    kerbed = np.zeros(len(turning), bool)
    # A run that reaches back over the start line makes further ends there, because Gymnasium marks in place.
    for chosen in (slice(KERB_RUN), slice(None)):
        kerbed[tiles[chosen][(ends | kerbed)[chosen]] - np.arange(KERB_RUN)[:, None]] = True
    return kerbed * -np.sign(turning)


@inline
def beside(track: Pointer, point: int, offset: Lanes) -> Vector:
    """The places `offset` metres to the right of a group of points."""
    x, y = load(track.x + point, GROUP), load(track.y + point, GROUP)
    return x + offset * load(track.cos + point, GROUP), y + offset * load(track.sin + point, GROUP)


@inline
def strip(track: Pointer, first: int, left: Lanes, right: Lanes) -> Corners:
    """The corners of a group of tiles between two offsets: anticlockwise from the back left, if left < right."""
    back = beside(track, first, left), beside(track, first, right)
    return back + (beside(track, first + 1, right), beside(track, first + 1, left))
