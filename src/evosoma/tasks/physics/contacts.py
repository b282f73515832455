"""The impulses and the position corrections of a link's contacts with the ground, without restitution."""

from typing import NamedTuple

from evosoma.math import clip, maximum, minimum, where
from evosoma.simd import Lanes, Mask, Pointer, any_lane, inline, routine
from evosoma.tasks.physics.bodies import LINEAR_SLOP, Velocity, displace, set_velocity, velocity
from evosoma.tasks.physics.manifolds import TOUCH
from evosoma.tasks.physics.plane import Vector, cross, dot, either, minus, plus, rotated, rotation, times

MAX_LINEAR_CORRECTION = 0.2  # m in one position iteration
MAX_CONDITION = 1000.0  # Two points that are more alike than this count as one.


class ContactCounts(NamedTuple):
    """What the busiest lanes need. In the others the same work changes nothing."""

    contacts: int
    two_point: int
    """Bit k: whether contact k has a second point."""


@inline
def _world_point(body: Pointer, turn: Vector, contact: Pointer, point: Pointer) -> tuple[Vector, Vector, Lanes]:
    """The normal out of the ground, the point as seen from the centre of mass, and its distance from the plane."""
    flipped, centre = contact.flipped > 0.0, (body.x, body.y)
    plane, normal = (contact.plane_x, contact.plane_y), (contact.plane_normal_x, contact.plane_normal_y)
    own = rotated(turn, either(flipped, (-normal[0], -normal[1]), (point.x, point.y)))
    away = minus(either(flipped, (point.x, point.y), plane), centre)
    distance = where(flipped, -dot(own, away) - dot(normal, plane), dot(normal, minus(own, away)))
    return either(flipped, own, normal), either(flipped, away, own), distance


@inline
def _with_impulse(body: Pointer, v: Velocity, direction: Vector, arm: Lanes, impulse: Lanes) -> Velocity:
    """The impulse comes last in each product, since it is known last."""
    x, y = times(body.inverse_mass, direction)
    return Velocity(v.x + x * impulse, v.y + y * impulse, v.spin + body.inverse_inertia * arm * impulse)


@routine
def prepare_contacts(link: Pointer, warm: bool) -> ContactCounts:
    """Set up the velocity iterations. If `warm`, they start from the last step's impulses, which are applied here."""
    body, count, two_point = link.body, 0, 0
    turn, v = rotation(body.angle), velocity(body)
    while any_lane(link.contacts > count):
        contact = link.contact[count]
        contact.points = where(link.contacts > count, contact.points, 0.0)
        for j in range(2):
            point, present = contact.point[j], contact.points > j
            normal, arm, distance = _world_point(body, turn, contact, point)
            arm = plus(arm, times(where(contact.flipped > 0.0, 0.5, -0.5) * distance, normal))  # between the surfaces
            point.normal_arm, point.friction_arm = either(present, (cross(arm, normal), -dot(arm, normal)), (0.0, 0.0))
            if j == 0:
                contact.normal_x, contact.normal_y = either(present, normal, (0.0, 0.0))

        first, second = contact.point[0], contact.point[1]
        k11 = body.inverse_mass + body.inverse_inertia * first.normal_arm * first.normal_arm
        k22 = body.inverse_mass + body.inverse_inertia * second.normal_arm * second.normal_arm
        k12 = body.inverse_mass + body.inverse_inertia * first.normal_arm * second.normal_arm
        determinant = k11 * k22 - k12 * k12
        one, two = contact.points > 0.0, (contact.points > 1.0) & (k11 * k11 < MAX_CONDITION * determinant)
        contact.first_mass, contact.second_mass = where(one, 1.0 / k11, 0.0), where(two, 1.0 / k22, 0.0)
        contact.first_coupling, contact.second_coupling = k12 * contact.first_mass, k12 * contact.second_mass
        contact.block_first, contact.block_second = either(two, times(1.0 / determinant, (-k12, k11)), (0.0, 0.0))
        for j in range(2):
            point, solved = contact.point[j], two if j else one
            mass = 1.0 / (body.inverse_mass + body.inverse_inertia * point.friction_arm * point.friction_arm)
            point.friction_mass = where(solved, mass, 0.0)
            point.normal, point.friction = either(solved & warm, (point.normal, point.friction), (0.0, 0.0))
            v = _with_impulse(body, v, (contact.normal_x, contact.normal_y), point.normal_arm, point.normal)
            v = _with_impulse(body, v, (contact.normal_y, -contact.normal_x), point.friction_arm, point.friction)
        two_point |= any_lane(two) << count
        count += 1
    set_velocity(body, v)
    return ContactCounts(count, two_point)


@inline
def _solve_friction(link: Pointer, point: Pointer, sliding: Lanes, spin: Lanes) -> tuple[Lanes, Lanes]:
    """The change in a point's friction impulse, and the spin after it."""
    most = link.friction * point.normal
    wanted = -point.friction_mass * point.friction_arm * spin - point.friction_mass * sliding
    change = clip(wanted, -most - point.friction, most - point.friction)
    point.friction += change
    return change, spin + link.body.inverse_inertia * point.friction_arm * change


@inline
def solve_contact_velocity(link: Pointer, counts: ContactCounts, v: Velocity) -> Velocity:
    """One velocity iteration: for each contact, friction at each point and then both normal impulses together."""
    for k in range(counts.contacts):
        contact = link.contact[k]
        first, second, two_point = contact.point[0], contact.point[1], counts.two_point >> k & 1
        normal = contact.normal_x, contact.normal_y
        rising, sliding = dot((v.x, v.y), normal), cross((v.x, v.y), normal)
        friction, spin = _solve_friction(link, first, sliding, v.spin)
        if two_point:
            more, spin = _solve_friction(link, second, sliding + link.body.inverse_mass * friction, spin)
            friction += more
        x, y = times(link.body.inverse_mass, normal)
        v = Velocity(v.x + y * friction, v.y - x * friction, spin)
        first_rising = rising + spin * first.normal_arm
        wanted, pressure = -contact.first_mass * first_rising, first.normal
        if two_point:
            # The second impulse solves the two-point complementarity problem with the first either free or zero.
            # Their coupling's sign tells which of the two binds.
            second_rising = rising + spin * second.normal_arm
            shared = -contact.block_first * first_rising - contact.block_second * second_rising
            alone = contact.second_coupling * pressure - contact.second_mass * second_rising
            change = where(contact.second_coupling > 0.0, minimum(shared, alone), maximum(shared, alone))
            change = maximum(change, -second.normal)
            second.normal += change
            wanted -= contact.first_coupling * change
            v = _with_impulse(link.body, v, normal, second.normal_arm, change)
        change = maximum(wanted, -pressure)
        first.normal += change
        v = _with_impulse(link.body, v, normal, first.normal_arm, change)
    return v


@inline
def solve_contact_position(link: Pointer, active: Mask, rate: float, allowed: float) -> Mask:
    """One position iteration in the lanes of `active`. Gives those where a point was deeper than `allowed`."""
    body, deep, k = link.body, active & False, 0
    while any_lane(active & (link.contacts > k)):
        contact = link.contact[k]
        for j in range(2):
            present = active & (link.contacts > k) & (contact.points > j)
            if any_lane(present):
                normal, arm, distance = _world_point(body, rotation(body.angle), contact, contact.point[j])
                depth, lever = TOUCH - distance, cross(arm, normal)
                deep |= present & (depth > allowed)
                push = clip(rate * (depth - LINEAR_SLOP), 0.0, MAX_LINEAR_CORRECTION)
                push /= body.inverse_mass + body.inverse_inertia * lever * lever
                x, y = either(present, times(push, normal), (0.0, 0.0))
                displace(body, x, y, where(present, push * lever, 0.0))
        k += 1
    return deep
