"""Active CMA-ES with a full covariance matrix (Hansen 2016; Jastrebski & Arnold 2006), on a Cholesky factor.

C = A·(kept·M)·Aᵀ. Each generation adds to M, which stays near the identity and so suits float32 at any condition of C.
Once M may have changed by STALENESS, its Cholesky factor is multiplied into A and M starts again.
"""

from typing import Any, ClassVar

import numpy as np
from scipy.linalg import blas, lapack

from evosoma.search.adaptation import Adaptation

STALENESS = 0.002
LONGEST_GAP = 200  # generations
RIDGE = 1e-6  # keeps M definite in float32 where a huge population replaces all of it at once


class CMAES(Adaptation):
    """Full active CMA-ES, for up to a few thousand genes."""

    stored: ClassVar[tuple[str, ...]] = (*Adaptation.stored, "factor", "change", "kept")

    @classmethod
    def memory(cls, genes: int, settings: Any) -> int:
        return super().memory(genes, settings) + 16 * genes**2  # two float32 matrices, and their copies on resume

    def start(self) -> None:
        super().start()
        self.gap = int(np.clip(STALENESS / (self.c_one + self.c_mu), 1, LONGEST_GAP))
        self.factor, self.change = (np.eye(self.genes, dtype=np.float32, order="F") for _ in range(2))
        self.kept = 1.0

    def stretch(self, normal: np.ndarray) -> np.ndarray:
        return blas.strmm(1.0, self.factor, normal.T, lower=True).T

    def learn(self, keep: float, ranked: np.ndarray, weights: np.ndarray) -> None:
        self.kept *= max(keep, RIDGE)
        ranked *= np.sqrt(abs(weights), dtype=np.float32)[:, None]
        good = np.vstack([ranked[: self.parents], np.sqrt(self.c_one) * self.path], dtype=np.float32)
        for sign, rows in ((1, good), (-1, ranked[self.parents :])):
            blas.ssyrk(sign / self.kept, rows.T, beta=1.0, c=self.change, lower=True, overwrite_c=True)
        if (self.generation + 1) % self.gap == 0:
            self._factorise()

    def _factorise(self) -> None:
        root, failed = lapack.spotrf(self.change, lower=True, overwrite_a=True)
        if not failed:  # Rounding alone can make it fail, and then this one update is dropped.
            blas.strmm(1.0, root, self.factor, side=1, lower=True, overwrite_b=True)
            self.path = blas.strsv(root, self.path, lower=True).astype(np.float64) / np.sqrt(self.kept)
            # The scale moves into σ, a float64, so that A neither overflows nor falls into denormals.
            size = float(np.diagonal(self.factor).max())
            self.factor /= size
            self.sigma *= size * float(np.sqrt(self.kept))
        self.change[...], self.kept = 0.0, 1.0
        np.fill_diagonal(self.change, 1.0)
