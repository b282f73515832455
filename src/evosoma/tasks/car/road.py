"""One lane's road, and the car's contacts with it: grip, visits, and the loss of a tile's tint."""

from evosoma.math import maximum, sqrt, where
from evosoma.simd import FLOAT, Mask, Pointer, any_lane, inline, load, record, routine, store, total
from evosoma.tasks.car.quads import GROUP, Corners, extent, ordinals
from evosoma.tasks.car.track import HALF_WIDTH, MAX_TILES, TRACK, strip
from evosoma.tasks.car.vehicle import GRASS_GRIP, ROAD_GRIP, WHEEL_HALF_WIDTH, WHEEL_RADIUS, WHEELS, origin
from evosoma.tasks.physics.plane import Vector, cross, minus, plus, rotated, rotation, unrotated

TINTS = (0.0, 2.0, 5.0)  # levels of grey that untouched tiles add, in turn
SKINS = 0.02  # m between shapes that count as touching
HULL_MIDDLE, HULL_REACH = (0.0, 0.1), (1.2, 2.5)  # m, the box around the hull
NEAR = 20.0  # m from a tile's front within which a car might touch it
LAP_SHARE = 0.95  # of the tiles, beyond which a first visit to tile 0 ends the episode

ROAD = record(track=TRACK, tint=(FLOAT, MAX_TILES), unvisited=(FLOAT, MAX_TILES), visited=FLOAT)
"""`unvisited` is 1 until a wheel has touched the tile."""


@inline
def reset_road(road: Pointer, track: Pointer) -> None:
    own = road.track
    own.tiles, road.visited = track.tiles, 0.0
    for i in range(MAX_TILES + GROUP):
        own.x[i], own.y[i], own.cos[i], own.sin[i] = track.x[i], track.y[i], track.cos[i], track.sin[i]
        own.kerb[i] = track.kerb[i]
    for i in range(MAX_TILES):
        road.tint[i], road.unvisited[i] = TINTS[i % len(TINTS)], 1.0


@inline
def _reaches(a: Vector, b: Vector, reach: Vector) -> Mask:
    """Whether a box about (0, 0) reaches the left of the line from a to b."""
    edge = minus(b, a)
    depth = cross(a, edge) + reach[0] * abs(edge[1]) + reach[1] * abs(edge[0])
    return depth > -SKINS * sqrt(edge[0] * edge[0] + edge[1] * edge[1])


@routine
def _touches(tiles: Corners, middle: Vector, angle: float, reach: Vector) -> Mask:
    """Which tiles a box touches: those that none of the six axes separates from it."""
    turn = rotation(angle)
    a, b = unrotated(turn, minus(tiles[0], middle)), unrotated(turn, minus(tiles[1], middle))
    c, d = unrotated(turn, minus(tiles[2], middle)), unrotated(turn, minus(tiles[3], middle))
    (left, right), (back, front) = extent(a[0], b[0], c[0], d[0]), extent(a[1], b[1], c[1], d[1])
    close = maximum(maximum(left, -right) - reach[0], maximum(back, -front) - reach[1]) < SKINS
    return close & _reaches(a, b, reach) & _reaches(b, c, reach) & _reaches(c, d, reach) & _reaches(d, a, reach)


@routine
def update_contacts(road: Pointer, car: Pointer) -> bool:
    """Find the tiles that one lane's car touches. Gives whether the lap is finished."""
    track, hull = road.track, car.hull
    middle = plus(origin(hull), rotated(rotation(hull.angle), HULL_MIDDLE))
    first_was_unvisited = road.unvisited[0] > 0
    for i in range(WHEELS):
        car.wheels[i].grip = GRASS_GRIP
    for first in range(0, track.tiles, GROUP):
        x, y = load(track.x + first + 1, GROUP) - middle[0], load(track.y + first + 1, GROUP) - middle[1]
        near = (x * x + y * y < NEAR**2) & (ordinals() < track.tiles - first)
        if not any_lane(near):
            continue
        tiles = strip(track, first, -HALF_WIDTH, HALF_WIDTH)
        driven = near & False
        for i in range(WHEELS):
            body = car.wheels[i].body
            under = near & _touches(tiles, (body.x + 0.0, body.y + 0.0), body.angle, (WHEEL_HALF_WIDTH, WHEEL_RADIUS))
            if any_lane(under):
                car.wheels[i].grip = ROAD_GRIP
            driven |= under
        touched = driven | (near & _touches(tiles, middle, hull.angle, HULL_REACH))
        store(road.tint + first, where(touched, 0.0, load(road.tint + first, GROUP)))
        unvisited = load(road.unvisited + first, GROUP)
        road.visited += total(where(driven, unvisited, 0.0))
        store(road.unvisited + first, where(driven, 0.0, unvisited))
    lapped = first_was_unvisited and road.unvisited[0] == 0 and road.visited > LAP_SHARE * track.tiles
    return lapped or road.visited == track.tiles
