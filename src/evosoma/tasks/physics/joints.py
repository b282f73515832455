"""A revolute joint between bodies a and b, with a motor and limits on its angle.

The pin and an active limit are one 3×3 system. Eliminating the pin leaves one equation for the limit, whose
accumulated impulse is clamped to the side that pushes. A free joint clamps it to zero, so no lane needs a branch.
"""

import numpy as np

from evosoma.math import clip, where
from evosoma.simd import Lanes, Mask, Pointer, inline, lanes, record
from evosoma.tasks.physics.bodies import ANGULAR_SLOP, LINEAR_SLOP, TICK, Velocity, displace, with_impulse
from evosoma.tasks.physics.plane import Vector, cross, rotated, rotation

Velocities = tuple[Velocity, Velocity]
MAX_ANGULAR_CORRECTION = np.radians(8.0)  # in one position iteration

# The anchors are in each body's frame, from its centre of mass. The joint's angle is b's, less a's, less `reference`.
_GEOMETRY = ("anchor_ax", "anchor_ay", "anchor_bx", "anchor_by", "reference", "lower", "upper")
_CONTROL = ("motor_speed", "max_torque")
# `side` is 1 at the lower limit, -1 at the upper and 0 between.
_WARM_START = ("impulse_x", "impulse_y", "limit_impulse", "motor_impulse", "side")
_ARMS = ("ax", "ay", "bx", "by")
_MASSES = ("mass_xx", "mass_xy", "mass_yy", "lever_x", "lever_y", "limit_mass", "motor_mass")
_BOUNDS = ("least", "most", "motor_most")


def joint_record(width: int) -> np.dtype:
    """A task sets the anchors, `reference`, `lower`, `upper`, `motor_speed` and `max_torque`."""
    return record(**dict.fromkeys(_GEOMETRY + _CONTROL + _WARM_START + _ARMS + _MASSES + _BOUNDS, lanes(width)))


@inline
def reset_joint(joint: Pointer) -> None:
    """Drop what one step hands to the next, for a new episode."""
    joint.impulse_x = joint.impulse_y = joint.limit_impulse = joint.motor_impulse = joint.side = 0.0


@inline
def joint_angle(joint: Pointer, a: Pointer, b: Pointer) -> Lanes:
    return b.angle - a.angle - joint.reference


@inline
def _arms(joint: Pointer, a: Pointer, b: Pointer) -> tuple[Vector, Vector]:
    ra = rotated(rotation(a.angle), (joint.anchor_ax, joint.anchor_ay))
    return ra, rotated(rotation(b.angle), (joint.anchor_bx, joint.anchor_by))


@inline
def _pin_mass(a: Pointer, b: Pointer, ra: Vector, rb: Vector) -> tuple[Lanes, Lanes, Lanes]:
    """The xx, xy and yy entries of the matrix that turns a relative velocity at the pin into an impulse."""
    both, ia, ib = a.inverse_mass + b.inverse_mass, a.inverse_inertia, b.inverse_inertia
    xx = both + ia * ra[1] * ra[1] + ib * rb[1] * rb[1]
    yy = both + ia * ra[0] * ra[0] + ib * rb[0] * rb[0]
    xy = ia * ra[1] * ra[0] + ib * rb[1] * rb[0]
    scale = 1.0 / (xx * yy - xy * xy)
    return yy * scale, xy * scale, xx * scale


@inline
def _apply(joint: Pointer, a: Pointer, b: Pointer, v: Velocities, impulse: Vector, twist: Lanes) -> Velocities:
    x, y = impulse
    va = with_impulse(a, v[0], -x, -y, -(twist + joint.ax * y - joint.ay * x))
    return va, with_impulse(b, v[1], x, y, twist + joint.bx * y - joint.by * x)


@inline
def prepare_joint(joint: Pointer, a: Pointer, b: Pointer, va: Velocity, vb: Velocity) -> Velocities:
    """Set up the velocity iterations, and give the velocities after the last step's impulses."""
    ra, rb = _arms(joint, a, b)
    xx, xy, yy = _pin_mass(a, b, ra, rb)
    ia, ib = a.inverse_inertia, b.inverse_inertia
    coupling_x, coupling_y = -ia * ra[1] - ib * rb[1], ia * ra[0] + ib * rb[0]
    joint.ax, joint.ay, joint.bx, joint.by = ra[0], ra[1], rb[0], rb[1]
    joint.mass_xx, joint.mass_xy, joint.mass_yy = xx, xy, yy
    joint.lever_x, joint.lever_y = xx * coupling_x + xy * coupling_y, xy * coupling_x + yy * coupling_y
    joint.limit_mass = 1.0 / (ia + ib - joint.lever_x * coupling_x - joint.lever_y * coupling_y)
    joint.motor_mass, joint.motor_most = 1.0 / (ia + ib), TICK * joint.max_torque

    angle = joint_angle(joint, a, b)
    side = where(angle <= joint.lower, 1.0, where(angle >= joint.upper, -1.0, 0.0))
    joint.limit_impulse = where(side * joint.side > 0.0, joint.limit_impulse, 0.0)
    joint.side, joint.least, joint.most = side, where(side < 0.0, -np.inf, 0.0), where(side > 0.0, np.inf, 0.0)
    twist = joint.motor_impulse + joint.limit_impulse
    return _apply(joint, a, b, (va, vb), (joint.impulse_x, joint.impulse_y), twist)


@inline
def solve_joint_velocity(joint: Pointer, a: Pointer, b: Pointer, va: Velocity, vb: Velocity) -> Velocities:
    """One velocity iteration: the motor, then the pin with the limit.

    Both answer the same velocities, which shortens the chain of dependent instructions by a third. That is exact,
    because what the motor adds to the twist only shifts the range that the limit allows.
    """
    turning = vb.spin - va.spin
    wanted = joint.motor_impulse + joint.motor_mass * joint.motor_speed - joint.motor_mass * turning
    motor = clip(wanted, -joint.motor_most, joint.motor_most)
    driven, joint.motor_impulse = motor - joint.motor_impulse, motor

    slip_x = va.x - vb.x + vb.spin * joint.by - va.spin * joint.ay
    slip_y = va.y - vb.y - vb.spin * joint.bx + va.spin * joint.ax
    locking = -joint.limit_mass * (turning + joint.lever_x * slip_x + joint.lever_y * slip_y)
    unlimited = driven - joint.limit_impulse
    twist = clip(locking, unlimited + joint.least, unlimited + joint.most)
    joint.limit_impulse = twist - unlimited
    x = joint.mass_xx * slip_x + joint.mass_xy * slip_y - joint.lever_x * twist
    y = joint.mass_xy * slip_x + joint.mass_yy * slip_y - joint.lever_y * twist
    joint.impulse_x += x
    joint.impulse_y += y
    return _apply(joint, a, b, (va, vb), (x, y), twist)


@inline
def solve_joint_position(joint: Pointer, a: Pointer, b: Pointer, active: Mask) -> Mask:
    """One position iteration in the lanes of `active`. Gives the lanes where the error was beyond the slop."""
    excess = joint.side * (where(joint.side > 0.0, joint.lower, joint.upper) - joint_angle(joint, a, b))
    twist = where(active, joint.side * joint.motor_mass * clip(excess - ANGULAR_SLOP, 0.0, MAX_ANGULAR_CORRECTION), 0.0)
    a.angle -= a.inverse_inertia * twist
    b.angle += b.inverse_inertia * twist

    ra, rb = _arms(joint, a, b)
    xx, xy, yy = _pin_mass(a, b, ra, rb)
    gap_x, gap_y = a.x - b.x + (ra[0] - rb[0]), a.y - b.y + (ra[1] - rb[1])
    x, y = where(active, xx * gap_x + xy * gap_y, 0.0), where(active, xy * gap_x + yy * gap_y, 0.0)
    displace(a, -x, -y, -cross(ra, (x, y)))
    displace(b, x, y, cross(rb, (x, y)))
    return (gap_x * gap_x + gap_y * gap_y > LINEAR_SLOP**2) | (excess > ANGULAR_SLOP)
