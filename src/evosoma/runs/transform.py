"""From the points that a search sees to genomes."""

import numpy as np

from evosoma.brains.model import Model
from evosoma.brains.ops.encoder import INPUT_SUMS
from evosoma.common.arrays import Arrays, fitting
from evosoma.simd import kernel
from evosoma.tasks.task import Task

LEAST_SPREAD = 1e-6  # of an input's size: one that varies less counts as constant
_STATE = ("origin", "scale", "sums", "steps", "statistics", "learns")


@kernel
def _place(points: np.ndarray, origin: np.ndarray, scale: np.ndarray, genomes: np.ndarray) -> None:
    """One pass in place of NumPy's three: the other cores wait for it."""
    for row in range(len(points)):
        for gene in range(len(origin)):
            genomes[row, gene] = origin[gene] + scale[gene] * points[row, gene]


class GenomeTransform:
    """A genome is origin + scale·point, and then the running centre and spread of each input that is normalised."""

    def __init__(self, model: Model, task: Task, parent: np.ndarray | None) -> None:
        self.model = model
        self.origin, self.scale = model.coordinates(*task.typical_observation())
        self.sums, self.steps = np.zeros(3 * model.normalised), np.zeros(1)
        self.statistics = np.repeat([0.0, 1.0], model.normalised)
        self.learns = np.array(parent is None)  # A parent's genes are tuned to its own statistics.
        if parent is not None:
            self.origin, self.statistics = np.split(parent.astype(np.float64), [model.genes])

    def genomes(self, points: np.ndarray) -> np.ndarray:
        genomes = np.empty((len(points), self.model.genome_size), np.float32)
        _place(self.model.mixed(points), self.origin, self.scale, genomes)
        genomes[:, self.model.genes :] = self.statistics
        return genomes

    def observe(self, outcome: Arrays) -> None:
        """Add the inputs of these episodes to the sums."""
        if self.sums.size and self.learns:
            sound = np.isfinite(outcome[INPUT_SUMS]).all(axis=1) & np.isfinite(outcome["returns"])
            self.sums = self.sums + outcome[INPUT_SUMS][sound].sum(axis=0)
            self.steps = self.steps + np.ceil(outcome["steps"][sound] / self.model.repeat).sum()

    def update_statistics(self) -> None:
        if self.sums.size and self.learns:
            first, second, infinite = np.split(self.sums, 3)
            mean, square = (first, second) / np.maximum(self.steps[0] - infinite, 1)
            spread = np.sqrt(np.maximum(square - mean**2, 0))
            self.statistics = np.concatenate([mean, np.where(spread > LEAST_SPREAD * abs(mean) + 1e-30, spread, 1.0)])

    def state(self) -> Arrays:
        return {name: getattr(self, name) for name in _STATE}

    def restore(self, state: Arrays) -> None:
        vars(self).update(fitting(state, self.state()))
