"""The four robots that are paid for moving forward."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from evosoma.tasks.planar.task import PlanarTwin

HEIGHT, PITCH = 1, 2  # joints


class Runner(PlanarTwin):
    preset: ClassVar[str] = "mujoco"
    understood: ClassVar[tuple[str, ...]] = (
        *PlanarTwin.understood,
        *("forward_reward_weight", "ctrl_cost_weight", "exclude_current_positions_from_observation"),
    )
    hidden: ClassVar[int] = 1

    training_healthy_share: float = Field(
        1.0, ge=0, le=1, description="The share of any `healthy_reward` that training pays. Scores count all of it."
    )

    def prepare(self, state: np.ndarray, training: bool) -> None:
        super().prepare(state, training)
        arguments = self.original.arguments
        seconds = arguments["frame_skip"] * self.original.geometry.model.opt.timestep
        state["travel_reward"] = arguments["forward_reward_weight"] / seconds
        state["control_cost"] = arguments["ctrl_cost_weight"]


class HalfCheetah(Runner):
    """Run on two legs with springy joints: a twin of Gymnasium's HalfCheetah-v5."""

    normal_velocities: ClassVar[bool] = True


class Swimmer(Runner):
    """Swim through a viscous fluid: a twin of Gymnasium's Swimmer-v5."""

    least_joints: ClassVar[int] = 2
    hidden: ClassVar[int] = 2


class Walker2d(Runner):
    """Run upright on two legs: a twin of Gymnasium's Walker2d-v5."""

    understood: ClassVar[tuple[str, ...]] = (
        *Runner.understood,
        *("healthy_reward", "terminate_when_unhealthy", "healthy_z_range", "healthy_angle_range"),
    )
    least_joints: ClassVar[int] = 3
    fastest: ClassVar[float] = 10.0

    def prepare(self, state: np.ndarray, training: bool) -> None:
        super().prepare(state, training)
        arguments, positions = self.original.arguments, state["healthy"]["position"][0]
        state["healthy_reward"] = arguments["healthy_reward"] * (self.training_healthy_share if training else 1)
        state["terminates"] = bool(arguments["terminate_when_unhealthy"])
        positions[HEIGHT], positions[PITCH] = arguments["healthy_z_range"], arguments["healthy_angle_range"]


class Hopper(Walker2d):
    """Hop on one leg: a twin of Gymnasium's Hopper-v5."""

    understood: ClassVar[tuple[str, ...]] = (*Walker2d.understood, "healthy_state_range")

    def prepare(self, state: np.ndarray, training: bool) -> None:
        super().prepare(state, training)
        low, high = state["healthy"]["velocity"] = self.original.arguments["healthy_state_range"]
        positions = state["healthy"]["position"][0, PITCH:]
        positions[:] = positions.clip(low, high)
