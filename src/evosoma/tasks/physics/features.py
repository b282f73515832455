"""Warm starting: a contact point inherits the impulses of the last step's point that had the same name.

A name is a piece of ground, an index on it, an index on the limb, and which of the two is a corner. Box2D's names on
edges are not unique, so a point may inherit its neighbour's impulses. The solver does not always converge, which lets
that show in the motion; so the clashes are kept.
"""

from typing import NamedTuple

from evosoma.math import where
from evosoma.simd import Lanes, Mask, Pointer, any_lane, inline, routine
from evosoma.tasks.physics.plane import Vector, either

_ON_GROUND, _ON_LIMB, _GROUNDS_CORNER, _PIECE = 1.0, 8.0, 64.0, 128.0  # place values in a name


class Names(NamedTuple):
    """The names of the two corners that are clipped to a face, and what a cut at either end of it adds to one."""

    first: Lanes
    second: Lanes
    low_cut: Lanes
    high_cut: Lanes


@inline
def names_of(pair: Pointer, shape: Pointer, side: Lanes, face: Lanes, flipped: Mask) -> Names:
    """For a side of the piece against a face of the limb. If `flipped`, the side is clipped to the face."""
    edge = pair.thickness == 0.0
    faces = face, where(face + 1.0 == shape.corners, 0.0, face + 1.0)
    sides = either(edge, (0.5 * side, 1.0 - 0.5 * side), (side, where(side == 3, 0.0, side + 1.0)))
    ends, corners = either(flipped, faces, sides), either(flipped, either(edge, (face, face), sides), faces)
    end_value, corner_value = either(flipped, (_ON_LIMB, _ON_GROUND), (_ON_GROUND, _ON_LIMB))
    whole = where(edge, 0.0, end_value * ends[0] + where(flipped, _GROUNDS_CORNER, 0.0))
    cut = where(flipped, 0.0, _GROUNDS_CORNER) - whole
    name = _PIECE * pair.piece + whole
    return Names(
        name + corner_value * corners[0],
        name + corner_value * corners[1],
        cut + end_value * ends[0],
        cut + end_value * ends[1],
    )


@routine
def remember(limb: Pointer) -> None:
    """Keep the impulses of the present contacts."""
    limb.memories = 2.0 * limb.contacts
    i = 0
    while any_lane(limb.memories > i):
        contact, memory = limb.contact[i >> 1], limb.memory[i]
        point = contact.point[i & 1]
        memory.feature = where(contact.points > (i & 1), point.feature, -1.0)
        memory.normal, memory.friction = point.normal, point.friction
        i += 1


@inline
def recall(limb: Pointer, feature: Lanes, wanted: Mask) -> Vector:
    """The normal and friction impulses of the first remembered point of that name, or zeros."""
    impulses, i = (0.0 * limb.memories, 0.0 * limb.memories), 0
    while any_lane(wanted & (limb.memories > i)):
        memory = limb.memory[i]
        same = wanted & (limb.memories > i) & (memory.feature == feature)
        impulses = either(same, (memory.normal, memory.friction), impulses)
        wanted &= ~same
        i += 1
    return impulses
