"""The two inverted pendulums on a cart."""

import functools
from typing import ClassVar

import numpy as np

from evosoma.math import clip, cos, sin, where
from evosoma.simd import FLOAT, INT, Lanes, Mask, Pointer, in_lane, inline, record
from evosoma.tasks.planar import task
from evosoma.tasks.planar.geometry import Geometry, Unsupported
from evosoma.tasks.planar.integrators import advance
from evosoma.tasks.planar.kinematics import point_of
from evosoma.tasks.planar.pairs import contacts
from evosoma.tasks.planar.records import LANES, POINT, WIDTH
from evosoma.tasks.planar.solver import limit_weight
from evosoma.tasks.planar.task import PlanarTwin, qpos
from evosoma.tasks.task import Kernels

POLE = 1  # the joint whose angle ends an episode of the single pendulum
MOST_TILT = 0.2  # rad

CART, LOWER_POLE, UPPER_POLE = 1, 2, 3  # links of the double pendulum
LEAST_HEIGHT, BEST_HEIGHT = 1.0, 2.0  # m, of its tip
OFFSET_COST = 0.01  # a square metre that the tip is off centre; a square metre of height costs 1
LOWER_SPIN_COST, UPPER_SPIN_COST = 1e-3, 5e-3  # for 1 (rad/s)²
MOST_FORCE = 10.0  # N that are observed


class InvertedPendulum(PlanarTwin):
    """Balance a pole on a cart: a twin of Gymnasium's InvertedPendulum-v5."""

    least_joints: ClassVar[int] = 2

    def prepare(self, state: np.ndarray, training: bool) -> None:
        super().prepare(state, training)
        state["healthy_reward"] = state["terminates"] = 1
        state["healthy"]["position"][0, POLE] = -MOST_TILT, MOST_TILT


@functools.cache
def _records(robot: np.dtype) -> tuple[np.dtype, np.dtype]:
    """`stop_force` is that of the limits at the ends of the rail."""
    state, start = task.records(robot)
    return record(common=state, tip_link=INT, tip=POINT, stop_force=LANES), record(common=start, stop_force=FLOAT)


@inline
def reset(state: Pointer, lane: int, start: Pointer) -> None:
    task.reset(state.common, lane, start.common)
    in_lane(state, lane).stop_force = start.stop_force


@inline
def step(state: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    robot = state.common.robot
    advance(robot, action, state.common.frame_skip, live)
    cart, lower, upper = robot.link[CART], robot.link[LOWER_POLE].velocity, robot.link[UPPER_POLE].velocity
    state.stop_force = cart.sign * limit_weight(cart.limit) * (cart.limit.target - robot.motion[CART].joint)
    x, height = point_of(robot.link[state.tip_link], state.tip)
    cost = OFFSET_COST * x * x + (height - BEST_HEIGHT) ** 2
    cost += LOWER_SPIN_COST * lower * lower + UPPER_SPIN_COST * upper * upper
    fallen = height <= LEAST_HEIGHT
    return where(fallen, 0.0, state.common.healthy_reward) - cost, fallen


@inline
def observe(state: Pointer, lane: int, observation: Pointer) -> None:
    robot, fastest = state.common.robot, state.common.fastest
    poles = robot.links - LOWER_POLE
    observation[0] = qpos(robot.link[CART], in_lane(robot.link[CART], lane).position)
    for pole in range(poles):
        link = robot.link[LOWER_POLE + pole]
        angle = qpos(link, in_lane(link, lane).position)
        observation[1 + pole], observation[1 + poles + pole] = sin(angle), cos(angle)
    velocities = observation + (1 + 2 * poles)
    for joint in range(1 + poles):
        link = robot.link[CART + joint]
        velocities[joint] = clip(link.sign * in_lane(link, lane).velocity, -fastest, fastest)
    velocities[1 + poles] = clip(in_lane(state, lane).stop_force, -MOST_FORCE, MOST_FORCE)


class InvertedDoublePendulum(PlanarTwin):
    """Balance two poles, one on the other: a twin of Gymnasium's InvertedDoublePendulum-v5."""

    understood: ClassVar[tuple[str, ...]] = (*PlanarTwin.understood, "healthy_reward")
    least_joints: ClassVar[int] = 3
    fastest: ClassVar[float] = 10.0
    normal_velocities: ClassVar[bool] = True

    @classmethod
    def check_model(cls, geometry: Geometry) -> None:
        super().check_model(geometry)
        if not geometry.model.nsite or not geometry.upright(np.array([0, 1, 0])):
            raise Unsupported("the model needs a site at its tip, and must move in the xz plane")
        if any(contacts(geometry)):
            raise Unsupported("the model has contacts, whose force on the cart it does not observe")

    def kernels(self) -> Kernels:
        return Kernels(WIDTH, *_records(self.original.robot.dtype), reset, step, observe)

    def start_at(self, positions: np.ndarray, velocities: np.ndarray, start: np.ndarray) -> None:
        import mujoco

        super().start_at(positions, velocities, start["common"])
        model = self.original.geometry.model
        (low, high), margin = model.jnt_range[0], model.jnt_margin[0]
        if not low + margin <= positions[0] <= high - margin:  # The first observation precedes any step of the twin.
            data = mujoco.MjData(model)
            data.qpos, data.qvel = positions, velocities
            mujoco.mj_forward(model, data)
            start["stop_force"] = data.qfrc_constraint[0]

    def prepare(self, state: np.ndarray, training: bool) -> None:
        super().prepare(state["common"], training)
        geometry = self.original.geometry
        state["common"]["healthy_reward"] = self.original.arguments["healthy_reward"]
        state["tip_link"], state["tip"] = geometry.fixed_to(geometry.model.site_bodyid[0], geometry.pose.site_xpos[0])
