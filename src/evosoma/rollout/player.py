"""A player plays episodes of one task with one brain. Nothing above it knows which system is running."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from evosoma.brains.brain import Brain
from evosoma.tasks.task import Task

Outcome = dict[str, np.ndarray]
"""A row for each episode under each key: "returns", "steps" (live ones), and whatever else the player measures."""


class Batch(NamedTuple):
    """Episode i is genomes[who[i]] from the start that seeds[i] gives. Its outcome depends on nothing else."""

    genomes: np.ndarray
    who: np.ndarray
    seeds: np.ndarray
    training: bool = False
    control: str | None = None
    horizon: int | None = None
    """Steps after which an episode is cut short."""

    def part(self, episodes: slice) -> "Batch":
        needed, who = np.unique(self.who[episodes], return_inverse=True)
        return self._replace(genomes=self.genomes[needed], who=who, seeds=self.seeds[episodes])


class Player:
    in_threads: ClassVar[bool] = True
    """Whether `play` leaves the GIL alone and may run in several threads at once. If not, it gets processes."""
    controls: ClassVar[tuple[str, ...]] = ()
    """What `evaluate --control` may name."""
    totals: ClassVar[tuple[str, ...]] = ()
    """Further keys of the outcome that a run adds up over its training episodes and reports."""

    def __init__(self, task: Task, brain: Brain) -> None:
        self.task, self.brain = task, brain

    def play(self, batch: Batch) -> Outcome:
        """Play a whole batch on the calling thread."""
        raise NotImplementedError

    def share(self, episodes: int, workers: int) -> int:
        """How many episodes of a batch to hand a thread at once."""
        return -(-episodes // (4 * workers))

    def log_columns(self, outcome: Outcome) -> dict[str, float]:
        """Further columns of log.csv, from a generation's training episodes. The keys never vary."""
        return {}

    def findings(self, outcome: Outcome) -> dict[str, Any]:
        """Further results of `evaluate`: numbers, or tables of numbers."""
        return {}
