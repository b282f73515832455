"""A walker that Gymnasium cannot judge is still filmed there, with any weak leg imitated."""

from typing import Any

import gymnasium
import numpy as np

from evosoma.runs.agent import Agent
from evosoma.tasks.gymnasium_task import GymnasiumTask
from evosoma.tasks.walker import Walker
from evosoma.videos.film import Film


class WeakLeg(gymnasium.Wrapper):
    """An action sets a motor's torque, so a leg is weak when its actions are scaled."""

    def __init__(self, env: gymnasium.Env, strength: list[float], after: int) -> None:
        super().__init__(env)
        self._strength, self._after, self._age = np.repeat(strength, 2).astype(np.float32), after, 0

    def step(self, action: Any) -> Any:
        self._age += 1
        return self.env.step(self._strength * action if self._age > self._after else action)


def film(agent: Agent, task: Walker, seed: int, limit: int | None) -> Film:
    strength = task.draw_starts(np.array([seed]))["strength"][0].tolist()
    wrapper = {"name": f"{__name__}:WeakLeg", "strength": strength, "after": task.weak_after}
    # It runs in the caller's process, which a timeout would end.
    real = GymnasiumTask(name=task.original, steps=task.steps, wrappers=[wrapper], long_seeds=True, timeout=1e6)
    return Film(agent, real, seed, limit)
