"""What every task states, and what a compiled one adds."""

import functools
import importlib.util
import threading
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from gymnasium import Space
from numba.core.errors import NumbaError
from pydantic import Field

from evosoma.common.arrays import Arrays
from evosoma.common.flat import Flat
from evosoma.common.settings import MAX_STEPS, Settings
from evosoma.common.usercode import explain
from evosoma.errors import InputError
from evosoma.loop.task_batch import TaskBatch
from evosoma.simd import allocate
from evosoma.tasks.compiled import Compiled, CompiledBatch, Kernels
from evosoma.tasks.seeding import generators

__all__ = ["CompiledTask", "Kernels", "LaneTask", "Task", "Tests"]

# A task may prepare its state with a library that is not safe in threads, such as pygame.
_PREPARING = threading.Lock()


class Tests(NamedTuple):
    """Short trials before and after an episode, in which nothing is learned. They never add to its return.

    The mean return of a test's trials becomes the metrics `before_NAME` and `after_NAME`.
    """

    names: tuple[str, ...] = ()
    trials: int = 0
    share: float = 1.0
    """Of the training episodes, those that are tested."""


class Task(Settings):
    """A task is its settings: the [task] table of an experiment. The first line of its docstring shows in `list`."""

    name: str
    preset: ClassVar[str] = "general"
    """The file of its recipes in runs/presets."""
    metrics: ClassVar[tuple[str, ...]] = ()
    """What it measures in each episode beside the return."""
    controls: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """What `evaluate --control` may name, each with the settings that it changes."""
    needs_box2d: ClassVar[bool] = False
    """Whether its counterpart does."""
    film: ClassVar[str] = "evosoma.videos.film:Film"
    scene: ClassVar[str] = "evosoma.videos.scenes:Traces"
    charts: ClassVar[str | None] = None
    """As "module:name": what makes its video, what draws the task in that, and any figures for a report."""

    @property
    def label(self) -> str:
        """What a score names as its judge."""
        return self.name

    def spaces(self) -> tuple[Space, Space]:
        """The observation space and the action space."""
        raise NotImplementedError

    def opener(self, dtype: np.dtype) -> Callable[[bool], TaskBatch]:
        """A function of `training` that gives a new batch, which writes observations as `dtype`."""
        raise NotImplementedError

    def draw_starts(self, seeds: np.ndarray) -> np.ndarray:
        """A record for each seed, with all that is random in its episode."""
        return seeds

    def longest(self) -> int:
        """The steps after which an episode ends, whatever happens."""
        raise NotImplementedError

    def backstop(self) -> int | None:
        """`longest`, if neither the task nor the user has chosen it."""
        return None

    def training_limit(self) -> int | None:
        """The steps after which training and validation cut an episode short."""
        return None

    def reward_unit(self) -> float:
        """What its step function gives for a reward of 1."""
        return 1.0

    def tests(self) -> Tests:
        return Tests()

    def typical_observation(self) -> tuple[np.ndarray | float, np.ndarray | float]:
        """The centre and the spread of each observed value. They only place and scale a search's coordinates."""
        return 0.0, 1.0

    def solved(self) -> float | None:
        """The score that counts as solving it, if one is agreed."""
        return None

    def counterpart(self) -> "tuple[Task, float] | None":
        """For a twin: the real task, and the cost of its step in steps of the twin."""
        return None

    def lacks_judge(self) -> str | None:
        """What to tell a user if its counterpart cannot run here. Box2D has wheels for only some systems."""
        if self.needs_box2d and (real := self.counterpart()) and not importlib.util.find_spec("Box2D"):
            return f"{real[0].name} needs the package box2d, which is not installed, so its twin gives the scores"
        return None

    def judge(self) -> "tuple[Task, float] | None":
        """Its counterpart, which gives the reported scores wherever it can run."""
        return None if self.lacks_judge() else self.counterpart()

    def user_functions(self) -> dict[str, Any]:
        """The code that defines it, by kind and name, so that a run can store what is the user's."""
        return {}

    def notices(self) -> list[str]:
        """What a user should know when training starts."""
        return []

    def log_columns(self, outcome: Arrays) -> dict[str, float]:
        """Further columns of log.csv, from a generation's training episodes. The keys never vary."""
        return {}

    def findings(self, outcome: Arrays, brain_means: dict[str, float]) -> dict[str, Any]:
        """Further results of `evaluate`: numbers, or tables of numbers."""
        return {}

    def under(self, control: str | None) -> Self:
        changes = self.controls.get(control or "")
        return type(self).model_validate(self.model_dump() | dict(changes)) if changes else self


class CompiledTask(Task):
    """Training, evaluation and its Gymnasium environment run the same machine code."""

    def kernels(self) -> Kernels:
        raise NotImplementedError

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        """Fill `start`, a zeroed array of one start record, with all that is random in an episode."""
        raise NotImplementedError

    def prepare(self, state: np.ndarray, training: bool) -> None:
        """Write the settings that kernels need into a zeroed array of one state record."""

    def check(self, state: np.ndarray) -> None:
        """Raise any error that kernels have noted in the state."""

    @functools.cached_property
    def _start_record(self) -> np.dtype:
        return self.kernels().start

    def draw_starts(self, seeds: np.ndarray) -> np.ndarray:
        starts = allocate(self._start_record, len(seeds))
        for i, rng in enumerate(generators(seeds)):
            self.draw_start(rng, starts[i : i + 1])
        return starts

    def opener(self, dtype: np.dtype) -> Callable[[bool], CompiledBatch]:
        try:
            compiled = Compiled(self.kernels(), Flat(self.spaces()[1]).size, dtype)
        except NumbaError as error:
            raise InputError(f'the task "{self.name}" cannot be compiled: {explain(error)}') from error

        def open_batch(training: bool) -> CompiledBatch:
            batch = CompiledBatch(compiled, self.check)
            with _PREPARING:
                self.prepare(batch.state, training)
            return batch

        return open_batch


class LaneTask(CompiledTask):
    """A compiled task whose episodes have a set length at most."""

    steps: int = Field(1000, ge=1, le=MAX_STEPS, description="The longest episode.")

    def longest(self) -> int:
        return self.steps
