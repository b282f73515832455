"""The time of impact: when a link first comes within TARGET of a piece of ground (Catto 2013, "Continuous Collision").

The closest features give a separating axis. The point that ends deepest along it is taken back, by root finding, to
where it arrives; then the features are found again. `may_hit` takes any width, the rest a single lane.
"""

from typing import NamedTuple

import numpy as np

from evosoma.math import clip, maximum, minimum, sqrt
from evosoma.simd import Lanes, Mask, Pointer, any_lane, inline, routine
from evosoma.tasks.physics.bodies import LINEAR_SLOP
from evosoma.tasks.physics.links import corner, face_normal
from evosoma.tasks.physics.manifolds import face_gap, in_piece_frame, side_gaps
from evosoma.tasks.physics.plane import Vector, cross, dot, minus, plus, rotated, rotation, times, unrotated

TARGET = LINEAR_SLOP  # m between the cores at an impact
TOLERANCE = LINEAR_SLOP / 4
MAX_AXES, MAX_POINTS, MAX_ROOT_STEPS = 20, 16, 50


class _Axis(NamedTuple):
    """A plane that is fixed to the link, or else to the ground, with its shape behind it."""

    on_link: bool
    normal: Vector
    offset: Lanes


@routine
def may_hit(link: Pointer, pair: Pointer, shape: Pointer, last_turn: Vector, turn: Vector, near: Mask) -> Mask:
    """Leaves out of `near` the lanes where one axis keeps the two apart at both ends of the motion, and between."""
    body = link.body
    last_centre, last_turn = in_piece_frame(pair, (link.last_x, link.last_y), last_turn)
    centre, turn = in_piece_frame(pair, (body.x, body.y), turn)
    # A path strays from its chord by at most an eighth of its largest acceleration.
    swing = abs(body.angle - link.last_angle)
    before, after = side_gaps(pair, shape, last_centre, last_turn), side_gaps(pair, shape, centre, turn)
    gap = maximum(minimum(before[0], after[0]), minimum(before[1], after[1]))
    gap = maximum(gap, maximum(minimum(before[2], after[2]), minimum(before[3], after[3])))
    near &= gap - 0.125 * swing * swing * shape.radius < TARGET + TOLERANCE
    if any_lane(near):
        travel = abs(centre[0] - last_centre[0]) + abs(centre[1] - last_centre[1])
        stray = 0.125 * swing * (swing * (shape.radius + travel + pair.length + pair.thickness) + 2.0 * travel)
        for i in range(shape.corners):
            gap = minimum(face_gap(pair, shape, i, last_centre, last_turn), face_gap(pair, shape, i, centre, turn))
            near &= gap - stray < TARGET + TOLERANCE
    return near


@inline
def pose_at(link: Pointer, time: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """x, y and angle after a share of the link's sweep."""
    body, x, y, angle = link.body, link.last_x, link.last_y, link.last_angle
    return x + time * (body.x - x), y + time * (body.y - y), angle + time * (body.angle - angle)


@routine
def _pose_in_piece_frame(link: Pointer, pair: Pointer, time: Lanes) -> tuple[Vector, Vector]:
    x, y, angle = pose_at(link, time)
    return in_piece_frame(pair, (x, y), rotation(angle))


@inline
def _far_corner(pair: Pointer, direction: Vector) -> Vector:
    none = 0.0 * pair.length
    return pair.length if direction[0] > 0.0 else none, pair.thickness if direction[1] > 0.0 else none


@inline
def _closest(pair: Pointer, shape: Pointer, centre: Vector, turn: Vector) -> tuple[Lanes, _Axis]:
    """The distance between the two, zero if they overlap, and the axis that shows it."""
    gaps = side_gaps(pair, shape, centre, turn)
    apart = maximum(maximum(gaps[0], gaps[1]), maximum(gaps[2], gaps[3])) > 0.0
    least, line = centre[0] + np.inf, centre
    for i in range(shape.corners):
        x, y = plus(centre, rotated(turn, corner(shape, i)))
        out = x - clip(x, 0.0, pair.length), y - clip(y, 0.0, pair.thickness)
        if dot(out, out) < least:
            least, line = dot(out, out), out
    distance = sqrt(least)
    normal = times(1.0 / distance, line)
    axis = _Axis(False, normal, dot(normal, _far_corner(pair, normal)))
    for i in range(shape.corners):
        gap = face_gap(pair, shape, i, centre, turn)
        apart |= gap > 0.0
        if (gap > 0.0) & (gap < distance):
            normal = rotated(turn, face_normal(shape, i))
            along = cross(normal, minus(_far_corner(pair, (-normal[0], -normal[1])), centre))
            own = face_normal(shape, i)
            if (along > cross(own, corner(shape, i))) & (along < cross(own, corner(shape, i + 1))):
                none = 0.0 * gap
                distance, axis = gap, _Axis(True, (none + own[0], none + own[1]), none + dot(own, corner(shape, i)))
    return distance if apart else 0.0 * distance, axis


@inline
def _deepest(pair: Pointer, shape: Pointer, axis: _Axis, turn: Vector) -> Vector:
    """The corner of the other shape that is lowest along the axis, in its own frame."""
    if axis.on_link:
        return _far_corner(pair, times(-1.0, rotated(turn, axis.normal)))
    normal, best = unrotated(turn, axis.normal), 0
    for i in range(1, shape.corners):
        if dot(normal, corner(shape, i)) < dot(normal, corner(shape, best)):
            best = i
    return plus(times(0.0, turn), corner(shape, best))


@inline
def _height(axis: _Axis, point: Vector, centre: Vector, turn: Vector) -> Lanes:
    seen = unrotated(turn, minus(point, centre)) if axis.on_link else plus(centre, rotated(turn, point))
    return dot(axis.normal, seen) - axis.offset


@routine
def time_of_impact(link: Pointer, pair: Pointer, shape: Pointer) -> Lanes:
    """The share of the link's motion that passes before it hits. It is 1 if it does not, or if they overlap already."""
    early = 0.0 * pair.length
    never = early + 1.0
    for _ in range(MAX_AXES):
        first = _pose_in_piece_frame(link, pair, early)
        distance, axis = _closest(pair, shape, first[0], first[1])
        if distance < TARGET + TOLERANCE:
            return early if distance > 0.0 else never
        late = never
        for _ in range(MAX_POINTS):
            centre, turn = _pose_in_piece_frame(link, pair, late)
            point = _deepest(pair, shape, axis, turn)
            below = _height(axis, point, centre, turn)
            if not below <= TARGET + TOLERANCE:
                return never
            if below > TARGET - TOLERANCE:
                early = late
                break
            above = _height(axis, point, first[0], first[1])
            if above <= TARGET + TOLERANCE:
                return early if above >= TARGET - TOLERANCE else never
            low, high = early, late
            for step in range(MAX_ROOT_STEPS):  # Bisection and the secant take turns.
                time = low + (TARGET - above) * (high - low) / (below - above) if step & 1 else 0.5 * (low + high)
                centre, turn = _pose_in_piece_frame(link, pair, time)
                height = _height(axis, point, centre, turn)
                if abs(height - TARGET) < TOLERANCE:
                    late = time
                    break
                if height > TARGET:
                    low, above = time, height
                else:
                    high, below = time, height
    return never
