"""Successive halving (Jamieson & Talwalkar 2016) over starts of OpenES, any one of which may meet a local optimum."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from evosoma.common.arrays import Arrays, under, within
from evosoma.common.seeds import Purpose, generator
from evosoma.common.settings import MAX_SEED
from evosoma.search.openes import OpenES, OpenESSettings
from evosoma.search.search import Search, best_first, bounded

MEMORY = 0.95  # of a start's form, from one generation to the next
LEAST_SHARE = 8  # candidates: a small population races fewer starts


class RaceSettings(OpenESSettings):
    starts: int = Field(8, ge=1, le=256, description="Searches that share the population at first.")
    cuts: list[Annotated[int, Field(ge=1)]] = Field(
        [400, 500, 600], description="After each of these generations, the worse half of the starts leaves."
    )


class Race(Search):
    """Several starts of OpenES share the population, and those that do best take over the others' shares."""

    Settings = RaceSettings
    stored: ClassVar[tuple[str, ...]] = ("form", "racing")

    def start(self) -> None:
        settings = self.settings.model_dump(exclude={"starts", "cuts"})
        starts = max(1, min(self.settings.starts, self.population // LEAST_SHARE))
        seeds = generator(self.seed, Purpose.START).integers(MAX_SEED, size=starts)
        self.runners = [OpenES(self.mean, seed=seed, **settings) for seed in seeds]
        self.form, self.racing = np.zeros(starts), np.ones(starts, bool)

    def _shares(self) -> list[tuple[int, np.ndarray]]:
        racing = np.flatnonzero(self.racing)
        return list(zip(racing, np.array_split(np.arange(self.population), len(racing))))

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        for index, share in self._shares():
            self.runners[index].population = len(share)
        return np.concatenate([self.runners[index].ask() for index, _ in self._shares()])

    def trials(self) -> np.ndarray:
        return np.concatenate([self.runners[index].trials() for index, _ in self._shares()])

    def update(self, candidates: np.ndarray, fitness: np.ndarray) -> None:
        finite = bounded(fitness)
        for index, share in self._shares():
            self.runners[index].tell(fitness[share])
            self.form[index] += (1 - MEMORY) * (finite[share].mean() - self.form[index])
        order = [index for index in best_first(self.form) if self.racing[index]]
        self.mean = self.runners[order[0]].mean
        if self.generation + 1 in self.settings.cuts:
            self.racing[order[-(-len(order) // 2) :]] = False

    def state(self) -> Arrays:
        state = super().state()
        for index, runner in enumerate(self.runners):
            state |= under(f"runner_{index}", runner.state())
        return state

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        for index, runner in enumerate(self.runners):
            runner.restore(within(f"runner_{index}", state))
