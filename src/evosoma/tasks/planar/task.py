"""What the twins of Gymnasium's MuJoCo environments share: the model, the start, the reward and the observation."""

import functools
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Box

from evosoma.math import clip, where
from evosoma.simd import FLOAT, INT, Lanes, Mask, Pointer, in_lane, inline, record, splat
from evosoma.tasks.planar.geometry import Geometry, Unsupported
from evosoma.tasks.planar.integrators import advance
from evosoma.tasks.planar.original import Original, read_original
from evosoma.tasks.planar.records import POINT, WIDTH
from evosoma.tasks.planar.solver import forget
from evosoma.tasks.task import Kernels
from evosoma.tasks.twin import Twin

FORWARD = 1  # the link whose joint's travel is rewarded
RANGES = record(position=POINT, velocity=POINT)
"""The open intervals in which a joint is healthy."""


@functools.cache
def records(robot: np.dtype) -> tuple[np.dtype, np.dtype]:
    """The state record and the start record. Joints are numbered as in MuJoCo."""
    (joints,) = robot["link"].shape
    state = record(
        frame_skip=INT,
        hidden=INT,  # the first positions, which are not observed
        terminates=INT,
        fastest=FLOAT,  # the largest velocity that is observed
        travel_reward=FLOAT,  # a metre
        healthy_reward=FLOAT,
        control_cost=FLOAT,
        healthy=(RANGES, joints),
        robot=robot,
    )
    return state, record(qpos=(np.float64, joints), qvel=(np.float64, joints))


@inline
def qpos(link: Pointer, position: Lanes) -> Lanes:
    """A joint's position in MuJoCo's terms."""
    return link.reference + link.sign * position


@inline
def reset(state: Pointer, lane: int, start: Pointer) -> None:
    robot = state.robot
    for joint in range(robot.links - 1):
        link = robot.link[joint + 1]
        in_lane(link, lane).position = link.sign * (start.qpos[joint] - link.reference)
        in_lane(link, lane).velocity = link.sign * start.qvel[joint]
    forget(robot, lane)


@inline
def step(state: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    robot = state.robot
    advance(robot, action, state.frame_skip, live)
    reward, healthy = state.travel_reward * robot.link[FORWARD].sign * robot.link[FORWARD].moved, splat(True, WIDTH)
    for m in range(robot.motors):
        reward -= state.control_cost * action[m] * action[m]
    for joint in range(robot.links - 1):
        link, ranges = robot.link[joint + 1], state.healthy[joint]
        position, velocity = qpos(link, link.position), link.sign * link.velocity
        healthy &= (position > ranges.position[0]) & (position < ranges.position[1])
        healthy &= (velocity > ranges.velocity[0]) & (velocity < ranges.velocity[1])
    return reward + where(healthy, state.healthy_reward, 0.0), ~healthy & (state.terminates != 0)


@inline
def observe(state: Pointer, lane: int, observation: Pointer) -> None:
    robot, hidden, fastest = state.robot, state.hidden, state.fastest
    joints = robot.links - 1
    for joint in range(joints):
        link = robot.link[joint + 1]
        if joint >= hidden:
            observation[joint - hidden] = qpos(link, in_lane(link, lane).position)
        observation[joints - hidden + joint] = clip(link.sign * in_lane(link, lane).velocity, -fastest, fastest)


class PlanarTwin(Twin):
    """Its arguments have the meaning that Gymnasium's version 5 gives them."""

    judge_cost: ClassVar[float] = 100.0
    understood: ClassVar[tuple[str, ...]] = ("xml_file", "frame_skip", "reset_noise_scale")
    least_joints: ClassVar[int] = 1
    hidden: ClassVar[int] = 0
    """The first positions, which `exclude_current_positions_from_observation` leaves out."""
    fastest: ClassVar[float] = np.inf
    """Observed velocities are cut at this size."""
    normal_velocities: ClassVar[bool] = False
    """Whether the noise on the first velocities is normal, and not uniform."""

    @classmethod
    def check_model(cls, geometry: Geometry) -> None:
        """Raise `Unsupported` if this environment's reward or observation cannot be had from the model."""
        if geometry.model.njnt < cls.least_joints:
            raise Unsupported(f"the model has fewer than {cls.least_joints} joints")

    @classmethod
    def unsupported(cls, name: str, arguments: dict[str, Any]) -> str | None:
        try:
            cls.check_model(read_original(name, arguments, cls.understood).geometry)
        except Unsupported as reason:
            return str(reason)
        return None

    @functools.cached_property
    def original(self) -> Original:
        return read_original(self.name, self.keywords, self.understood)

    def spaces(self) -> tuple[Box, Box]:
        return Box(-np.inf, np.inf, (self.original.observations,), np.float32), self.original.action_space

    def kernels(self) -> Kernels:
        return Kernels(WIDTH, *records(self.original.robot.dtype), reset, step, observe)

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        reference, noise = self.original.geometry.model.qpos0, self.original.arguments["reset_noise_scale"]
        joints = len(reference)
        positions = reference + rng.uniform(-noise, noise, joints)
        velocities = (
            noise * rng.standard_normal(joints) if self.normal_velocities else rng.uniform(-noise, noise, joints)
        )
        self.start_at(positions, velocities, start)

    def start_at(self, positions: np.ndarray, velocities: np.ndarray, start: np.ndarray) -> None:
        """Fill a start record from MuJoCo's qpos and qvel."""
        start["qpos"][0, : len(positions)], start["qvel"][0, : len(velocities)] = positions, velocities

    def prepare(self, state: np.ndarray, training: bool) -> None:
        robot, arguments = self.original.robot, self.original.arguments
        state["robot"], state["frame_skip"], state["fastest"] = robot, arguments["frame_skip"], self.fastest
        state["hidden"] = self.hidden * bool(arguments.get("exclude_current_positions_from_observation"))
        state["healthy"]["position"] = state["healthy"]["velocity"] = -np.inf, np.inf
