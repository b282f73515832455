"""The simple genetic algorithm that opens the search of Pedersen & Risi (2023)."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from evosoma.common.settings import MAX_POPULATION
from evosoma.search.normal import standard_normal
from evosoma.search.search import Search, SearchSettings, best_first, decayed


class GASettings(SearchSettings):
    population: int = Field(512, ge=2, le=MAX_POPULATION, description="Candidates in a generation.")
    sigma: float = Field(1.0, gt=0, le=1e12, description="The spread of the mutation on every gene.")
    sigma_decay: float = Field(0.999, gt=0, le=1, description="The factor on sigma each generation.")
    sigma_floor: float = Field(0.01, ge=0, description="Where its decay stops.")
    elite: float = Field(0.1, gt=0, le=1, description="The elite's size, as a share of the population.")
    penalty: float = Field(0.01, ge=0, description="Fitness loses this times the mean squared gene.")


class GA(Search):
    """Children are mutated, gene-by-gene mixes of two elites. Elites compete on their stored scores."""

    Settings = GASettings
    stored: ClassVar[tuple[str, ...]] = ("elites", "scores")

    def start(self) -> None:
        count = max(1, int(self.settings.elite * self.population))
        self.elites, self.scores = np.tile(self.mean, (count, 1)), np.full(count, -np.inf)

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        s, shape = self.settings, (self.population, self.genes)
        mothers, fathers = rng.integers(len(self.elites), size=(2, self.population))
        children = np.where(rng.integers(2, size=shape, dtype=bool), self.elites[mothers], self.elites[fathers])
        children += decayed(s.sigma, s.sigma_decay, s.sigma_floor, self.generation) * standard_normal(rng, *shape)
        return children

    def update(self, candidates: np.ndarray, fitness: np.ndarray) -> None:
        size = np.einsum("ij,ij->i", candidates, candidates) / self.genes
        scores = np.concatenate([self.scores, fitness - self.settings.penalty * size])
        everyone = [*self.elites, *candidates]
        best = best_first(scores)[: len(self.elites)]
        self.elites, self.scores = np.array([everyone[index] for index in best]), scores[best]
        self.mean = self.elites[0].copy()
