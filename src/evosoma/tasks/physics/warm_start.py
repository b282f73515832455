"""Warm starting: a contact point inherits the impulses of the last step's point that had the same feature id.

An id is a piece of ground, an index on it, an index on the link, and which of the two is a corner. Box2D's ids on
edges are not unique, so a point may inherit its neighbour's impulses. The solver does not always converge, which lets
that show in the motion; so the clashes are kept.
"""

from typing import NamedTuple

from evosoma.math import where
from evosoma.simd import Lanes, Mask, Pointer, any_lane, inline, routine
from evosoma.tasks.physics.plane import Vector, either

_ON_GROUND, _ON_LINK, _GROUNDS_CORNER, _PIECE = 1.0, 8.0, 64.0, 128.0  # place values in an id


class FeatureIds(NamedTuple):
    """The ids of the two corners that are clipped to a face, and what a cut at either end of it adds to one."""

    first: Lanes
    second: Lanes
    low_cut: Lanes
    high_cut: Lanes


@inline
def feature_ids(pair: Pointer, shape: Pointer, side: Lanes, face: Lanes, flipped: Mask) -> FeatureIds:
    """For a side of the piece against a face of the link. If `flipped`, the side is clipped to the face."""
    edge = pair.thickness == 0.0
    faces = face, where(face + 1.0 == shape.corners, 0.0, face + 1.0)
    sides = either(edge, (0.5 * side, 1.0 - 0.5 * side), (side, where(side == 3, 0.0, side + 1.0)))
    ends, corners = either(flipped, faces, sides), either(flipped, either(edge, (face, face), sides), faces)
    end_value, corner_value = either(flipped, (_ON_LINK, _ON_GROUND), (_ON_GROUND, _ON_LINK))
    whole = where(edge, 0.0, end_value * ends[0] + where(flipped, _GROUNDS_CORNER, 0.0))
    cut = where(flipped, 0.0, _GROUNDS_CORNER) - whole
    base = _PIECE * pair.piece + whole
    first, second = base + corner_value * corners[0], base + corner_value * corners[1]
    return FeatureIds(first, second, cut + end_value * ends[0], cut + end_value * ends[1])


@routine
def store_impulses(link: Pointer) -> None:
    """Keep the impulses of the present contacts."""
    link.stored_points = 2.0 * link.contacts
    i = 0
    while any_lane(link.stored_points > i):
        contact, stored = link.contact[i >> 1], link.stored[i]
        point = contact.point[i & 1]
        stored.feature = where(contact.points > (i & 1), point.feature, -1.0)
        stored.normal, stored.friction = point.normal, point.friction
        i += 1


@inline
def stored_impulses(link: Pointer, feature: Lanes, wanted: Mask) -> Vector:
    """The normal and friction impulses of the first stored point of that id, or zeros."""
    impulses, i = (0.0 * link.stored_points, 0.0 * link.stored_points), 0
    while any_lane(wanted & (link.stored_points > i)):
        stored = link.stored[i]
        same = wanted & (link.stored_points > i) & (stored.feature == feature)
        impulses = either(same, (stored.normal, stored.friction), impulses)
        wanted &= ~same
        i += 1
    return impulses
