"""OpenES (Salimans et al. 2017): mirrored samples, centred ranks, and Adam (Kingma & Ba 2015)."""

from typing import ClassVar

import numpy as np
from pydantic import Field, field_validator

from evosoma.search.normal import standard_normal
from evosoma.search.search import Search, SigmaSettings, bounded, decayed

EPSILON = 1e-8


class OpenESSettings(SigmaSettings):
    sigma_decay: float = Field(0.999, gt=0, le=1, description="The factor on sigma each generation.")
    sigma_floor: float = Field(0.01, ge=0, description="Where its decay stops.")
    rate: float = Field(0.01, gt=0, le=1e12, description="Adam's step size.")
    rate_decay: float = Field(0.9999, gt=0, le=1, description="The factor on the rate each generation.")
    rate_floor: float = Field(0.001, ge=0, description="Where its decay stops.")
    beta1: float = Field(0.99, ge=0, lt=1, description="Adam's memory of the gradient.")
    beta2: float = Field(0.999, ge=0, lt=1, description="Adam's memory of its square.")
    shrink: float = Field(0.0, ge=0, le=1, description="Decay of the solution towards zero, in units of the rate.")
    paired: bool | int = Field(
        False,
        description="Give each mirrored pair its own episodes, and follow their differences. "
        "A number does so only after that many generations of this search.",
    )
    exponent: float = Field(
        1.0, gt=0, le=1, description="In pairs: the power of each difference. Below 1, large ones weigh less."
    )

    @field_validator("paired", mode="before")
    @classmethod
    def _when(cls, paired: object) -> object:
        """Zero is refused, since it could mean never or from the start."""
        if paired is False or (isinstance(paired, int) and paired > 0):
            return paired
        raise ValueError("give true, false, or a whole number of generations above 0")


def centred_ranks(fitness: np.ndarray) -> np.ndarray:
    """Ranks of mean 0 and deviation 1. Ties share a rank, so a flat fitness pushes nowhere."""
    ordered = np.sort(fitness)
    ranks = np.searchsorted(ordered, fitness, "left") + np.searchsorted(ordered, fitness, "right") - len(fitness)
    return ranks / (ranks.std() or 1.0)


def advantages(fitness: np.ndarray, exponent: float = 1.0) -> np.ndarray:
    """Each score against its mirror's, at a deviation of 1, after Mania et al. (2018). An odd last one is dropped.

    The size of each difference is first raised to `exponent`.
    """
    pairs = bounded(fitness)[: len(fitness) // 2 * 2].reshape(-1, 2)
    pairs /= abs(pairs).max() or 1.0  # Their squares must not overflow.
    pairs -= pairs.mean(axis=1, keepdims=True)
    pairs = np.sign(pairs) * abs(pairs) ** exponent
    return pairs.ravel() / (pairs.std() or 1.0)


class OpenES(Search):
    """Gradient ascent on smoothed ranks, at any size. With an odd population, the last candidate is the solution."""

    Settings = OpenESSettings
    stored: ClassVar[tuple[str, ...]] = ("momentum", "power")

    def start(self) -> None:
        self.momentum, self.power = np.zeros(self.genes), np.zeros(self.genes)

    @property
    def age(self) -> int:
        """The generations that its schedules and Adam count."""
        return self.generation

    @property
    def scale(self) -> float:
        """A factor on sigma and on the rate."""
        return 1.0

    @property
    def sigma(self) -> float:
        return self.scale * decayed(self.settings.sigma, self.settings.sigma_decay, self.settings.sigma_floor, self.age)

    @property
    def paired(self) -> bool:
        after = self.settings.paired
        return after if isinstance(after, bool) else self.generation >= after

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        pairs = self.population // 2
        self._noise = standard_normal(rng, pairs, self.genes)
        steps, candidates = self.sigma * self._noise, np.empty((self.population, self.genes))
        np.add(self.mean, steps, out=candidates[0 : 2 * pairs : 2])
        np.subtract(self.mean, steps, out=candidates[1 : 2 * pairs : 2])
        candidates[2 * pairs :] = self.mean
        return candidates

    def trials(self) -> np.ndarray:
        return np.arange(self.population) // 2 * self.paired

    def update(self, candidates: np.ndarray, fitness: np.ndarray) -> None:
        s, steps = self.settings, self.age + 1
        weights = advantages(fitness, s.exponent) if self.paired else centred_ranks(fitness)
        plus, minus = weights[: 2 * len(self._noise)].reshape(-1, 2).T
        gradient = (plus - minus).astype(np.float32) @ self._noise / (self.population * self.sigma)
        self.momentum += (1 - s.beta1) * (gradient - self.momentum)
        self.power += (1 - s.beta2) * (gradient.astype(np.float64) ** 2 - self.power)
        direction = self.momentum / (1 - s.beta1**steps) / (np.sqrt(self.power / (1 - s.beta2**steps)) + EPSILON)
        rate = self.scale * decayed(s.rate, s.rate_decay, s.rate_floor, self.age)
        self.mean = self.mean + rate * (direction - s.shrink * self.mean)
