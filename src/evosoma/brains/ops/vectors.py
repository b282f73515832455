"""What the small ops share, and the ops that work on single values."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evosoma.brains.plan import Op, Plan
from evosoma.math import where
from evosoma.simd import ADDRESS, FLOAT, INT, NATIVE, Pointer, callback, load, record, store, view

SPAN = record(source=INT, target=INT, count=INT, data=INT, sums=INT, column=INT, shared=ADDRESS)
"""`count` floats go from `source` to `target` in each slot, with the help of its `data` or of `shared` memory."""


@functools.cache
def compiled(forward: Callable[..., None]) -> int:
    return callback(forward, SPAN, ADDRESS, int)


def _add(span: Pointer, slots: Pointer, count: int) -> None:
    for s in range(count):
        source, target = view(slots[s], FLOAT) + span.source, view(slots[s], FLOAT) + span.target
        for i in range(0, span.count, NATIVE):
            store(target + i, load(target + i, NATIVE) + load(source + i, NATIVE))


@dataclass(frozen=True, eq=False)
class Add(Op):
    """Adds the source to the target."""

    def compile(self, plan: Plan) -> None:
        plan.add(compiled(_add), SPAN, **plan.ends(self))


def _silence(span: Pointer, slots: Pointer, count: int) -> None:
    for s in range(count):
        values = view(slots[s], FLOAT) + span.target
        for i in range(span.count):
            values[i] = where(view(span.shared, FLOAT)[i] > 0, values[i], 0.0)


@dataclass(frozen=True, eq=False)
class Silence(Op):
    """Sets the target to zero where `alive` is."""

    alive: np.ndarray

    def compile(self, plan: Plan) -> None:
        plan.add(compiled(_silence), SPAN, shared=plan.share(self.alive), **plan.ends(self))
