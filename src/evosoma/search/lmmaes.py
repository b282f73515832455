"""Limited-memory matrix adaptation: Algorithm 1 of Loshchilov, Glasmachers & Beyer (arXiv:1705.06693)."""

from typing import Any, ClassVar

import numpy as np
from scipy.linalg import blas, solve_triangular

from evosoma.search.adaptation import SIGMA_RANGE, effective, raw_weights
from evosoma.search.normal import standard_normal
from evosoma.search.search import Search, SigmaSettings, best_first

FASTEST = 0.5  # the paper's rates assume far more genes than candidates; this caps them where there are not


def _directions(genes: int) -> int:
    return 4 + int(3 * np.log(genes))


class LMMAES(Search):
    """Learns a few dozen directions in place of a covariance matrix, for 10,000 genes and more."""

    Settings = SigmaSettings
    stored: ClassVar[tuple[str, ...]] = ("sigma", "sigma_path", "paths")

    @classmethod
    def memory(cls, genes: int, settings: Any) -> int:
        return super().memory(genes, settings) + 16 * genes * _directions(genes)

    def start(self) -> None:
        n = self.genes
        good = raw_weights(self.population)[: self.population // 2]
        index = np.arange(_directions(self.genes))
        self.weights, self.mu = (good / good.sum()).astype(np.float32), effective(good)
        self.c_sigma = min(FASTEST, 2 * self.population / n)
        self.c_stretch = min(FASTEST, 1 / n) / 1.5**index
        self.c_path = min(FASTEST, self.population / n) / 4.0**index
        self.sigma = self.settings.sigma
        self.sigma_path = np.zeros(n)
        self.paths = np.zeros((len(index), n), np.float32)

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        """The paper applies d ← (1 − c)·d + c·m·(mᵀd) for each path m in turn.

        Dividing by the product of the (1 − c), the coefficients on the paths solve one small triangular system.
        """
        self._normal = normal = standard_normal(rng, self.population, self.genes)
        c = self.c_stretch * (np.arange(len(self.paths)) < self.generation)
        ratio, kept = (c / (1 - c))[:, None], np.prod(1 - c)
        system = -ratio * (self.paths @ self.paths.T)
        along = solve_triangular(system, ratio * (self.paths @ normal.T), lower=True, unit_diagonal=True)
        self._steps = blas.sgemm(kept, self.paths.T, along, beta=kept, c=normal.T).T
        candidates = np.multiply(self._steps, self.sigma, dtype=np.float64)
        candidates += self.mean
        return candidates

    def update(self, candidates: np.ndarray, fitness: np.ndarray) -> None:
        weights = np.zeros(self.population, np.float32)
        weights[best_first(fitness)[: len(self.weights)]] = self.weights
        shift = weights @ self._normal
        self.mean = self.mean + self.sigma * (weights @ self._steps).astype(np.float64)
        c = self.c_sigma
        self.sigma_path = (1 - c) * self.sigma_path + np.sqrt(self.mu * c * (2 - c)) * shift
        self.paths *= (1 - self.c_path).astype(np.float32)[:, None]
        self.paths += np.outer(np.sqrt(self.mu * self.c_path * (2 - self.c_path)).astype(np.float32), shift)
        growth = np.exp(min(1, c / 2 * (self.sigma_path @ self.sigma_path / self.genes - 1)))
        self.sigma = float(np.clip(self.sigma * growth, *SIGMA_RANGE))
