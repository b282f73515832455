"""The joint limits and contacts that are in reach, as soft constraints (MuJoCo's manual, "Solver parameters")."""

from evosoma.math import clip, exp, log, maximum, minimum, sqrt, where
from evosoma.simd import Lanes, Mask, Pointer, any_lane, bits, inline, splat
from evosoma.tasks.physics.plane import Vector, cross, dot, minus, plus, rotated, times
from evosoma.tasks.planar.kinematics import left, point_of, speed_at, vector
from evosoma.tasks.planar.records import EDGES, WIDTH, WORLD

PARALLEL = 1e-7  # the sine of an angle between two capsules that float32 cannot tell from zero
CROSSED = 1e-5  # m between two capsules' axes: nearer, they cross, and their normal points out of the plane


@inline
def _softened(soft: Pointer, residual: Lanes) -> tuple[Lanes, Lanes]:
    """For a residual below zero: the constraint's weight 1/R, and its reference acceleration at rest."""
    depth = minimum(abs(residual) * soft.per_width, 1.0)
    shallow = depth <= soft.midpoint
    base = where(shallow, depth, 1.0 - depth)
    curve = base * base if soft.power == 2 else exp(soft.power * log(base))
    risen = soft.rise * where(shallow, soft.below * curve, 1.0 - soft.above * curve)
    impedance = soft.impedance + risen
    return soft.mass * impedance / (soft.give - risen), -soft.stiffness * impedance * residual


@inline
def find_limits(robot: Pointer, live: Mask) -> None:
    for i in range(1, robot.links):
        link = robot.link[i]
        if link.limited:
            limit = link.limit
            over_low, under_high = link.position - limit.low, limit.high - link.position
            residual = minimum(over_low, under_high)
            limit.engaged = bits(live & (residual < 0.0))
            limit.slack &= limit.engaged
            if limit.engaged:
                limit.side = where(over_low < under_high, 1.0, -1.0)
                limit.weight, spring = _softened(limit.soft, residual)
                limit.target = limit.side * spring - limit.soft.damping * link.velocity


@inline
def _aim(direction: Pointer, force: Vector, arm: Vector, other_arm: Vector, target: Lanes) -> None:
    direction.force.turn, direction.force.x, direction.force.y = cross(arm, force), force[0], force[1]
    direction.other_torque, direction.target = cross(other_arm, force), target


@inline
def _nearest_points(robot: Pointer, contact: Pointer, centre: Vector, between: Vector) -> tuple[Vector, Vector]:
    """The point of the first capsule's axis that is nearest to the other's, and the vector to it from there."""
    first, other = contact.first, contact.other
    axis = rotated(vector(robot.link[first.link].turn), vector(first.axis))
    other_axis = rotated(vector(robot.link[other.link].turn), vector(other.axis))
    sine, cosine = cross(axis, other_axis), dot(axis, other_axis)
    along = cross(between, other_axis) / where(abs(sine) < PARALLEL, PARALLEL, sine)
    along = clip(along, -first.half_length, first.half_length)
    other_along = clip(cosine * along - dot(between, other_axis), -other.half_length, other.half_length)
    along = clip(cosine * other_along + dot(between, axis), -first.half_length, first.half_length)
    shift = times(along, axis)
    return plus(centre, shift), minus(shift, plus(between, times(other_along, other_axis)))


@inline
def _separation(robot: Pointer, c: int, live: Mask) -> tuple[Lanes, Vector, Vector]:
    """The distance between two shapes, the normal towards the first, and the nearest point of the first one's axis.

    Capsules that are far apart in all lanes get only a bound on their distance.
    """
    contact = robot.contact[c]
    first, other = contact.first, contact.other
    centre = point_of(robot.link[first.link], first.centre)
    normal = splat(other.axis[0], WIDTH), splat(other.axis[1], WIDTH)
    if c < robot.plane_contacts:
        return dot(minus(centre, vector(other.centre)), normal) - first.radius, normal, centre
    between = minus(point_of(robot.link[other.link], other.centre), centre)
    radii = first.radius + other.radius
    bound = sqrt(dot(between, between)) - (first.half_length + other.half_length + radii)
    if not any_lane(live & (bound < contact.margin)):
        return bound, normal, centre
    centre, gap = _nearest_points(robot, contact, centre, between)
    length = sqrt(dot(gap, gap))
    normal = times(where(length < CROSSED, 0.0, 1.0 / maximum(length, CROSSED)), gap)
    return maximum(length - radii, bound), normal, centre


@inline
def find_contacts(robot: Pointer, live: Mask) -> None:
    grounded = coupled = 0
    for c in range(robot.contacts):
        contact = robot.contact[c]
        distance, normal, centre = _separation(robot, c, live)
        engaged = bits(live & (distance < contact.margin))
        if engaged != contact.engaged:
            contact.engaged = engaged
            for edge in range(EDGES):
                contact.slack[edge] &= engaged
        if not engaged:
            continue
        if contact.other.link == WORLD:
            robot.ground[grounded] = c
            grounded += 1
        else:
            robot.couple[coupled] = c
            coupled += 1
        link, other = robot.link[contact.first.link], robot.link[contact.other.link]
        point = minus(centre, times(contact.first.radius + 0.5 * distance, normal))  # midway between the surfaces
        arm, other_arm = minus(point, vector(link.place)), minus(point, vector(other.place))
        damped = times(contact.soft.damping, minus(speed_at(other, other_arm), speed_at(link, arm)))
        tangent = times(contact.friction, left(normal))
        contact.weight, spring = _softened(contact.soft, distance - contact.margin)
        _aim(contact.normal, normal, arm, other_arm, spring + dot(damped, normal))
        _aim(contact.tangent, tangent, arm, other_arm, dot(damped, tangent))
    robot.grounded, robot.coupled = grounded, coupled
