"""A Gymnasium environment as a batch of one slot. It is played in a worker process, inside a `with` block."""

import contextlib
import math
import random
import threading
from collections.abc import Callable
from time import monotonic
from typing import Any, Self

import gymnasium
import numpy as np

from evosoma.common.flat import Actions, Flat
from evosoma.common.usercode import explain
from evosoma.common.watchdog import Watchdog
from evosoma.errors import EvosomaError
from evosoma.loop.task_batch import PythonBatch

# A Dask worker may have several threads, which would share the global generators and the watchdog.
_PLAYING = threading.Lock()


class GymnasiumBatch(PythonBatch):
    """`task` is a GymnasiumTask, and `make` gives a new environment of it."""

    env: Any = None
    observation: Any
    """The last one, as the environment gave it."""

    def __init__(self, task: Any, make: Callable[[], gymnasium.Env]) -> None:
        observations, actions = task.spaces()
        self._observed, acted = Flat(observations), Actions(actions)
        super().__init__(acted.size)
        self._task, self._make, self._watchdog = task, make, Watchdog(task.timeout)
        self.chosen_action = acted.reader(self.action)
        self._seed, self._steps = 0, 0

    def observe_into(self, buffer: np.ndarray) -> None:
        self._observe = self._observed.writer(buffer)

    def __enter__(self) -> Self:
        self._guards = contextlib.ExitStack()
        for guard in (_PLAYING, self._watchdog):
            self._guards.enter_context(guard)
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        with self._guards:
            if error is None:
                return self._release()
            self.env = None
            if isinstance(error, Exception | SystemExit):
                cause = str(error) if isinstance(error, EvosomaError) else f"it raised {explain(error)}"
                raise EvosomaError(f'"{self._task.name}" failed in the episode of seed {self._seed}: {cause}') from None
        return None

    def _release(self) -> None:
        if self.env is not None and not self._task.keeps_environment:
            env, self.env = self.env, None
            env.close()

    def _begin(self, seed: int) -> None:
        self._release()
        self._seed, self._steps = self._task.reset_seed(seed), 0
        if self.env is None:
            self._seed_global_generators()
            self.env = self._make()
        self._seed_global_generators()
        self.observation, _ = self.env.reset(seed=self._seed)

    def _seed_global_generators(self) -> None:
        if not self._task.family:  # Gymnasium's own environments use neither.
            np.random.seed(self._seed % 2**32)
            random.seed(self._seed)

    def reset(self, seed: int) -> None:
        self._begin(seed)
        self._observe(self.observation)

    def step(self) -> tuple[float, bool]:
        self.observation, reward, terminated, truncated, _ = self.env.step(self.chosen_action())
        self._steps += 1
        if type(reward) is not float:
            reward = self._number(reward)
        if not math.isfinite(reward):
            raise EvosomaError(f"it gave a NaN or infinite reward at step {self._steps}; fix the environment")
        if monotonic() > self._watchdog.due:
            self._watchdog.feed()
        if terminated or truncated:
            return reward, True
        self._observe(self.observation)
        return reward, False

    def _number(self, reward: Any) -> float:
        try:
            return float(reward if isinstance(reward, int | float) else np.asarray(reward).item())
        except (ValueError, TypeError):
            raise EvosomaError(
                f"its reward {reward!r:.60} is not one number; add a wrapper that makes it one, such as a weighted sum"
            ) from None

    def explain_nan(self, observation: np.ndarray) -> None:
        if np.isnan(observation).any():
            raise EvosomaError(f"it gave a NaN observation after {self._steps} steps; fix the environment")

    def constant_episode(self, most: int) -> int | None:
        """The length of an episode in which the action never changes, or None if it is longer than `most`."""
        self._begin(0)
        self.env.action_space.seed(0)
        action = self.env.action_space.sample()
        for step in range(1, most + 1):
            if any(self.env.step(action)[2:4]):
                return step
            if monotonic() > self._watchdog.due:
                self._watchdog.feed()
        return None
