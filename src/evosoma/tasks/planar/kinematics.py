"""Where each link is and how it moves, and the forces on it that are no constraints."""

from evosoma.math import cos, sin
from evosoma.simd import Pointer, inline, put, take
from evosoma.tasks.physics.plane import Vector, cross, dot, minus, plus, rotated, times, unrotated


@inline
def vector(field: Pointer) -> Vector:
    return take(field, 2)


@inline
def left(v: Vector) -> Vector:
    """Turned by a quarter, anticlockwise."""
    return -v[1], v[0]


@inline
def point_of(link: Pointer, point: Pointer) -> Vector:
    """In the world, a point that is fixed to a link."""
    return plus(vector(link.place), rotated(vector(link.turn), vector(point)))


@inline
def speed_at(link: Pointer, arm: Vector) -> Vector:
    return plus(vector(link.speed), times(link.spin, left(arm)))


@inline
def place_links(robot: Pointer) -> None:
    """The outward pass of the recursive Newton–Euler algorithm, with no joint accelerating."""
    for i in range(1, robot.links):
        link = robot.link[i]
        parent, position, velocity = robot.link[link.parent], link.position, link.velocity
        angle, spin, turn, drift = parent.angle, parent.spin, vector(parent.turn), vector(parent.drift)
        reach, speed = rotated(turn, vector(link.offset)), vector(parent.speed)
        if link.hinged:
            angle, spin = angle + position, spin + velocity
            turn = cos(angle), sin(angle)
        else:
            slide = rotated(turn, vector(link.axis))
            reach, speed = plus(reach, times(position, slide)), plus(speed, times(velocity, slide))
            drift = plus(drift, times(2.0 * spin * velocity, left(slide)))
            put(link.slide, slide)
        drift = minus(drift, times(parent.spin * parent.spin, reach))
        moment = rotated(turn, vector(link.mass_moment))
        put(link.speed, plus(speed, times(parent.spin, left(reach))))
        put(link.place, plus(vector(parent.place), reach))
        put(link.turn, turn)
        put(link.reach, reach)
        put(link.drift, drift)
        put(link.moment, moment)
        link.angle, link.spin = angle, spin
        link.force.turn = cross(drift, moment)
        link.force.x = spin * spin * moment[0] - link.mass * drift[0]
        link.force.y = spin * spin * moment[1] - link.mass * drift[1]
        link.effort = link.drive - link.damping * velocity - link.stiffness * (position - link.rest)


@inline
def add_fluid_forces(robot: Pointer) -> None:
    """MuJoCo's inertia model: quadratic drag and viscous resistance on each body's equivalent box."""
    for b in range(robot.boxes):
        box = robot.box[b]
        link = robot.link[box.link]
        arm, axis = rotated(vector(link.turn), vector(box.centre)), rotated(vector(link.turn), vector(box.axis))
        along, across = unrotated(axis, speed_at(link, arm))
        resistance = (
            (box.drag[0] * abs(along) + box.viscous) * along,
            (box.drag[1] * abs(across) + box.viscous) * across,
        )
        x, y = rotated(axis, resistance)
        link.force.turn -= dot(left(arm), (x, y)) + (box.spin_drag * abs(link.spin) + box.spin_viscous) * link.spin
        link.force.x -= x
        link.force.y -= y
