"""What the numbers of a genome mean. A gene is three of them: a source, a target and a starting weight.

Only a number's fractional part matters. So any numbers are a valid genome, and adding an even draw from −1 to 1 to a
gene makes it a random one.
"""

from typing import NamedTuple

import numpy as np

from evosoma.brains.spiking.network import GENE

GENE_SIZE = 3
_SIGNS = np.array([1, 1, 1, -1])  # so a quarter of random genes are inhibitory
_EXCITATORY, _INHIBITORY = 0.375, 0.875  # numbers that pick them


class Projection(NamedTuple):
    """All-to-all synapses between two assemblies, by name, and their weight at birth: 0.5 or −0.5."""

    source: str
    target: str
    weight: float


def _pick(numbers: np.ndarray, choices: np.ndarray | int) -> np.ndarray:
    return (np.floor(numbers * choices) % choices).astype(int)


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
        genes["source"], choice = _pick(source, self.sensors + self.reach), _pick(target, self.reach + self.motors)
        genes["target"] = np.where(choice < self.reach, choice, choice - self.reach + self.internal)
        reflex = (genes["source"] < self.sensors) & (choice >= self.reach)
        genes["sign"] = _SIGNS[_pick(weight, len(_SIGNS))] * (weight != 0) * (self.reflexes | ~reflex)
        return genes

    def encode(self, place: int, source: int, target: int, sign: float) -> tuple[float, float, float]:
        """The three numbers of the gene at a place."""
        reach = self.reach[place]
        choice = target if target < self.internal else target - self.internal + reach
        weight = _INHIBITORY if sign < 0 else _EXCITATORY
        return (source + 0.5) / (self.sensors + reach), (choice + 0.5) / (reach + self.motors), weight
