import numpy as np
import pytest

from evosoma.simd import allocate, any_lane, kernel, splat, view
from evosoma.tasks.physics.bodies import TICK, body_record, integrate_position, mass_of, set_velocity, velocity
from evosoma.tasks.physics.joints import joint_record, prepare_joint, solve_joint_position, solve_joint_velocity

Box2D = pytest.importorskip("Box2D", reason="Box2D is the reference")

PLATE = [(0.0, 0.0), (1.0, 0.1), (0.8, 0.6), (-0.2, 0.4)]
ROD = [(-0.1, -0.5), (0.1, -0.5), (0.1, 0.5), (-0.1, 0.5)]


@kernel
def advance(bodies, joints):
    a, b, joint = view(bodies), view(bodies) + 1, view(joints)
    va, vb = prepare_joint(joint, a, b, velocity(a), velocity(b))
    for _ in range(8):
        va, vb = solve_joint_velocity(joint, a, b, va, vb)
    set_velocity(a, va)
    set_velocity(b, vb)
    integrate_position(a, TICK)
    integrate_position(b, TICK)
    moving = splat(True, 4)
    for _ in range(3):
        if any_lane(moving):
            moving &= solve_joint_position(joint, a, b, moving)


@pytest.mark.parametrize("speed", [-3.0, 3.0])
def test_motor_drives_a_joint_into_its_limit_and_back_as_in_box2d(speed):
    world = Box2D.b2World(gravity=(0, 0))
    real = [world.CreateDynamicBody() for _ in range(2)]
    bodies, joints = allocate(body_record(4), 2), allocate(joint_record(4))
    for body, twin, corners, end in zip(real, bodies, (PLATE, ROD), "ab"):
        body.CreatePolygonFixture(vertices=corners, density=2.0)
        mass = mass_of(corners, density=2.0)
        twin["inverse_mass"]["lane"], twin["inverse_inertia"]["lane"] = 1 / mass.mass, 1 / mass.inertia
        twin["x"]["lane"], twin["y"]["lane"] = mass.centre
        joints[f"anchor_{end}x"]["lane"], joints[f"anchor_{end}y"]["lane"] = np.subtract((0, 0.4), mass.centre)
    joint = world.CreateRevoluteJoint(
        bodyA=real[0], bodyB=real[1], anchor=(0, 0.4), enableMotor=True, enableLimit=True, maxMotorTorque=2.0
    )
    joint.limits = -0.4, 0.5
    joints["lower"]["lane"], joints["upper"]["lane"], joints["max_torque"]["lane"] = -0.4, 0.5, 2.0
    sides = set()
    for step in range(40):
        joints["motor_speed"]["lane"] = joint.motorSpeed = speed if step < 20 else -speed
        world.Step(TICK, 8, 3)
        advance(bodies, joints)
        sides.add(joints["side"]["lane"][0, 0])
        for body, twin in zip(real, bodies):
            ours = [twin[name]["lane"][0] for name in ("x", "y", "angle", "vx", "vy", "spin")]
            theirs = [*body.worldCenter, body.angle, *body.linearVelocity, body.angularVelocity]
            np.testing.assert_allclose(ours, theirs, atol=1e-4)
    assert {0, -np.sign(speed)} <= sides
