"""The small stages: seeing, normalising, adding and moving."""

import functools
from collections.abc import Callable

import numpy as np

from evosoma.math import clip
from evosoma.simd import ADDRESS, FLOAT, INT, NATIVE, Pointer, call, callback, load, record, store, view

DOUBLE = np.dtype(np.float64)
MOST_DEVIATIONS = 10.0  # a normalised input is cut here: one that was constant in training has almost no spread

SPAN = record(source=INT, target=INT, count=INT, data=INT, sums=INT, function=ADDRESS, shared=ADDRESS)
"""`count` floats go from `source` to `target` in each body, with the help of its `data` or of `shared` memory."""


def see(span: Pointer, bodies: Pointer, count: int) -> None:
    for b in range(count):
        body = view(bodies[b], FLOAT)
        call(span.function, span.shared, body + span.source, body + span.target)


def normalise(span: Pointer, bodies: Pointer, count: int) -> None:
    """It also sums each input and its square over the episode, for the next generation's statistics."""
    n = span.count
    for b in range(count):
        body = view(bodies[b], FLOAT)
        centre, spread, sums = body + span.data, body + span.data + n, view(body + span.sums, DOUBLE)
        for i in range(n):
            x = body[span.source + i]
            sums[i] += x
            sums[n + i] += np.float64(x) * x
            body[span.target + i] = clip((x - centre[i]) / spread[i], -MOST_DEVIATIONS, MOST_DEVIATIONS)


def add(span: Pointer, bodies: Pointer, count: int) -> None:
    for b in range(count):
        source, target = view(bodies[b], FLOAT) + span.source, view(bodies[b], FLOAT) + span.target
        for i in range(0, span.count, NATIVE):
            store(target + i, load(target + i, NATIVE) + load(source + i, NATIVE))


def move(span: Pointer, bodies: Pointer, count: int) -> None:
    """From outputs within ±1 to actions within their bounds."""
    bounds = view(span.shared, FLOAT)
    for i in range(0, span.count, NATIVE):
        low, high = load(bounds + i, NATIVE), load(bounds + span.count + i, NATIVE)
        middle, half = 0.5 * high + 0.5 * low, 0.5 * high - 0.5 * low
        for b in range(count):
            body = view(bodies[b], FLOAT) + i
            store(body + span.target, clip(middle + half * load(body + span.source, NATIVE), low, high))


@functools.cache
def compiled(stage: Callable[..., None]) -> int:
    return callback(stage, SPAN, ADDRESS, int)
