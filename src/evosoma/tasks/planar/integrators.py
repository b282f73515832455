"""MuJoCo's two explicit integrators: Euler with implicit joint damping, and the classical Runge–Kutta method."""

import numpy as np

from evosoma.math import clip, where
from evosoma.simd import FLOAT, Mask, Pointer, inline
from evosoma.tasks.planar.articulated import assign, factorise, set_own_inertia, substitute
from evosoma.tasks.planar.solver import accelerate

STAGES = 4
STAGE_WEIGHTS = np.array([1 / 6, 1 / 3, 1 / 3, 1 / 6], FLOAT)
NEXT_STAGE = np.array([0.5, 0.5, 1.0, 1.0], FLOAT)  # time steps from the start; after the last stage comes the end


@inline
def _euler_step(robot: Pointer, live: Mask) -> None:
    """With damping B, the step's acceleration a′ solves (M + hB)·a′ = M·a, so a′ = a − (M + hB)⁻¹·hB·a."""
    for i in range(1, robot.links):
        link = robot.link[i]
        set_own_inertia(link)
        assign(link.load, 0.0, 0.0, 0.0)
        link.diagonal = link.armature + robot.timestep * link.damping
        link.joint_load = robot.timestep * link.damping * robot.motion[i].joint
    factorise(robot)
    substitute(robot, robot.spare_motion)
    for i in range(1, robot.links):
        link = robot.link[i]
        velocity = link.velocity + robot.timestep * (robot.motion[i].joint - robot.spare_motion[i].joint)
        link.velocity = where(live, velocity, 0.0)
        link.moved += robot.timestep * link.velocity
        link.position = link.origin + link.moved


@inline
def _runge_kutta_stage(robot: Pointer, stage: int, live: Mask) -> None:
    weight, time = STAGE_WEIGHTS[stage], NEXT_STAGE[stage] * robot.timestep
    for i in range(1, robot.links):
        link = robot.link[i]
        velocity, acceleration = link.velocity, robot.motion[i].joint
        mean_velocity, mean_acceleration = weight * velocity, weight * acceleration
        if stage == 0:
            link.first_velocity = velocity
        else:
            mean_velocity += link.mean_velocity
            mean_acceleration += link.mean_acceleration
        if stage == STAGES - 1:
            moved = link.moved = link.moved + time * mean_velocity
            acceleration = mean_acceleration
        else:
            moved = link.moved + time * velocity
            link.mean_velocity, link.mean_acceleration = mean_velocity, mean_acceleration
        link.position = link.origin + moved
        link.velocity = where(live, link.first_velocity + time * acceleration, 0.0)


@inline
def advance(robot: Pointer, control: Pointer, steps: int, live: Mask) -> None:
    """Take time steps under one control. Lanes that are not live stand still.

    As in MuJoCo, the links' places and the constraints stay those of the last evaluation, which precedes the end.
    """
    for i in range(1, robot.links):
        link = robot.link[i]
        link.origin, link.moved, link.drive = link.position, 0.0, 0.0
    for m in range(robot.motors):
        motor = robot.motor[m]
        robot.link[motor.link].drive += motor.gear * clip(control[m], motor.low, motor.high)
    for evaluation in range(steps * STAGES if robot.runge_kutta else steps):
        accelerate(robot, live)
        if robot.runge_kutta:
            _runge_kutta_stage(robot, evaluation % STAGES, live)
        else:
            _euler_step(robot, live)
