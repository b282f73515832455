"""The classical genetic algorithm of Meunier & Paugam-Moisy (2005), over genes of several numbers each."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from evosoma.common.settings import MAX_GENES, MAX_POPULATION
from evosoma.errors import InputError
from evosoma.search.search import Search, SearchSettings, best_first


class TournamentSettings(SearchSettings):
    gene_size: int = Field(3, ge=1, le=MAX_GENES, description="Numbers in a gene. Crossover never parts them.")
    tournament: int = Field(5, ge=1, le=MAX_POPULATION, description="Individuals who compete to be each parent.")
    elite: float = Field(0.1, ge=0, lt=1, description="The best share of a generation, which lives on unchanged.")
    crossover: float = Field(1.0, ge=0, le=1, description="The chance that a pair of parents crosses over, once.")
    mutations: int = Field(1, ge=0, le=MAX_GENES, description="Genes of each child that are drawn anew.")
    finalists: int = Field(5, ge=1, le=MAX_POPULATION, description="The best of a generation that are retested.")
    first_genes: int = Field(
        0, ge=0, le=MAX_GENES, description="Grow the genome: start with this many genes, the others zero. 0 means all."
    )
    growth_start: int = Field(0, ge=0, le=10**9, description="The generations before the genome starts to grow.")
    growth: int = Field(1, ge=1, le=MAX_GENES, description="Random genes that each individual then gains a generation.")


class TournamentGA(Search):
    """Tournament selection, one-point crossover, and mutations that draw a gene anew from -1 to 1.

    The first generation is random, but for one individual: the starting point.
    """

    Settings: ClassVar[type[SearchSettings]] = TournamentSettings
    stored: ClassVar[tuple[str, ...]] = ("ranked",)

    def start(self) -> None:
        if self.genes % self.settings.gene_size:
            raise InputError(f"{self.genes} numbers are not whole genes of {self.settings.gene_size}; set gene_size")
        self.ranked = np.tile(self.mean, (self.population, 1))
        """The last generation, best first."""

    def _length(self, generation: int) -> int:
        """The genes in use."""
        settings, most = self.settings, self.genes // self.settings.gene_size
        grown = settings.growth * max(generation - settings.growth_start, 0)
        return min((settings.first_genes or most) + grown, most)

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        ranked = self.ranked.reshape(self.population, -1, self.settings.gene_size)
        individuals, length = ranked.copy(), self._length(self.generation)
        if self.generation:
            known, elite = self._length(self.generation - 1), int(self.settings.elite * self.population)
            children, new = individuals[elite:], individuals[:, known:length]
            children[:] = self._offspring(rng, ranked, known)[elite:]
            places = rng.integers(known, size=(len(children), self.settings.mutations))
            children[np.arange(len(children))[:, None], places] = rng.uniform(-1, 1, (*places.shape, ranked.shape[2]))
        else:
            new = individuals[:-1, :length]  # The mean comes last, so that it wins no tie.
        new[:] = rng.uniform(-1, 1, new.shape)
        return individuals.reshape(self.population, self.genes)

    def _offspring(self, rng: np.random.Generator, ranked: np.ndarray, length: int) -> np.ndarray:
        pairs = -(-self.population // 2)
        # The best of k ranks drawn with replacement, by inverting its distribution.
        winners = self.population * (1 - (1 - rng.random((2, pairs))) ** (1 / self.settings.tournament))
        parents = ranked[winners.astype(int)]
        cuts = rng.integers(1, max(length, 2), pairs) * (rng.random(pairs) < self.settings.crossover)
        swapped = np.arange(ranked.shape[1])[:, None] < cuts[:, None, None]
        return np.where(swapped, parents[::-1], parents).reshape(-1, *ranked.shape[1:])[: self.population]

    def update(self, candidates: np.ndarray, fitness: np.ndarray) -> None:
        self.ranked = candidates[best_first(fitness)]
        self.mean = self.ranked[0].copy()

    def finalists(self) -> np.ndarray:
        return self.ranked[: self.settings.finalists]
