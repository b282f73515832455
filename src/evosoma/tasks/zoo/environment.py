"""The zoo as the Gymnasium environment evosoma/Zoo-v0."""

from typing import Any

import numpy as np

from evosoma.common.settings import MAX_SEED
from evosoma.errors import InputError, suggestion
from evosoma.loop.episodes import MAIN
from evosoma.tasks.environments import LaneEnv
from evosoma.tasks.zoo.snapshot import Snapshot, snapshot
from evosoma.tasks.zoo.state import EMPTY, PLAYING

_OPTIONS = ("arena", "trial")


class ZooEnv(LaneEnv):
    """Keyword arguments are the task's settings. The return of a life is its score in training.

    `reset(options={"arena": "prey", "trial": 0})` starts an arena trial with the looks and sounds of the last life, or
    of the life of a seed if one is given. A trial pays 1 for success.
    """

    _life: int | None = None
    _lived = 0  # moves of that life

    @property
    def _world(self) -> np.void:
        return self._stepper.groups[0][0].state["worlds"][0, 0]

    def _restart(self, seed: int | None, options: dict[str, Any]) -> None:
        for key in options.keys() - _OPTIONS:
            raise InputError(f'unknown option "{key}"; {suggestion(key, _OPTIONS)}')
        arena, trial, tests = options.get("arena"), options.get("trial", 0), self.task.tests().names
        if arena not in (None, *tests):
            raise InputError(f"arena is {arena!r}, but should be {' or '.join(map(repr, tests))}")
        if not all(isinstance(number, int | np.integer) and 0 <= number <= MAX_SEED for number in (seed or 0, trial)):
            raise InputError(f"the seed and the trial should be whole numbers from 0 to {MAX_SEED}")
        stepper = self._stepper
        stepper.restart(0, self.np_random)
        kept = self._life if arena else None
        self._life = next(life for life in (seed, kept, stepper.starts["seed"].item()) if life is not None)
        stepper.starts["seed"], self._unit = self._life, 1 if arena else self.task.reward_unit()
        if not arena or seed is not None:
            self._lived = 0
        stepper.phase["after"] = self._lived >= (self.task.reverse_at or np.inf)
        stepper.phase["test"], stepper.phase["trial"] = tests.index(arena) if arena else MAIN, trial

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict]:
        return super().reset(seed=seed, options=options)[0], {"points": int(self._world["points"])}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict]:
        if not self._stepper.groups or (world := self._world)["verdict"] != PLAYING:
            raise InputError("no episode is under way; reset first")
        observation, reward, terminated, _, _ = super().step(action)
        self._lived += int(world["subject"] == EMPTY)
        survived = not terminated and bool(world["verdict"] != PLAYING)
        return observation, reward, terminated, survived, {"points": int(world["points"])}

    def scene(self) -> Snapshot:
        """The map, the robot's pose and its field of view."""
        return snapshot(self._world)
