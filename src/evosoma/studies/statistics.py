"""Summaries over seeds, after Agarwal et al., "Deep RL at the Edge of the Statistical Precipice" (2021)."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

RESAMPLES = 2000
CONFIDENCE = 0.95


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def _estimate(statistic: Callable[..., Any], *samples: Sequence[float]) -> Estimate:
    """With a percentile-bootstrap interval, always from the same resamples. One seed gives no interval."""
    from scipy import stats

    value = float(statistic(*map(np.asarray, samples), axis=-1))
    if min(map(len, samples)) < 2 or not np.isfinite(value):
        return Estimate(value, value, value)
    options = {"n_resamples": RESAMPLES, "confidence_level": CONFIDENCE, "method": "percentile", "rng": 0}
    return Estimate(value, *map(float, stats.bootstrap(samples, statistic, **options).confidence_interval))


def mean(scores: Sequence[float]) -> Estimate:
    return _estimate(np.mean, scores)


def interquartile_mean(scores: Sequence[float]) -> Estimate:
    """The mean without the lowest and the highest quarter, each rounded down."""
    from scipy import stats

    return _estimate(functools.partial(stats.trim_mean, proportiontocut=0.25), scores)


def difference(first: Sequence[float], second: Sequence[float]) -> Estimate:
    """Of the means of two sets of seeds, which are resampled apart."""
    return _estimate(lambda a, b, axis: a.mean(axis) - b.mean(axis), first, second)
