"""Where a link touches the ground: separating axes choose a face, and the other shape's nearest face is clipped to it.

All is in the frame of the piece of ground, whose sides are numbered anticlockwise from the one on its first axis.
"""

from typing import NamedTuple

import numpy as np

from evosoma.math import maximum, minimum, where
from evosoma.simd import Lanes, Mask, Pointer, any_lane, inline, routine
from evosoma.tasks.physics.broad_phase import extent
from evosoma.tasks.physics.links import MAX_CONTACTS, SKIN, corner, face_normal
from evosoma.tasks.physics.plane import Vector, cross, dot, either, minus, plus, rotated, times, unrotated
from evosoma.tasks.physics.warm_start import feature_ids, stored_impulses

TOUCH = 2 * SKIN  # m between the cores of two shapes
_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 0.98, 0.001  # The ground's face wins a near tie, which stops flicker.


class _Point(NamedTuple):
    at: Vector
    feature: Lanes


@inline
def in_piece_frame(pair: Pointer, centre: Vector, turn: Vector) -> tuple[Vector, Vector]:
    """A link's centre and rotation in the frame of a piece of ground."""
    axis = pair.cos, pair.sin
    return unrotated(axis, minus(centre, (pair.x, pair.y))), unrotated(axis, turn)


@inline
def side_gaps(pair: Pointer, shape: Pointer, centre: Vector, turn: Vector) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """How far the link lies beyond each side of the piece."""
    left, bottom, right, top = extent(shape, centre, turn)
    return -top, left - pair.length, bottom - pair.thickness, -right


@inline
def face_gap(pair: Pointer, shape: Pointer, face: int, centre: Vector, turn: Vector) -> Lanes:
    """How far the piece lies beyond one face of the link."""
    normal = rotated(turn, face_normal(shape, face))
    nearest = minimum(normal[0], 0.0) * pair.length + minimum(normal[1], 0.0) * pair.thickness
    return nearest - dot(normal, centre) - dot(face_normal(shape, face), corner(shape, face))


@inline
def _largest(scores: tuple[Lanes, Lanes, Lanes, Lanes]) -> tuple[Lanes, Lanes]:
    low, high = maximum(scores[0], scores[1]), maximum(scores[2], scores[3])
    index = where(high > low, where(scores[3] > scores[2], 3.0, 2.0), where(scores[1] > scores[0], 1.0, 0.0))
    return index, maximum(low, high)


@inline
def _side_normal(side: Lanes) -> Vector:
    return where(side == 1, 1.0, where(side == 3, -1.0, 0.0)), where(side == 2, 1.0, where(side == 0, -1.0, 0.0))


@inline
def _side_start(pair: Pointer, side: Lanes) -> Vector:
    return where((side == 1) | (side == 2), pair.length, 0.0), where((side == 2) | (side == 3), pair.thickness, 0.0)


@inline
def _chosen(condition: Mask, a: _Point, b: _Point) -> _Point:
    return _Point(either(condition, a.at, b.at), where(condition, a.feature, b.feature))


@inline
def _clipped(a: _Point, b: _Point, out_a: Lanes, out_b: Lanes, id_offset: Lanes) -> tuple[_Point, _Point, Mask]:
    """The part of a segment where `out` is not positive, a new end last, and whether there is any."""
    cut = _Point(plus(a.at, times(out_a / (out_a - out_b), minus(b.at, a.at))), a.feature + id_offset)
    return _chosen(out_a > 0.0, b, a), _chosen(maximum(out_a, out_b) > 0.0, cut, b), minimum(out_a, out_b) <= 0.0


@inline
def _write_point(link: Pointer, point: Pointer, found: _Point, here: Mask, lasting: Mask) -> None:
    impulses = stored_impulses(link, found.feature, here & lasting)
    point.x, point.y = either(here, found.at, (point.x, point.y))
    point.normal, point.friction = either(here, impulses, (point.normal, point.friction))
    point.feature = where(here, found.feature, point.feature)


@inline
def _update_flags(link: Pointer, pair: Pointer, touching: Mask, near: Mask) -> None:
    """`grounded` follows the last contact to begin or end, even if that one ends while another lasts."""
    now = where(touching, 1.0, 0.0)
    link.grounded, pair.touching = where(near & (now != pair.touching), now, link.grounded), now
    link.has_touched = maximum(link.has_touched, now)


@routine
def collide(link: Pointer, pair: Pointer, shape: Pointer, turn: Vector, near: Mask) -> None:
    """Add a contact to the link in those lanes of `near` where it touches the pair's piece."""
    centre, turn = in_piece_frame(pair, (link.body.x, link.body.y), turn)
    edge, gaps = pair.thickness == 0.0, side_gaps(pair, shape, centre, turn)
    side, side_gap = _largest(gaps)
    side = where(edge, where(centre[1] > 0.0, 2.0, 0.0), side)  # An edge has no ends, and faces the link's centre.
    side_gap = where(edge, where(centre[1] > 0.0, gaps[2], gaps[0]), side_gap)
    touching = near & (side_gap <= TOUCH)
    if not any_lane(touching):
        _update_flags(link, pair, touching, near)
        return

    outward = unrotated(turn, _side_normal(side))
    farthest = facing = face = 0.0 * side
    most_gap = most_facing = face - np.inf
    for i in range(shape.corners):
        gap, opposed = face_gap(pair, shape, i, centre, turn), -dot(outward, face_normal(shape, i))
        farthest, most_gap = where(gap > most_gap, i, farthest), maximum(gap, most_gap)
        facing, most_facing = where(opposed > most_facing, i, facing), maximum(opposed, most_facing)
    touching &= most_gap <= TOUCH
    flipped = most_gap > _RELATIVE_TOLERANCE * side_gap + _ABSOLUTE_TOLERANCE
    face = where(flipped, farthest, facing)
    start = end = own_normal = (face, face)
    for i in range(shape.corners):
        start, end = either(face == i, corner(shape, i), start), either(face == i, corner(shape, i + 1), end)
        own_normal = either(face == i, face_normal(shape, i), own_normal)
    normal = rotated(turn, own_normal)
    side = where(flipped, where(edge, 0.0, _largest((normal[1], -normal[0], -normal[1], normal[0]))[0]), side)

    ids = feature_ids(pair, shape, side, face, flipped)
    own_a = _Point(plus(centre, rotated(turn, start)), ids.first)
    own_b = _Point(plus(centre, rotated(turn, end)), ids.second)
    other_a, other_b = _Point(_side_start(pair, side), ids.first), _Point(_side_start(pair, side + 1.0), ids.second)
    normal = either(flipped, normal, _side_normal(side))
    start_at, end_at = either(flipped, own_a.at, other_a.at), either(flipped, own_b.at, other_b.at)
    a, b = _chosen(flipped, other_a, own_a), _chosen(flipped, other_b, own_b)
    margin = where(edge, 0.0, TOUCH)
    low, high = cross(normal, start_at) - margin, cross(normal, end_at) + margin
    a, b, some = _clipped(a, b, low - cross(normal, a.at), low - cross(normal, b.at), ids.low_cut)
    a, b, left = _clipped(a, b, cross(normal, a.at) - high, cross(normal, b.at) - high, ids.high_cut)
    close_a, close_b = dot(normal, minus(a.at, start_at)) <= TOUCH, dot(normal, minus(b.at, start_at)) <= TOUCH
    touching &= some & left & (close_a | close_b)
    a = _chosen(close_a, a, b)

    origin, axis = (pair.x, pair.y), (pair.cos, pair.sin)
    plane = either(flipped, start, plus(origin, rotated(axis, start_at)))
    normal = either(flipped, own_normal, rotated(axis, normal))
    a = _Point(either(flipped, plus(origin, rotated(axis, a.at)), unrotated(turn, minus(a.at, centre))), a.feature)
    b = _Point(either(flipped, plus(origin, rotated(axis, b.at)), unrotated(turn, minus(b.at, centre))), b.feature)
    lasting, both = pair.touching > 0.0, close_a & close_b
    for k in range(MAX_CONTACTS):
        contact, here = link.contact[k], touching & (link.contacts == k)
        if any_lane(here):
            contact.points = where(here, where(both, 2.0, 1.0), contact.points)
            contact.flipped = where(here, where(flipped, 1.0, 0.0), contact.flipped)
            contact.plane_x, contact.plane_y = either(here, plane, (contact.plane_x, contact.plane_y))
            contact.plane_normal_x = where(here, normal[0], contact.plane_normal_x)
            contact.plane_normal_y = where(here, normal[1], contact.plane_normal_y)
            _write_point(link, contact.point[0], a, here, lasting)
            _write_point(link, contact.point[1], b, here & both, lasting)
    link.contacts = minimum(link.contacts + where(touching, 1.0, 0.0), MAX_CONTACTS)
    _update_flags(link, pair, touching, near)
