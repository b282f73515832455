"""Play again the starts on which candidates differed most, since those tell a search the most.

After the "learnability" of Rutherford et al. (2024). A start that every candidate masters, or none does, is dropped.
"""

import numpy as np

from evosoma.common.arrays import Arrays, fitting


class Replay:
    def __init__(self, share: float) -> None:
        self.share, self.seeds = share, np.zeros(0, np.int64)

    def mixed(self, fresh: np.ndarray) -> np.ndarray:
        """The seeds of a generation: kept ones in place of the first fresh ones."""
        kept = self.seeds[: int(self.share * len(fresh))]
        return np.concatenate([kept, fresh[len(kept) :]])

    def observe(self, seeds: np.ndarray, returns: np.ndarray) -> None:
        """Both have a value for each episode."""
        if self.share:
            distinct, which, counts = np.unique(seeds, return_inverse=True, return_counts=True)
            returns = np.nan_to_num(returns, posinf=0, neginf=0)
            deviations = returns - (np.bincount(which, returns) / counts)[which]
            self.seeds = distinct[np.argsort(-np.bincount(which, abs(deviations)) / counts, kind="stable")]

    def state(self) -> Arrays:
        return {"seeds": self.seeds} if self.share else {}

    def restore(self, state: Arrays) -> None:
        if self.share:
            self.seeds = fitting(state, {"seeds": np.zeros(np.size(state.get("seeds", ())), np.int64)})["seeds"]
