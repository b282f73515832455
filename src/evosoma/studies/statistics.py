"""Summaries over seeds, after Agarwal et al., "Deep RL at the Edge of the Statistical Precipice" (2021)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

RESAMPLES = 2000
CONFIDENCE = 0.95


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def mean(scores: np.ndarray) -> np.ndarray:
    return scores.mean(axis=-1)


def interquartile_mean(scores: np.ndarray) -> np.ndarray:
    """The mean without the lowest and the highest quarter, each rounded down."""
    count = scores.shape[-1]
    return np.sort(scores)[..., count // 4 : count - count // 4].mean(axis=-1)


def bootstrap(statistic: Callable[[np.ndarray], np.ndarray], scores: Sequence[float]) -> Estimate:
    """A percentile interval, always from the same resamples."""
    resampled = statistic(np.random.default_rng(0).choice(scores, (RESAMPLES, len(scores))))
    low, high = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return Estimate(float(statistic(np.asarray(scores))), float(low), float(high))
