"""Any compiled task as a Gymnasium environment, single or vector."""

import functools
import math
import sys
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from evosoma.common.settings import look_up, validated
from evosoma.errors import InputError
from evosoma.tasks import TASKS, TWINS
from evosoma.tasks.stepper import Stepper

ENDLESS = 2**62  # steps


def _task(name: str, settings: dict[str, Any]) -> Any:
    kind = look_up("task", TASKS | TWINS, name)
    return validated(kind, kind.table_of(name, settings) if name in TWINS else {"name": name, **settings})


def make(task: str, render_mode: None = None, **settings: Any) -> gymnasium.Env:
    """The entry point of the registered ids. The episode's limit is `max_episode_steps` or else the task's `steps`.

    `gymnasium.make` does not pass its `max_episode_steps` on, and a limit in the registry would cut a longer `steps`,
    so this reads the argument from the caller's frame.
    """
    env = LaneEnv(task, **settings)
    if sys._getframe(1).f_locals.get("max_episode_steps") is not None:
        return env
    return gymnasium.wrappers.TimeLimit(env, env.task.longest())


class LaneEnv(gymnasium.Env):
    """One episode at a time, with no time limit. Keyword arguments are the task's settings."""

    def __init__(self, task: str, render_mode: None = None, **settings: Any) -> None:
        self.task = _task(task, settings)
        self._stepper, self._unit = Stepper(self.task, 1, ENDLESS), self.task.reward_unit()
        self.observation_space, self.action_space = self.task.spaces()

    @functools.cached_property
    def _ports(self) -> tuple[Callable[[Any], None], Callable[[], Any]]:
        stepper = self._stepper
        return stepper.acted.writer(stepper.actions[0]), stepper.observed.reader(stepper.observations[0])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_ports"}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict]:
        super().reset(seed=seed)
        self._restart(seed, options or {})
        self._stepper.reset()
        return self._ports[1](), {}

    def _restart(self, seed: int | None, options: dict[str, Any]) -> None:
        self._stepper.restart(0, self.np_random)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict]:
        stepper, (act, observe) = self._stepper, self._ports
        if not stepper.groups:
            raise gymnasium.error.ResetNeeded("call reset before step")
        act(action)
        stepper.step()
        if math.isnan(reward := stepper.rewards.item()):
            stepper.check()
        return observe(), reward / self._unit, stepper.ended.item(0), stepper.ended.item(1), {}


class LaneVectorEnv(VectorEnv):
    """Environment i equals a single one seeded with `seed + i`. One that has ended is reset by the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        task: str,
        num_envs: int = 1,
        render_mode: None = None,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        self.task, self.num_envs = _task(task, settings), num_envs
        limit = ENDLESS if max_episode_steps == -1 else max_episode_steps or self.task.longest()
        self._stepper = Stepper(self.task, num_envs, limit)
        self.single_observation_space, self.single_action_space = self.task.spaces()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._generators: dict[int, np.random.Generator] = {}

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict]:
        stepper, mask = self._stepper, np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool or not (mask.any() if stepper.groups else mask.all()):
            raise InputError(f"reset_mask should be {self.num_envs} booleans with a true one, and at first all true")
        seeds: Any = seed if np.ndim(seed) else [seed if seed is None else int(seed) + i for i in range(self.num_envs)]
        if len(seeds) != self.num_envs:
            raise InputError(f"give one seed or {self.num_envs}, not {len(seeds)}")
        for env in np.flatnonzero(mask).tolist():
            if seeds[env] is not None or env not in self._generators:
                self._generators[env] = seeding.np_random(None if seeds[env] is None else int(seeds[env]))[0]
            stepper.restart(env, self._generators[env])
        stepper.reset()
        return stepper.observed.read(stepper.observations), {}

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict]:
        stepper = self._stepper
        if not stepper.groups:
            raise gymnasium.error.ResetNeeded("call reset before step")
        stepper.acted.write(actions, stepper.actions)
        for env in np.flatnonzero(stepper.ended.any(axis=0)).tolist():
            stepper.restart(env, self._generators[env])
        stepper.step()
        if np.isnan(stepper.rewards).any():
            stepper.check()
        terminated, truncated = stepper.ended.copy()
        rewards = stepper.rewards / self.task.reward_unit()
        return stepper.observed.read(stepper.observations), rewards, terminated, truncated, {}
