"""From a brain's outputs, each within ±1, to an action."""

from dataclasses import dataclass

import numpy as np
from gymnasium import Space, spaces

from evosoma.brains.ops.matrices import padded
from evosoma.brains.ops.vectors import SPAN, compiled
from evosoma.brains.plan import ACTION, Op, Plan
from evosoma.common.flat import Actions, Flat
from evosoma.common.settings import MAX_LAYER
from evosoma.errors import InputError
from evosoma.math import clip
from evosoma.simd import FLOAT, INT, NATIVE, Pointer, load, store, view

BINARY = -1  # as a number of choices: one output, whose sign decides


def _bound(span: Pointer, slots: Pointer, count: int) -> None:
    bounds = view(span.shared, FLOAT)
    for i in range(0, span.count, NATIVE):
        low, high = load(bounds + i, NATIVE), load(bounds + span.data + i, NATIVE)
        middle, half = 0.5 * high + 0.5 * low, 0.5 * high - 0.5 * low
        for s in range(count):
            slot = view(slots[s], FLOAT) + i
            store(slot + span.target, clip(middle + half * load(slot + span.source, NATIVE), low, high))


@dataclass(frozen=True, eq=False)
class Bound(Op):
    """Maps ±1 onto `low` to `high`, and cuts there."""

    low: np.ndarray
    high: np.ndarray

    def compile(self, plan: Plan) -> None:
        bounds = np.pad([self.low, self.high], [(0, 0), (0, padded(self.size) - self.size)])
        plan.add(compiled(_bound), SPAN, data=bounds.shape[1], shared=plan.share(bounds), **plan.ends(self))


def _choose(span: Pointer, slots: Pointer, count: int) -> None:
    for s in range(count):
        source, target = view(slots[s], FLOAT) + span.source, view(slots[s], FLOAT) + span.target
        for i in range(span.count):
            choices, best, top, nan = view(span.shared, INT)[i], 0, source[0], np.float32(0) * source[0]
            for choice in range(1, choices):
                x = source[choice]
                best, top, nan = choice if x > top else best, x if x > top else top, nan + np.float32(0) * x
            target[i] = top if choices == 0 else nan + np.float32(int(top > 0) if choices == BINARY else best)
            source += max(choices, 1)


@dataclass(frozen=True, eq=False)
class Choose(Op):
    """A value with `choices` is the index of the largest of that many outputs. One with none is its output."""

    choices: np.ndarray

    def compile(self, plan: Plan) -> None:
        plan.add(compiled(_choose), SPAN, shared=plan.share(self.choices), **plan.ends(self))


class Decoder:
    """`size` outputs make an action. `sigmoid` marks those of an action from 0 to 1."""

    def __init__(self, space: Space) -> None:
        self.size = Flat(space, "action").size and int(spaces.flatdim(space))
        if not 1 <= self.size <= MAX_LAYER:
            raise InputError(f"the action needs {self.size:,} outputs; a brain has 1 to {MAX_LAYER:,}")
        self.flat = flat = Actions(space)
        self.choices = flat.choices()
        for leaf in flat.leaves:
            if isinstance(leaf.space, spaces.MultiBinary):
                self.choices[leaf.span] = BINARY
        ends = np.where(flat.bounded, [flat.low, flat.high], [[-1], [1]])
        self.low, self.high = ends.repeat(self.choices.clip(1), axis=1).astype(np.float32)
        self.sigmoid = (self.low == 0) & (self.high == 1)

    def ops(self, outputs: str) -> list[Op]:
        if not self.choices.any():
            return [Bound(outputs, ACTION, self.size, self.low, self.high)]
        return [
            Bound(outputs, "scores", self.size, self.low, self.high),
            Choose("scores", ACTION, len(self.choices), self.choices),
        ]
