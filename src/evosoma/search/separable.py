"""CMA-ES with a diagonal covariance (Ros & Hansen 2008), with the active update."""

from typing import ClassVar

import numpy as np

from evosoma.search.adaptation import Adaptation

LEAST_SCALE = 1e-20  # of the largest; well above float32's denormals


class SeparableCMAES(Adaptation):
    """CMA-ES that learns one scale for each gene, in linear time."""

    stored: ClassVar[tuple[str, ...]] = (*Adaptation.stored, "scales")

    def start(self) -> None:
        super().start()
        self.scales = np.ones(self.genes)

    def haste(self) -> float:
        return (self.genes + 2) / 3

    def stretch(self, normal: np.ndarray) -> np.ndarray:
        return normal * self.scales.astype(np.float32)

    def learn(self, keep: float, ranked: np.ndarray, weights: np.ndarray) -> None:
        change = keep + self.c_one * self.path**2 + weights.astype(np.float32) @ np.square(ranked, out=ranked)
        root = np.sqrt(np.maximum(change, LEAST_SCALE))
        scales = self.scales * root
        self.path, self.sigma = self.path / root, self.sigma * float(scales.max())
        self.scales = np.maximum(scales / scales.max(), LEAST_SCALE)
