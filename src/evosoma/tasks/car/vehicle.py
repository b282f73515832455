"""The car: a hull, four wheels on revolute joints, and tyres that slip past a limit. Its nose points along y."""

import numpy as np

from evosoma.math import clip, maximum, minimum, nearest, sqrt, where
from evosoma.simd import Lanes, Mask, Pointer, any_lane, inline, record, routine
from evosoma.tasks.physics import bodies, joints
from evosoma.tasks.physics.bodies import TICK, body_record, integrate_position, mass_of, set_velocity, velocity
from evosoma.tasks.physics.model import LANES, WIDTH
from evosoma.tasks.physics.plane import Vector, minus, plus, rotated, rotation, unrotated

# The hull is trapezoids on the car's axis, each (back, half width there, front, half width there) in metres.
HULL = (
    (2.2, 1.2, 2.6, 1.2),
    (0.4, 0.4, 2.4, 0.3),
    (-0.2, 1.0, 0.4, 0.5),
    (-0.8, 1.0, -0.2, 1.0),
    (-1.8, 0.4, -0.8, 1.0),
    (-2.4, 1.0, -1.8, 1.0),
)
WHEELS = 4
STEERED = 2  # The first two wheels steer, and the others drive.
AXLES = ((-1.1, 1.6), (1.1, 1.6), (-1.1, -1.64), (1.1, -1.64))  # m
WHEEL_RADIUS, WHEEL_HALF_WIDTH = 0.54, 0.28  # m
ROLLING_INERTIA = 1.6  # kg·m²
POWER = 40_000.0  # W to each driven wheel
STALL_ROLL = 5.0  # rad/s added to a wheel's, so that the torque at rest is finite
GAS_RISE = 0.1  # a step
BRAKING = 15.0  # rad/s lost in a step, for each unit of brake
LOCKING_BRAKE = 0.9
ROAD_GRIP, GRASS_GRIP = 400.0, 240.0  # N
TYRE_STIFFNESS = 82.0  # N for each m/s of slip
LEAST_FORCE = 1e-9  # N; below it a stopping car's speed would decay into denormals
STEERING_GAIN = 50.0  # 1/s
STEERING_SPEED = 3.0  # rad/s
STEERING_TORQUE = 64.8  # N·m
STEERING_LIMIT = 0.4  # rad


def _outline(back: float, back_half: float, front: float, front_half: float) -> list[tuple[float, float]]:
    return [(-back_half, back), (back_half, back), (front_half, front), (-front_half, front)]


HULL_MASS = mass_of(*(_outline(*part) for part in HULL), density=1.0)
WHEEL_MASS = mass_of(_outline(-WHEEL_RADIUS, WHEEL_HALF_WIDTH, WHEEL_RADIUS, WHEEL_HALF_WIDTH), density=0.1)
_CENTRE = HULL_MASS.centre

WHEEL = record(body=body_record(WIDTH), joint=joints.joint_record(WIDTH), roll=LANES, phase=LANES, grip=LANES)
"""`roll` is its speed about the axle, in rad/s, and `phase` its angle about the axle."""
VEHICLE = record(hull=body_record(WIDTH), wheels=(WHEEL, WHEELS), gas=LANES)


@inline
def _reset_body(body: Pointer, at: Vector, angle: float, mass: float, inertia: float) -> None:
    body.x, body.y, body.angle = at[0], at[1], angle
    body.vx = body.vy = body.spin = 0.0
    body.inverse_mass, body.inverse_inertia = 1 / mass, 1 / inertia


@inline
def reset_vehicle(car: Pointer, at: Vector, angle: float) -> None:
    """A new car at rest, in one lane. As in Gymnasium, the axles start unturned and the joints pull them in."""
    _reset_body(car.hull, plus(at, rotated(rotation(angle), _CENTRE)), angle, HULL_MASS.mass, HULL_MASS.inertia)
    car.gas = 0.0
    for i in range(WHEELS):
        wheel = car.wheels[i]
        _reset_body(wheel.body, plus(at, AXLES[i]), angle, WHEEL_MASS.mass, WHEEL_MASS.inertia)
        wheel.roll, wheel.phase, wheel.grip = 0.0, 0.0, GRASS_GRIP
        joint = wheel.joint
        joint.anchor_ax, joint.anchor_ay = minus(AXLES[i], _CENTRE)
        joint.lower, joint.upper, joint.max_torque = -STEERING_LIMIT, STEERING_LIMIT, STEERING_TORQUE
        joints.reset_joint(joint)


@inline
def origin(hull: Pointer) -> Vector:
    """The point that HULL and AXLES are measured from."""
    return minus((hull.x, hull.y), rotated(rotation(hull.angle), _CENTRE))


@routine
def apply_controls(car: Pointer, steer: Lanes, gas: Lanes, brake: Lanes) -> None:
    """Set the steering motors, apply gas and brake, and add the tyres' impulses to the wheels."""
    car.gas = minimum(clip(gas, 0.0, 1.0), car.gas + GAS_RISE)
    for i in range(WHEELS):
        wheel = car.wheels[i]
        body, steered = wheel.body, 1.0 if i < STEERED else 0.0
        error = -steer * steered - joints.joint_angle(wheel.joint, car.hull, body)
        wheel.joint.motor_speed = clip(STEERING_GAIN * error, -STEERING_SPEED, STEERING_SPEED)

        roll = wheel.roll + (1 - steered) * TICK * POWER / ROLLING_INERTIA * car.gas / (abs(wheel.roll) + STALL_ROLL)
        braking = BRAKING * maximum(brake, 0.0)
        roll = where(brake >= LOCKING_BRAKE, 0.0, roll - clip(braking, 0.0, abs(roll)) * where(roll < 0.0, -1.0, 1.0))
        phase = wheel.phase + TICK * roll
        wheel.phase = phase - 2 * np.pi * nearest(phase / (2 * np.pi))

        turn = rotation(body.angle)
        sideways, forwards = unrotated(turn, (body.vx, body.vy))
        across, along = -TYRE_STIFFNESS * sideways, TYRE_STIFFNESS * (WHEEL_RADIUS * roll - forwards)
        force = sqrt(across * across + along * along)
        held = where(force < LEAST_FORCE, 0.0, TICK * minimum(wheel.grip / force, 1.0))
        wheel.roll = roll - held * along * (WHEEL_RADIUS / ROLLING_INERTIA)
        impulse = rotated(turn, (held * across, held * along))
        body.vx += body.inverse_mass * impulse[0]
        body.vy += body.inverse_mass * impulse[1]


@routine
def step_bodies(car: Pointer, live: Mask) -> None:
    """One step of the rigid bodies. Box2D solves the joints from the last to the first."""
    hull, last = car.hull, car.wheels + (WHEELS - 1)
    speed = velocity(hull)
    for i in range(WHEELS):
        wheel = last[-i]
        speed, own = joints.prepare_joint(wheel.joint, hull, wheel.body, speed, velocity(wheel.body))
        set_velocity(wheel.body, own)
    for _ in range(bodies.VELOCITY_ITERATIONS):
        for i in range(WHEELS):
            wheel = last[-i]
            speed, own = joints.solve_joint_velocity(wheel.joint, hull, wheel.body, speed, velocity(wheel.body))
            set_velocity(wheel.body, own)
    set_velocity(hull, speed)
    integrate_position(hull, TICK)
    for i in range(WHEELS):
        integrate_position(car.wheels[i].body, TICK)
    active = live
    for _ in range(bodies.POSITION_ITERATIONS):
        wrong = active & False
        for i in range(WHEELS):
            wrong |= joints.solve_joint_position(last[-i].joint, hull, last[-i].body, active)
        active &= wrong
        if not any_lane(active):
            break
