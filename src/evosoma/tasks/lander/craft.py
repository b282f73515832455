"""The lander's body, a hull with two legs that motors hold spread, with its engines and its velocity solver."""

import numpy as np

from evosoma.math import clip, where
from evosoma.simd import Lanes, Mask, Pointer, any_lane, inline, routine
from evosoma.tasks.lander.terrain import FIELD_HEIGHT, FIELD_WIDTH, SCALE
from evosoma.tasks.physics.bodies import TICK, VELOCITY_ITERATIONS, mass_of, set_velocity, velocity, with_impulse
from evosoma.tasks.physics.contacts import prepare_contacts, solve_contact_velocity
from evosoma.tasks.physics.joints import solve_joint_velocity
from evosoma.tasks.physics.links import box
from evosoma.tasks.physics.model import Joint, Link, Model
from evosoma.tasks.physics.plane import Vector, cross, minus, plus, rotated, rotation, times
from evosoma.tasks.physics.world import prepare_joints

HULL, RIGHT_LEG, LEFT_LEG = range(3)  # The legs are in the order of the observations.
RIGHT_HIP, LEFT_HIP = range(2)

LEG_AWAY, LEG_DOWN = 20 / SCALE, 18 / SCALE  # m from a leg's centre to its joint, which is at the hull's origin
SPLAY = 0.05  # rad: each leg starts this far from upright, and its joint counts its angle from there
SPRING_TORQUE, SPRING_SPEED = 40.0, 0.3  # N·m and rad/s of the motors
MAIN_IMPULSE, SIDE_IMPULSE = 13.0, 0.6  # N·s at full power, for each metre of an engine's offset
MAIN_OFFSET, SIDE_OFFSET = 4 / SCALE, 12 / SCALE  # m
SIDE_HEIGHT_X, SIDE_HEIGHT_Y = 17 / SCALE, 14 / SCALE  # m: Gymnasium has another height for each axis of the world
SCATTER = 1 / SCALE  # m
FLIGHT_ITERATIONS = 6  # of velocities: with rigid legs and no contact, each cuts the error about a hundredfold

_OUTLINE = np.array([(17, -10), (17, 0), (14, 17), (-14, 17), (-17, 0), (-17, -10)]) / SCALE
_HULL = Link(_OUTLINE, density=5.0, friction=0.1)
_LEG = Link(box(4 / SCALE, 16 / SCALE), density=1.0, friction=0.2)
MODEL = Model(
    links=(_HULL, _LEG, _LEG),
    joints=(
        Joint(HULL, (0, 0), (-LEG_AWAY, LEG_DOWN), -SPLAY, limits=(0.4, 0.9)),
        Joint(HULL, (0, 0), (LEG_AWAY, LEG_DOWN), SPLAY, limits=(-0.9, -0.4)),
    ),
    joint_order=(LEFT_HIP, RIGHT_HIP),
    feet=(LEFT_LEG, RIGHT_LEG),
    ground_friction=0.1,
    sleeps=True,
)
HULL_CENTRE = mass_of(_OUTLINE, density=_HULL.density).centre  # m from the hull's origin

_X, _Y = FIELD_WIDTH / 2, FIELD_HEIGHT
SPAWN = (_X + HULL_CENTRE[0], _Y + HULL_CENTRE[1], 0.0), (_X + LEG_AWAY, _Y, -SPLAY), (_X - LEG_AWAY, _Y, SPLAY)
"""x, y and angle of each link. The legs start too high and beyond their limits, until the first step."""


def assemble(world: np.ndarray) -> None:
    """Write the model and the motors' constant settings into an array of one world record."""
    MODEL.write(world)
    joints = world["pack"][0]["joint"]
    joints["max_torque"]["lane"] = SPRING_TORQUE
    joints["motor_speed"]["lane"][:, RIGHT_HIP] = -SPRING_SPEED
    joints["motor_speed"]["lane"][:, LEFT_HIP] = SPRING_SPEED


@inline
def _push(hull: Pointer, impulse: Vector, arm: Vector) -> None:
    set_velocity(hull, with_impulse(hull, velocity(hull), impulse[0], impulse[1], cross(arm, impulse)))


@inline
def fire_engines(hull: Pointer, main: Lanes, side: Lanes, noise: Vector) -> None:
    """`main` is a power from 0 to 1, `side` one from -1 to 1, and both parts of `noise` are between -1 and 1.

    An engine acts at an offset from the hull's origin, and pushes against that offset in proportion to its length.
    """
    turn, (along, across) = rotation(hull.angle), times(SCATTER, noise)
    centre = rotated(turn, HULL_CENTRE)
    offset = rotated(turn, (-across, -(MAIN_OFFSET + 2 * along)))
    _push(hull, times(-MAIN_IMPULSE * main, offset), minus(offset, centre))
    offset = rotated(turn, (-(3 * across + where(side < 0.0, -SIDE_OFFSET, SIDE_OFFSET)), -along))
    height = -SIDE_HEIGHT_X * turn[1], SIDE_HEIGHT_Y * turn[0]
    _push(hull, times(-SIDE_IMPULSE * abs(side), offset), minus(plus(offset, height), centre))


@inline
def _skip_iterations(joint: Pointer, rigid: Mask) -> None:
    """Give a joint the impulses that the remaining iterations would, and zero its masses so that they change nothing.

    In the lanes of `rigid`, each would only add a fixed amount to the motor's impulse, and take it from the limit's.
    """
    rise = (VELOCITY_ITERATIONS - FLIGHT_ITERATIONS) * joint.motor_mass * joint.motor_speed
    motor = where(rigid, clip(joint.motor_impulse + rise, -joint.motor_most, joint.motor_most), joint.motor_impulse)
    joint.limit_impulse, joint.motor_impulse = joint.limit_impulse + (joint.motor_impulse - motor), motor
    kept = where(rigid, 0.0, 1.0)
    joint.mass_xx, joint.mass_xy, joint.mass_yy = kept * joint.mass_xx, kept * joint.mass_xy, kept * joint.mass_yy
    joint.motor_mass, joint.limit_mass = kept * joint.motor_mass, kept * joint.limit_mass


@routine
def solve_velocity(pack: Pointer, used: Mask) -> None:
    """A lander in flight, whose motors press both legs against their limits, needs only the first iterations."""
    hull, right, left, warm = pack.link[HULL], pack.link[RIGHT_LEG], pack.link[LEFT_LEG], TICK > 0
    right_hip, left_hip = pack.joint[RIGHT_HIP], pack.joint[LEFT_HIP]
    on_hull = prepare_contacts(hull, warm)
    on_right, on_left = prepare_contacts(right, warm), prepare_contacts(left, warm)
    prepare_joints(pack)
    motor_masses = right_hip.motor_mass, left_hip.motor_mass  # The position solver needs them too.
    vh, vr, vl = velocity(hull.body), velocity(right.body), velocity(left.body)
    for n in range(1, VELOCITY_ITERATIONS + 1):
        vh, vl = solve_joint_velocity(left_hip, hull.body, left.body, vh, vl)
        vl = solve_contact_velocity(left, on_left, vl)
        vh, vr = solve_joint_velocity(right_hip, hull.body, right.body, vh, vr)
        vr = solve_contact_velocity(right, on_right, vr)
        vh = solve_contact_velocity(hull, on_hull, vh)
        if n == FLIGHT_ITERATIONS:
            rigid = (right_hip.limit_impulse > 0.0) & (left_hip.limit_impulse < 0.0)
            rigid &= hull.contacts + right.contacts + left.contacts == 0.0
            _skip_iterations(right_hip, rigid)
            _skip_iterations(left_hip, rigid)
            if not any_lane(used & ~rigid):
                break
    right_hip.motor_mass, left_hip.motor_mass = motor_masses
    set_velocity(hull.body, vh)
    set_velocity(right.body, vr)
    set_velocity(left.body, vl)
