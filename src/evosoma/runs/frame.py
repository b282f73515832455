"""From the points that a search sees to the genomes that a brain is born with."""

import numpy as np

from evosoma.arrays import Arrays, fitting
from evosoma.rollout.player import Outcome
from evosoma.runs.agent import Agent
from evosoma.runs.experiment import Experiment
from evosoma.simd import kernel

LEAST_SPREAD = 1e-6  # of an input's size: one that varies less counts as constant


@kernel
def _place(points: np.ndarray, origin: np.ndarray, scale: np.ndarray, genomes: np.ndarray) -> None:
    """One pass in place of NumPy's three: the other cores wait for it."""
    for row in range(len(points)):
        for gene in range(len(origin)):
            genomes[row, gene] = origin[gene] + scale[gene] * points[row, gene]


class Frame:
    """A genome is origin + scale·point, and then the running centre and spread of each input that is normalised."""

    def __init__(self, experiment: Experiment, parent: Agent | None) -> None:
        brain = experiment.brain
        self.origin, self.scale = brain.coordinates(*experiment.task.typical_observation())
        self.sums, self.steps = np.zeros(2 * brain.senses), np.zeros(1)
        self.senses = np.repeat([0.0, 1.0], brain.senses)
        self.learns = np.array(parent is None)  # A parent's genes are tuned to its own statistics.
        if parent:
            self.origin, self.senses = np.split(parent.genome.astype(np.float64), [brain.genes])

    def genomes(self, points: np.ndarray) -> np.ndarray:
        genes = len(self.origin)
        genomes = np.empty((len(points), genes + len(self.senses)), np.float32)
        _place(points, self.origin, self.scale, genomes)
        genomes[:, genes:] = self.senses
        return genomes

    def observe(self, outcome: Outcome) -> None:
        if not self.sums.size or not self.learns:
            return
        sound = np.isfinite(outcome["sums"]).all(axis=1) & np.isfinite(outcome["returns"])
        self.sums, self.steps = (
            self.sums + outcome["sums"][sound].sum(axis=0),
            self.steps + outcome["steps"][sound].sum(),
        )
        mean, square = np.split(self.sums / max(self.steps[0], 1), 2)
        spread = np.sqrt(np.maximum(square - mean**2, 0))
        self.senses = np.concatenate([mean, np.where(spread > LEAST_SPREAD * abs(mean) + 1e-30, spread, 1.0)])

    def state(self) -> Arrays:
        return dict(vars(self))

    def restore(self, state: Arrays) -> None:
        vars(self).update(fitting(state, self.state()))
