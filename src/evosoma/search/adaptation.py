"""What the full and the separable CMA-ES share: weights, paths and the step size.

Equation numbers are those of Hansen, "The CMA Evolution Strategy: A Tutorial" (arXiv:1604.00772).
A candidate is mean + σ·A·z for a standard normal z, and C = A·Aᵀ learns in the coordinates of z.
"""

from typing import ClassVar

import numpy as np

from evosoma.search.normal import standard_normal
from evosoma.search.search import Search, SigmaSettings, best_first

SIGMA_RANGE = (1e-150, 1e100)  # a flat or unbounded fitness must not overflow the candidates


def raw_weights(population: int) -> np.ndarray:
    return np.log((population + 1) / 2) - np.log(np.arange(1, population + 1))  # (49)


def effective(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum())  # (8)


class Adaptation(Search):
    Settings = SigmaSettings
    stored: ClassVar[tuple[str, ...]] = ("sigma", "sigma_path", "path")

    def start(self) -> None:
        n, raw = self.genes, raw_weights(self.population)
        self.parents = self.population // 2
        good, bad = raw[: self.parents], raw[self.parents :]
        self.mu = mu = effective(good)
        self.c_sigma = min(0.5, (mu + 2) / (n + mu + 3))  # (55), with the constants of pycma 4.6 here and below
        crowding = max(1, 3 * (1 - 0.5 ** (n / 9))) * np.sqrt((mu - 1) / (n + 1))
        self.damping = 1 + 2 * max(0, crowding - 1) + self.c_sigma
        self.c_path = (4 + mu / n) / (n + 4 + 2 * mu / n)  # (56)
        self.c_one = self.haste() * 2 / ((n + 1.3) ** 2 + mu) * min(1, self.population / 6)  # (57)
        self.c_mu = min(1 - self.c_one, self.haste() * 2 * (mu - 1.75 + 1 / mu) / ((n + 2) ** 2 + mu))  # (58)
        room = (1 - self.c_one - self.c_mu) / (n * self.c_mu)
        negative = min(1 + self.c_one / self.c_mu, 1 + 2 * effective(bad) / (mu + 2), room)  # (50)-(52)
        self.weights = np.concatenate([good / good.sum(), negative * bad / -bad.sum()])  # (53)
        self.expected_norm = np.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))
        self.sigma, self.sigma_path, self.path = self.settings.sigma, np.zeros(n), np.zeros(n)

    def haste(self) -> float:
        """How many times faster than a full matrix this C can be learned."""
        return 1.0

    def stretch(self, normal: np.ndarray) -> np.ndarray:
        """A·z for each row z, as a new array."""
        raise NotImplementedError

    def learn(self, keep: float, ranked: np.ndarray, weights: np.ndarray) -> None:
        """In the coordinates of z: C ← keep·C + c_one·path·pathᵀ + Σ weight·z·zᵀ. It may overwrite `ranked`."""
        raise NotImplementedError

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        self._normal = standard_normal(rng, self.population, self.genes)
        self._steps = self.stretch(self._normal)
        candidates = np.multiply(self._steps, self.sigma, dtype=np.float64)  # (40); in float32 it stalls near 1e-7
        candidates += self.mean
        return candidates

    def update(self, candidates: np.ndarray, fitness: np.ndarray) -> None:
        n, order, good = self.genes, best_first(fitness), self.weights[: self.parents].astype(np.float32)
        ranked = self._normal[order]
        shift = (good @ ranked[: self.parents]).astype(np.float64)
        self.mean = self.mean + self.sigma * (good @ self._steps[order[: self.parents]]).astype(np.float64)  # (42)

        c = self.c_sigma
        self.sigma_path = (1 - c) * self.sigma_path + np.sqrt(c * (2 - c) * self.mu) * shift  # (43)
        length = np.linalg.norm(self.sigma_path)
        steady = length**2 / (1 - (1 - c) ** (2 * self.generation + 2)) / n < 2 + 4 / (n + 1)
        self.sigma *= np.exp(min(1, c / self.damping * (length / self.expected_norm - 1)))  # (44)
        self.sigma = float(np.clip(self.sigma, *SIGMA_RANGE))

        c = self.c_path
        self.path = (1 - c) * self.path + steady * np.sqrt(c * (2 - c) * self.mu) * shift  # (45)
        weights, bad = self.c_mu * self.weights, ranked[self.parents :]
        keep = 1 + (not steady) * self.c_one * c * (2 - c) - self.c_one - weights.sum()  # (47)
        weights[self.parents :] *= n / (np.einsum("ij,ij->i", bad, bad) + 1e-12)  # (46)
        self.learn(keep, ranked, weights)
