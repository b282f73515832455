"""A life or an arena trial, stepped from Python by the code that training runs."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from evosoma.errors import InputError
from evosoma.settings import MAX_SEED
from evosoma.simd import kernel, view
from evosoma.tasks.zoo.settings import Zoo
from evosoma.tasks.zoo.state import COLUMNS, EMPTY, INPUTS, PASSED, PLAYING, PREDATOR, PREY, SENSES, offset
from evosoma.tasks.zoo.world import start_life, start_trial, step

SUBJECTS = {"prey": PREY, "predator": PREDATOR}
_STARTS = np.cumsum(list(SENSES.values()))[:-1]


class Scene(NamedTuple):
    """The world at one moment. Maps are indexed [y, x], with y growing southwards."""

    things: np.ndarray
    """0 nothing, 1 wall, 2 prey, 3 predator, 4 neutral animal."""
    gums: np.ndarray
    visible: np.ndarray
    """The field of view: each column up to the first thing in it."""
    x: int
    y: int
    """At the end of an arena trial the robot may stand just outside the map."""
    heading: int
    gaze: int
    """Of the body and of the head: 0 north, 1 east, 2 south, 3 west."""
    points: int
    hurt: bool
    gained: int
    """What the last move brought: pain, and points from a gum or a prey."""


@kernel
def _start(world: np.ndarray, seed: int, subject: int, trial: int) -> None:
    if subject == EMPTY:
        start_life(view(world), seed)
    else:
        start_trial(view(world), seed, subject, trial)


@kernel
def _step(world: np.ndarray, body: int, head: int) -> None:
    step(view(world), body, head)


class Stage:
    """Holds one episode at a time. `ablation` is a key of ABLATIONS."""

    def __init__(self, task: Zoo, ablation: str | None = None) -> None:
        self._world = task.world(ablation)
        self._state = self._world[0]
        self._state["verdict"] = PASSED

    def start(self, seed: int, arena: str | None = None, trial: int = 0) -> None:
        """Begin the life of a seed or, with `arena` "prey" or "predator", one of that life's trials."""
        if arena not in (None, *SUBJECTS):
            raise InputError(f'arena is {arena!r}, but should be "prey" or "predator"')
        if not all(isinstance(number, int | np.integer) and 0 <= number <= MAX_SEED for number in (seed, trial)):
            raise InputError(f"the seed and the trial should be whole numbers from 0 to {MAX_SEED}")
        _start(self._world, int(seed), SUBJECTS[arena] if arena else EMPTY, int(trial))

    def step(self, action: Mapping[str, int]) -> None:
        if not self.playing:
            raise InputError("no episode is under way; reset first")
        if not isinstance(action, Mapping) or any(action.get(part) not in range(4) for part in ("body", "head")):
            raise InputError(f'the action is {action!r}, but should be {{"body": 0 to 3, "head": 0 to 3}}')
        _step(self._world, int(action["body"]), int(action["head"]))

    @property
    def playing(self) -> bool:
        return bool(self._state["verdict"] == PLAYING)

    @property
    def passed(self) -> bool:
        """Whether the robot has survived the whole life, or succeeded in the trial."""
        return bool(self._state["verdict"] == PASSED)

    @property
    def points(self) -> int:
        return int(self._state["points"])

    def observation(self) -> dict[str, np.ndarray]:
        return dict(zip(SENSES, np.split(self._state["latencies"][:INPUTS].copy(), _STARTS)))

    def scene(self) -> Scene:
        state = self._state
        x, y, heading, rows, columns = (int(state[name]) for name in ("x", "y", "heading", "rows", "columns"))
        things, gums = (state[name][: rows * columns].reshape(rows, columns) for name in ("things", "gums"))
        gaze, visible = (heading + int(state["neck"])) % 4, np.zeros((rows, columns), bool)
        for column, depth in enumerate(state["depths"]):
            for ahead in range(1, depth + 1):
                seen_x, seen_y = offset(x, y, gaze, ahead, column - COLUMNS // 2)
                if 0 <= seen_x < columns and 0 <= seen_y < rows:
                    visible[seen_y, seen_x] = True
        feelings = self.points, bool(state["hurt"]), int(state["gained"])
        return Scene(things.copy(), gums.astype(bool), visible, x, y, heading, gaze, *feelings)
