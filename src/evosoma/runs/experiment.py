"""An experiment: every setting of a run, checked."""

import functools
import shlex
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, field_validator

from evosoma import plugins
from evosoma.brains import BRAINS
from evosoma.brains.brain import Design
from evosoma.errors import InputError
from evosoma.rollout.probe import spaces_of
from evosoma.search import SEARCHES
from evosoma.search.chain import Chain
from evosoma.search.search import Search, SearchSettings
from evosoma.seeds import Purpose, generator
from evosoma.settings import MAX_EPISODES, MAX_SEED, Settings, look_up, validated
from evosoma.tasks import TASKS, TWINS
from evosoma.tasks.gymnasium_task import GymnasiumTask
from evosoma.tasks.task import Task

AUTO = "auto"
MOST_FOR_CMAES = 6000  # genes; beyond, "auto" means LM-MA-ES


class Training(Settings):
    episodes: int = Field(1, ge=1, le=MAX_EPISODES, description="Episodes that each candidate plays.")
    combine: Literal["mean", "min"] = Field("mean", description="How their returns become its fitness.")
    same_start: bool = Field(True, description="Give candidates that the search compares the same episodes.")
    horizon: list[Annotated[list[Annotated[int, Field(ge=1, le=2**53)]], Field(min_length=2, max_length=2)]] = Field(
        [], description="[generation, steps] points: training episodes are cut short along the line through them."
    )

    @field_validator("horizon")
    @classmethod
    def _runs_forward(cls, points: list[list[int]]) -> list[list[int]]:
        if any(later[0] <= earlier[0] for earlier, later in pairwise(points)):
            raise ValueError("its generations must rise")
        return points

    def horizon_at(self, generation: int) -> int | None:
        """After the last point, episodes are whole."""
        if not self.horizon or generation > self.horizon[-1][0]:
            return None
        generations, steps = zip(*self.horizon)
        return round(np.interp(generation, generations, steps))

    def effort(self, generations: int, whole: int | None) -> float:
        """About the steps of one episode in each of the first generations, if a whole one has `whole`."""
        knots, steps = np.array(self.horizon or [[0, 1]], float).T
        cut = np.minimum([0, *knots], generations)
        return np.trapezoid(np.interp(cut, knots, steps), cut) + (generations - cut[-1]) * (whole or steps[-1])


class Validation(Settings):
    every: int = Field(50, ge=1, description="Generations between validations. The first and the last have one too.")
    episodes: int = Field(64, ge=1, le=MAX_EPISODES, description="Episodes in one; always the same ones.")


class Judging(Settings):
    share: float = Field(0.15, ge=0, lt=1, description="For a twin: the part of a run spent in Gymnasium; 0 for none.")
    episodes: int = Field(16, ge=1, le=MAX_EPISODES, description="Real episodes that a candidate champion plays.")


class Limits(Settings):
    generations: int | None = Field(None, ge=1, le=MAX_SEED, description="Generations in all.")
    episodes: int | None = Field(None, ge=1, le=MAX_SEED, description="Training episodes; never exceeded.")
    steps: int | None = Field(None, ge=1, le=MAX_SEED, description="Training steps; the generation is finished.")
    minutes: float | None = Field(None, gt=0, description="Time in all; the generation is finished.")
    patience: int | None = Field(
        None, ge=1, le=MAX_SEED, description="Generations without a rise of 0.5%, once the task counts as solved."
    )


class Outline(Settings):
    """The keys of an experiment file. Tasks, brains and searches each check their own table."""

    seed: int = Field(0, ge=0, le=MAX_SEED, description="The source of all randomness.")
    recipe: str = Field("default", description="The preset that gives every setting that is left out.")
    init_from: str | None = Field(None, description="An agent whose genes and frozen weights the search starts from.")
    imports: list[str] = Field([], description="Modules that it needs. They are named in errors, never imported.")
    task: dict[str, Any]
    brain: dict[str, Any]
    warmup: list[dict[str, Any]] = Field([], max_length=16, description="Searches to run first, with `generations`.")
    search: dict[str, Any]
    training: Training = Training()
    validation: Validation = Validation()
    judging: Judging = Judging()
    limits: Limits = Limits()


class _Length(Settings):
    generations: int = Field(ge=1, le=MAX_SEED)


@dataclass(frozen=True)
class Stage:
    method: str
    search: type[Search]
    settings: SearchSettings
    generations: int | None

    def table(self) -> dict[str, Any]:
        length = {"generations": self.generations} if self.generations else {}
        return {"method": self.method, **length, **self.settings.model_dump(exclude_none=True)}


def task_from(table: dict[str, Any]) -> Task:
    name = table.get("name")
    if table.get("twin"):
        return validated(look_up("twin", TWINS, name), table, "task")
    return validated(look_up("task", TASKS, name) if str(name) in TASKS else GymnasiumTask, table, "task")


def design_from(table: dict[str, Any]) -> Design:
    return validated(look_up("brain", BRAINS, table.get("name")), table, "brain")


def _stage_from(table: dict[str, Any], key: str, genes: int) -> Stage:
    settings = dict(table)
    method, generations = settings.pop("method", None), None
    if method == AUTO:
        method = "cmaes" if genes <= MOST_FOR_CMAES else "lm-maes"
    if key != "search":
        generations = validated(
            _Length, {k: settings.pop(k) for k in ["generations"] if k in settings}, key
        ).generations
    search = look_up(f"{key}.method", SEARCHES, method)
    stage = Stage(method, search, validated(search.Settings, settings, key), generations)
    search.refuse_if_too_large(genes, stage.settings)
    return stage


class Experiment:
    """Checks a complete table, and builds its task and brain. Nothing is compiled or stored yet."""

    def __init__(self, table: dict[str, Any]) -> None:
        self.outline = outline = validated(Outline, table)
        try:
            self.task, name = task_from(outline.task), outline.brain.get("name")
            if self.task.player not in look_up("brain", BRAINS, name).players:
                spaces_of(self.task)  # An unknown task is the likelier mistake.
                raise InputError(f'the brain "{name}" cannot play "{self.task.name}"; leave out the brain')
            self.design = design_from(outline.brain)
            self.spaces = spaces_of(self.task)
            self.brain = self.design.build(*self.spaces, outline.seed)
            tables = {f"warmup.{i}": stage for i, stage in enumerate(outline.warmup)} | {"search": outline.search}
            self.stages = [_stage_from(stage, key, self.brain.genes) for key, stage in tables.items()]
        except InputError as error:
            raise InputError(f"{error}{needed_imports(outline.imports)}") from None
        limits, episodes = outline.limits, [s.settings.population * outline.training.episodes for s in self.stages]
        if max(episodes) > MAX_EPISODES:
            raise InputError(f"a generation has {max(episodes):,} episodes, over the limit of {MAX_EPISODES:,}")
        if not (limits.generations or limits.episodes or limits.steps or limits.minutes):
            raise InputError("the run would never end; set limits.generations, episodes, steps or minutes")
        if limits.episodes and limits.episodes < episodes[0]:
            raise InputError(f"limits.episodes is {limits.episodes}, but one generation already needs {episodes[0]}")

    def table(self) -> dict[str, Any]:
        """Every setting, resolved."""
        table = self.outline.model_dump(exclude_none=True)
        brain = self.design.model_dump(exclude_none=True)
        if "weight_seed" in type(self.design).model_fields:
            brain.setdefault("weight_seed", self.outline.seed)
        *warmup, search = (stage.table() for stage in self.stages)
        return table | {
            "task": self.task.model_dump(exclude_none=True),
            "brain": brain,
            "warmup": warmup,
            "search": search,
        }

    def chain(self, start: np.ndarray) -> Chain:
        seeds = generator(self.outline.seed, Purpose.STAGE).integers(MAX_SEED, size=len(self.stages)).tolist()
        *warmup, (last, _) = (
            (functools.partial(stage.search, seed=seed, **stage.settings.model_dump()), stage.generations or 0)
            for stage, seed in zip(self.stages, seeds)
        )
        return Chain(start, warmup, last)


def needed_imports(names: object) -> str:
    """The end of a message about an unknown name in a stored file."""
    missing = [name for name in names if name not in plugins.imported] if isinstance(names, list) else []
    flags = " ".join(f"--import {shlex.quote(str(name))}" for name in missing)
    return f". It was made with {flags}; add that if you trust the code" if missing else ""
