"""What the numbers of a genome mean. A gene is three of them: a source, a target and a starting weight.

Any numbers are a valid genome, and numbers drawn evenly from −1 to 1 are a random one.
"""

from typing import NamedTuple

import numpy as np

from evosoma.brains.spiking.network import GENE

GENE_SIZE = 3
INHIBITORY_BELOW = -0.5  # so a quarter of random genes are inhibitory


class Projection(NamedTuple):
    """All-to-all synapses between two assemblies, by name, and their weight at birth: 0.5 or −0.5."""

    source: str
    target: str
    weight: float


class Code(NamedTuple):
    """`reach` is how many internal assemblies each gene chooses from."""

    sensors: int
    internal: int
    motors: int
    reach: np.ndarray
    reflexes: bool

    def decode(self, genomes: np.ndarray) -> np.ndarray:
        """GENE records, a row for each genome. A weight of exactly 0 means that the gene is absent."""
        numbers = np.nan_to_num(genomes.astype(np.float64), posinf=0, neginf=0).reshape(len(genomes), -1, GENE_SIZE)
        source, target, weight = np.moveaxis(numbers, -1, 0)
        genes = np.zeros(weight.shape, GENE)
        genes["source"] = np.abs(source) % 1 * (self.sensors + self.reach)
        choice = (np.abs(target) % 1 * (self.reach + self.motors)).astype(int)
        genes["target"] = np.where(choice < self.reach, choice, choice - self.reach + self.internal)
        reflex = (genes["source"] < self.sensors) & (choice >= self.reach)
        genes["sign"] = np.where(weight < INHIBITORY_BELOW, -1, 1) * (weight != 0) * (self.reflexes | ~reflex)
        return genes

    def encode(self, place: int, source: int, target: int, sign: float) -> tuple[float, float, float]:
        """The three numbers of the gene at a place."""
        reach = self.reach[place]
        choice = target if target < self.internal else target - self.internal + reach
        return (source + 0.5) / (self.sensors + reach), (choice + 0.5) / (reach + self.motors), np.sign(sign)
