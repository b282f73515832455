"""Several starts of OpenES side by side. As a warm-up it hands on the one that has avoided the local optima."""

from typing import ClassVar

import numpy as np
from pydantic import Field, model_validator

from evosoma.arrays import Arrays, under, within
from evosoma.search.openes import OpenES, OpenESSettings
from evosoma.search.search import Search
from evosoma.seeds import Purpose, generator
from evosoma.settings import MAX_SEED

MEMORY = 0.95  # of a start's form, from one generation to the next


class RaceSettings(OpenESSettings):
    starts: int = Field(4, ge=1, le=256, description="Searches that share the population equally.")

    @model_validator(mode="after")
    def _shares_evenly(self) -> "RaceSettings":
        if self.population % self.starts or self.population < 2 * self.starts:
            raise ValueError(f"the population must be a multiple of starts ({self.starts}), and at least twice that")
        return self


class Race(Search):
    """Independent starts of OpenES; the solution is that of the start whose candidates have lately done best."""

    Settings = RaceSettings
    stored: ClassVar[tuple[str, ...]] = ("form",)

    def start(self) -> None:
        settings = self.settings.model_dump()
        starts = settings.pop("starts")
        settings["population"] //= starts
        seeds = generator(self.seed, Purpose.START).integers(MAX_SEED, size=starts)
        self.runners = [OpenES(self.mean, seed=seed, **settings) for seed in seeds]
        self.form = np.zeros(starts)

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        return np.concatenate([runner.ask() for runner in self.runners])

    def update(self, candidates: np.ndarray, fitness: np.ndarray) -> None:
        shares = fitness.reshape(len(self.runners), -1)
        for runner, share in zip(self.runners, shares):
            runner.tell(share)
        finite = fitness[np.isfinite(fitness)]
        if finite.size:
            self.form += (1 - MEMORY) * (np.clip(shares, finite.min(), finite.max()).mean(axis=1) - self.form)
        self.mean = self.runners[self.form.argmax()].mean

    def state(self) -> Arrays:
        state = super().state()
        for index, runner in enumerate(self.runners):
            state |= under(f"runner_{index}", runner.state())
        return state

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        for index, runner in enumerate(self.runners):
            runner.restore(within(f"runner_{index}", state))
