"""OpenES that answers a stall: first with more episodes and smaller steps, and then with a wider new start."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from evosoma.search.openes import OpenES, OpenESSettings
from evosoma.search.search import bounded

GAIN = 0.01  # of the rise since a start: a window that adds less is a stall
REFINEMENT = 0.7  # the factor on sigma and on the rate at each stall
WIDENING, NARROWING, WIDEST = 1.2, 0.95, 10.0  # factors on sigma, after a generation with no signal and with one


class RestartSettings(OpenESSettings):
    window: int = Field(50, ge=2, description="Generations whose mean fitness is compared with the best before them.")
    stalls: int = Field(4, ge=1, le=8, description="Stalls that end a start. Each earlier one doubles the episodes.")
    starts: int = Field(3, ge=1, description="Starts, after which the run ends.")
    wider: float = Field(2.0, gt=0, le=100, description="The factor on sigma and on the rate at each new start.")


class Restarts(OpenES):
    """OpenES that plays more episodes when it stalls, widens where fitness is flat, and in the end starts again."""

    Settings = RestartSettings
    stored: ClassVar[tuple[str, ...]] = (
        *OpenES.stored,
        "origin",
        "began",
        "started",
        "stalled",
        "width",
        "means",
        "first",
        "best",
    )

    def start(self) -> None:
        self.origin, self.started = self.mean.copy(), 0
        self._begin(0)

    def _begin(self, generation: int) -> None:
        super().start()
        self.mean = self.origin.copy()
        self.began = generation
        self.started += 1
        self.stalled = 0
        self.width = 1.0
        self.means, self.first, self.best = np.zeros(self.settings.window), np.nan, -np.inf

    @property
    def age(self) -> int:
        return self.generation - self.began

    @property
    def scale(self) -> float:
        return self.width * REFINEMENT**self.stalled * self.settings.wider ** (self.started - 1)

    def repeats(self) -> int:
        return 2**self.stalled

    def has_ended(self) -> bool:
        return self.stalled >= self.settings.stalls and self.started >= self.settings.starts

    def ask(self) -> np.ndarray:
        if self.stalled >= self.settings.stalls:
            self._begin(self.generation)
        return super().ask()

    def update(self, candidates: np.ndarray, fitness: np.ndarray) -> None:
        super().update(candidates, fitness)
        finite, place = bounded(fitness), self.age % self.settings.window
        flat = not np.ptp(finite[: len(finite) // 2 * 2].reshape(-1, 2), axis=1).any()
        lost = flat and finite.mean() <= np.nan_to_num(self.first, nan=np.inf)
        self.width = min(self.width * WIDENING, WIDEST) if lost else max(self.width * NARROWING, 1.0)
        self.means[place], self.first = finite.mean(), float(np.nan_to_num(self.first, nan=finite.mean()))
        if place == self.settings.window - 1:
            mean, error = float(self.means.mean()), np.diff(self.means).std() / np.sqrt(len(self.means))
            self.stalled += int(mean <= self.best + max(error, GAIN * abs(mean - self.first)))
            self.best = max(self.best, mean)
