"""The zoo as the Gymnasium environment evosoma/Zoo-v0."""

from typing import Any

import gymnasium

from evosoma.errors import InputError, suggestion
from evosoma.settings import MAX_SEED, validated
from evosoma.tasks.zoo.settings import Zoo
from evosoma.tasks.zoo.stage import Scene, Stage

_OPTIONS = ("arena", "trial")


class ZooEnv(gymnasium.Env):
    """Keyword arguments are the task's settings. The return of a life is its score in training.

    `reset(options={"arena": "prey", "trial": 0})` starts an arena trial with the looks and sounds of the last life, or
    of the life of a seed if one is given. A trial pays 1 for success.
    """

    def __init__(self, render_mode: None = None, **settings: Any) -> None:
        self.task = validated(Zoo, {"name": "zoo", **settings})
        self.observation_space, self.action_space = self.task.spaces()
        self._stage, self._in_arena = Stage(self.task), False
        self._life: int | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[dict, dict]:
        super().reset(seed=seed)
        options = options or {}
        for key in options.keys() - _OPTIONS:
            raise InputError(f'unknown option "{key}"; {suggestion(key, _OPTIONS)}')
        self._in_arena = options.get("arena") is not None
        if seed is not None:
            self._life = seed
        elif self._life is None or not self._in_arena:
            self._life = int(self.np_random.integers(MAX_SEED))
        self._stage.start(self._life, **options)
        return self._stage.observation(), {"points": self._stage.points}

    def step(self, action: Any) -> tuple[dict, float, bool, bool, dict]:
        stage = self._stage
        stage.step(action)
        reward = float(stage.passed) if self._in_arena else stage.points / self.task.moves
        survived = stage.passed and not self._in_arena
        return stage.observation(), reward, not stage.playing and not survived, survived, {"points": stage.points}

    def scene(self) -> Scene:
        """The map, the robot's pose and its field of view."""
        return self._stage.scene()
