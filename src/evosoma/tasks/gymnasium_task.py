"""Any Gymnasium environment as a task."""

import contextlib
import dataclasses
import functools
import sys
import warnings
from typing import Any, ClassVar

import gymnasium
from gymnasium.envs.registration import EnvSpec, load_env_creator
from pydantic import Field

from evosoma import plugins
from evosoma.errors import EvosomaError, InputError, suggestion
from evosoma.tasks import TASKS
from evosoma.tasks.task import Task
from evosoma.usercode import explain

STEP_CAP = 1000  # for an environment that has no time limit of its own


class GymnasiumTask(Task):
    """Any Gymnasium environment, by its id."""

    player: ClassVar[str] = "gymnasium"
    arguments: dict[str, Any] = Field({}, description="Keyword arguments for the environment's constructor.")
    steps: int | None = Field(
        None,
        ge=1,
        le=10_000_000,
        description=f"The longest episode; by default the environment's limit, or {STEP_CAP}.",
    )
    timeout: float = Field(60.0, gt=0, le=1e6, description="Seconds without a step that count as a hang.")
    reuse: bool = Field(
        False, description="Keep one environment for many episodes. Box2D ones then remember earlier episodes."
    )

    @functools.cached_property
    def registered(self) -> EnvSpec:
        """Its entry in Gymnasium's registry with the class loaded: a worker needs no registry of its own."""
        module, _, identifier = self.name.rpartition(":")
        if module and module not in sys.modules and module not in plugins.imported:
            raise InputError(
                f'the task "{self.name}" needs the module {module}; if you trust it, add --import {module}'
            )
        versions = {spec.id.removesuffix(f"-v{spec.version}"): spec for spec in gymnasium.registry.values()}
        if (spec := gymnasium.registry.get(identifier) or versions.get(identifier)) is None:
            raise InputError(
                f'unknown task "{self.name}"; {suggestion(identifier, [*TASKS, *gymnasium.registry], TASKS)}'
            )
        try:
            with warnings.catch_warnings(action="ignore"):
                creator: Any = (
                    load_env_creator(spec.entry_point) if isinstance(spec.entry_point, str) else spec.entry_point
                )
        except (ImportError, gymnasium.error.DependencyNotInstalled) as error:
            raise InputError(f'"{self.name}" needs a package that is not installed: {error}') from None
        return dataclasses.replace(spec, entry_point=creator)

    @functools.cached_property
    def spec(self) -> EnvSpec:
        spec = self.registered
        return dataclasses.replace(
            spec,
            kwargs={**spec.kwargs, **self.arguments},
            max_episode_steps=self.steps or spec.max_episode_steps or STEP_CAP,
            disable_env_checker=True,
            order_enforce=False,
        )

    def make(self, **arguments: Any) -> gymnasium.Env:
        spec = self.spec
        try:
            return gymnasium.make(spec, **arguments)
        except Exception as error:
            missing = isinstance(error, ImportError | gymnasium.error.DependencyNotInstalled)
            kind = InputError if missing or self.arguments else EvosomaError
            hint = "; check task.arguments" if self.arguments else ""
            raise kind(f'"{self.name}" cannot be made: {explain(error)}{hint}') from error

    @functools.cached_property
    def _spaces(self) -> tuple[gymnasium.Space, gymnasium.Space]:
        with contextlib.closing(self.make()) as env:
            return env.observation_space, env.action_space

    def spaces(self) -> tuple[gymnasium.Space, gymnasium.Space]:
        return self._spaces

    def solved(self) -> float | None:
        return self.spec.reward_threshold
