"""An experiment: every setting of a run, checked, with its task, its model and its searches."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.spaces import Space, flatdim
from pydantic import Field

from evosoma.brains import BRAINS
from evosoma.brains.model import Config
from evosoma.common.plugins import naming_imports
from evosoma.common.seeds import Purpose, generator
from evosoma.common.settings import MAX_EPISODES, MAX_SEED, Settings, look_up, validated
from evosoma.errors import InputError
from evosoma.rollout.discovery import spaces_of, with_training_limit
from evosoma.rollout.workers import Workers
from evosoma.runs import code
from evosoma.runs.curriculum import Curriculum
from evosoma.runs.outline import Outline
from evosoma.search import SEARCHES
from evosoma.search.chain import Chain
from evosoma.search.search import Search, SearchSettings
from evosoma.tasks.choice import task_from, why_no_twin

AUTO = "auto"
MOST_FOR_CMAES = 6000  # genes; beyond, "auto" means LM-MA-ES


class _Length(Settings):
    generations: int = Field(ge=1, le=MAX_SEED)


@dataclass(frozen=True)
class SearchPhase:
    """A warm-up, which has its `generations`, or the last search."""

    method: str
    search: type[Search]
    settings: SearchSettings
    generations: int | None

    def table(self) -> dict[str, Any]:
        length = {"generations": self.generations} if self.generations else {}
        return {"method": self.method, **length, **self.settings.model_dump(exclude_none=True)}


def config_from(table: dict[str, Any]) -> Config:
    return validated(look_up("brain", BRAINS, table.get("name")), table, "brain")


def _phase_from(table: dict[str, Any], key: str, genes: int) -> SearchPhase:
    settings = dict(table)
    method, generations = settings.pop("method", None), None
    if method == AUTO:
        method = "cmaes" if genes <= MOST_FOR_CMAES else "lm-maes"
    if key != "search":
        length = {name: settings.pop(name) for name in ["generations"] if name in settings}
        generations = validated(_Length, length, key).generations
    search = look_up(f"{key}.method", SEARCHES, method)
    phase = SearchPhase(method, search, validated(search.Settings, settings, key), generations)
    search.refuse_if_too_large(genes, phase.settings)
    return phase


def _shapes(spaces: tuple[Space, Space]) -> list[int]:
    return [flatdim(space) for space in spaces]


class Experiment:
    """Checks a complete table. Nothing is compiled or stored yet. `frozen` are weights to use in place of new ones.

    Without `workers`, any environment is made in this process.
    """

    def __init__(
        self, table: dict[str, Any], workers: Workers | None = None, frozen: Mapping[str, np.ndarray] | None = None
    ) -> None:
        workers = workers or Workers(1, inside=True)
        self.outline = outline = validated(Outline, table)
        with naming_imports(outline.imports):
            task, self.config = task_from(outline.task), config_from(outline.brain)
            self.spaces = spaces_of(task, workers)
            self.model = self.config.build(*self.spaces, outline.seed, frozen)
            tables = {f"warmup.{i}": each for i, each in enumerate(outline.warmup)} | {"search": outline.search}
            self.phases = [_phase_from(each, key, self.model.genes) for key, each in tables.items()]
        self.task, length = with_training_limit(task, workers)
        if task.lacks_judge():
            outline = outline.model_copy(update={"judging": outline.judging.model_copy(update={"share": 0.0})})
        self.outline = outline = outline.with_episodes_for(length)
        self.curriculum = Curriculum(self.task, outline.training.curriculum)
        if any(_shapes(spaces_of(each, workers)) != _shapes(self.spaces) for each in self.curriculum.tasks()):
            raise InputError("training.curriculum changes the observations or actions; schedule another setting")
        limits, episodes = outline.limits, [p.settings.population * outline.training.episodes for p in self.phases]
        if max(episodes) > MAX_EPISODES:
            raise InputError(f"a generation has {max(episodes):,} episodes, over the limit of {MAX_EPISODES:,}")
        if not (limits.generations or limits.episodes or limits.steps or limits.minutes):
            raise InputError("the run would never end; set limits.generations, episodes, steps or minutes")
        if limits.episodes and limits.episodes < episodes[0]:
            raise InputError(f"limits.episodes is {limits.episodes}, but one generation already needs {episodes[0]}")
        self.code = self.current_code()

    def current_code(self) -> list[code.Code]:
        searches = {phase.method: phase.search for phase in self.phases}
        return [*code.of_brain(self.config), *code.of_task(self.task), *code.of_searches(searches)]

    def notices(self) -> list[str]:
        reason = why_no_twin(self.outline.task)
        unused = [f"{self.task.name} trains in Gymnasium, and not on its compiled twin: {reason}"] if reason else []
        return [*unused, *filter(None, [self.task.lacks_judge()]), *self.task.notices()]

    def table(self) -> dict[str, Any]:
        """Every setting, resolved."""
        brain = self.config.model_dump(exclude_none=True)
        if "weight_seed" in type(self.config).model_fields:
            brain.setdefault("weight_seed", self.outline.seed)
        *warmup, search = (phase.table() for phase in self.phases)
        resolved = {"task": self.task.model_dump(exclude_none=True), "brain": brain, "warmup": warmup, "search": search}
        return self.outline.model_dump(exclude_none=True) | resolved

    def chain(self, start: np.ndarray) -> Chain:
        seeds = generator(self.outline.seed, Purpose.PHASE).integers(MAX_SEED, size=len(self.phases)).tolist()
        *warmup, (last, _) = (
            (functools.partial(phase.search, seed=seed, **phase.settings.model_dump()), phase.generations or 0)
            for phase, seed in zip(self.phases, seeds)
        )
        return Chain(start, warmup, last)
