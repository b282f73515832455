"""Any lane task as a Gymnasium environment, single or vector."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from evosoma.errors import InputError
from evosoma.settings import look_up, validated
from evosoma.simd import FLOAT, allocate, call, kernel, view
from evosoma.tasks import TASKS, TWINS
from evosoma.tasks.compiled import ACTION, DONE, LIVE, REWARD, CompiledTask


@kernel
def _advance(
    packs: np.ndarray,
    starts: np.ndarray,
    ages: np.ndarray,
    actions: np.ndarray,
    observations: np.ndarray,
    rewards: np.ndarray,
    ended: np.ndarray,
    acting: bool,
) -> None:
    """Reset each environment of age -1 and, if `acting`, step the others. `ended` is terminated, then truncated."""
    for p in range(len(packs)):
        pack = view(packs)[p]
        rows, width, first = view(pack.exchange, FLOAT), pack.width, p * pack.width
        count = min(width, len(ages) - first)
        for lane in range(count):
            if ages[first + lane] < 0:
                call(pack.reset, pack.state, lane, view(starts[first + lane]))
        if acting or pack.settles:  # A new episode settles beside the others' step.
            for lane in range(count):
                new = ages[first + lane] < 0
                rows[LIVE * width + lane] = pack.settles or not new
                for i in range(pack.actions):
                    rows[(ACTION + i) * width + lane] = 0.0 if new else actions[first + lane, i]
            call(pack.step, pack.state, pack.exchange)
        for lane in range(count):
            env = first + lane
            new = ages[env] < 0
            if new and acting and not pack.settles:  # Lanes that are not live hold anything after a step.
                call(pack.reset, pack.state, lane, view(starts[env]))
            ages[env] += 1
            rewards[env] = 0.0 if new else rows[REWARD * width + lane]
            ended[0, env] = not new and rows[DONE * width + lane] > 0
            ended[1, env] = ages[env] >= pack.steps
            call(pack.observe, pack.state, lane, view(observations[env]))


class _Lanes:
    """`count` episodes of a task, each with its own age."""

    def __init__(self, task: str, count: int, settings: dict[str, Any]) -> None:
        self.task = validated(look_up("task", TASKS | TWINS, task), {"name": task, **settings})
        self.compiled = compiled = CompiledTask(self.task)
        self.packs, self._memory = compiled.packs(-(-count // compiled.kernels.width), training=False)
        self.starts = allocate(compiled.kernels.start, count)
        self.ages = np.full(count, -1)
        self.actions = np.zeros((count, compiled.actions), np.float32)
        self.rewards, self.ended = np.zeros(count), np.zeros((2, count), bool)
        self._start_bytes = self.starts.view(np.uint8).reshape(count, -1)
        self._shape = (count, *(compiled.observation_space.shape or ()))

    def restart(self, index: int, rng: np.random.Generator) -> None:
        self._start_bytes[index], self.ages[index] = 0, -1
        self.task.draw_start(rng, self.starts[index : index + 1])

    def advance(self, actions: Any = None) -> np.ndarray:
        if actions is not None:
            if np.size(actions) != self.actions.size:
                raise InputError(f"expected {self.actions.size} action values, not shape {np.shape(actions)}")
            self.actions.flat[:] = actions
        observations = np.empty(self._shape, self.compiled.observation_space.dtype)
        flat = observations.reshape(len(observations), -1)
        _advance(
            self.packs, self._start_bytes, self.ages, self.actions, flat, self.rewards, self.ended, actions is not None
        )
        return observations


class LaneEnv(gymnasium.Env):
    """One episode at a time. Keyword arguments are the task's settings."""

    def __init__(self, task: str, render_mode: None = None, **settings: Any) -> None:
        self._lanes = _Lanes(task, 1, settings)
        self.observation_space, self.action_space = self._lanes.task.spaces()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self._lanes.restart(0, self.np_random)
        return self._lanes.advance()[0], {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict]:
        lanes = self._lanes
        observation = lanes.advance(action)[0]
        return observation, lanes.rewards.item(), lanes.ended.item(0), lanes.ended.item(1), {}


class LaneVectorEnv(VectorEnv):
    """Environment i equals a LaneEnv seeded with `seed + i`. One that has ended is reset by the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, task: str, num_envs: int = 1, render_mode: None = None, **settings: Any) -> None:
        self._lanes, self.num_envs = _Lanes(task, num_envs, settings), num_envs
        self.single_observation_space, self.single_action_space = self._lanes.task.spaces()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._generators: list[np.random.Generator] = []

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        if options:
            raise InputError(f"reset takes no options here, and was given {', '.join(options)}")
        if seed is not None or not self._generators:
            seeds = seed if np.ndim(seed) else [seed if seed is None else seed + i for i in range(self.num_envs)]
            if len(seeds) != self.num_envs:
                raise InputError(f"give one seed or {self.num_envs}, not {len(seeds)}")
            self._generators = [seeding.np_random(each)[0] for each in seeds]
        for index, rng in enumerate(self._generators):
            self._lanes.restart(index, rng)
        return self._lanes.advance(), {}

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict]:
        if not self._generators:
            raise gymnasium.error.ResetNeeded("call reset before step")
        lanes = self._lanes
        for index in np.flatnonzero(lanes.ended.any(axis=0)):
            lanes.restart(int(index), self._generators[index])
        observations = lanes.advance(actions)
        terminated, truncated = lanes.ended.copy()
        return observations, lanes.rewards.copy(), terminated, truncated, {}
