"""From an observation to a brain's inputs: pictures to features, choices to one-hot values, and normalisation."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from gymnasium import Space, spaces

from evosoma.brains.ops.vectors import SPAN, compiled
from evosoma.brains.plan import OBSERVATION, Op, Plan, arguments_of
from evosoma.brains.vision import FrontEnd, is_picture
from evosoma.common.arrays import Arrays, fitting, read_only
from evosoma.common.flat import Flat
from evosoma.common.settings import MAX_INPUTS
from evosoma.errors import InputError
from evosoma.loop.episodes import DOUBLE
from evosoma.loop.policy_batch import BoundOp, Functions
from evosoma.math import clip
from evosoma.simd import ADDRESS, FLOAT, INT, Pointer, call, callback, record, view

MOST_DEVIATIONS = 10.0  # a normalised input is cut here: one that was constant in training has almost no spread
FAR = 1e6  # what an infinite input counts as where inputs are not normalised
INPUT_SUMS = "input_sums"
"""A metric: each input's finite values summed, then their squares, and then its infinite values counted."""

_SIGHT = record(source=INT, target=INT, function=ADDRESS, workspace=ADDRESS)


def _see(sight: Pointer, slots: Pointer, count: int) -> None:
    for s in range(count):
        slot = view(slots[s], FLOAT)
        call(sight.function, sight.workspace, slot + sight.source, slot + sight.target)


@dataclass(frozen=True, eq=False)
class See(Op):
    front: FrontEnd

    def compile(self, plan: Plan) -> None:
        forward = Functions(callback(_see, _SIGHT, ADDRESS, int))
        ends = {"source": plan.place(self.source), "target": plan.place(self.target)}
        self.front.open()  # It compiles here, and not in several threads.

        def bind(slots: int, recorded: bool) -> BoundOp:
            function, workspace = self.front.open()
            return BoundOp(
                forward, arguments_of(_SIGHT, function=function, workspace=workspace.ctypes.data, **ends), workspace
            )

        plan.add_with_memory(bind)


def _one_hot(span: Pointer, slots: Pointer, count: int) -> None:
    for s in range(count):
        source, target = view(slots[s], FLOAT) + span.source, view(slots[s], FLOAT) + span.target
        for i in range(span.data):
            choices = view(span.shared, INT)[i]
            target[0] = source[i]
            for choice in range(choices):
                target[choice] = np.float32(choice) == source[i]
            target += max(choices, 1)


@dataclass(frozen=True, eq=False)
class OneHot(Op):
    """A value with `choices` becomes that many, of which one is 1. A value with none is copied."""

    choices: np.ndarray

    def compile(self, plan: Plan) -> None:
        plan.add(compiled(_one_hot), SPAN, data=len(self.choices), shared=plan.share(self.choices), **plan.ends(self))


def _make_finite(span: Pointer, slots: Pointer, count: int) -> None:
    for s in range(count):
        slot = view(slots[s], FLOAT)
        for i in range(span.count):
            x = slot[span.source + i]
            slot[span.target + i] = clip(x, -FAR, FAR) if np.isinf(x) else x


@dataclass(frozen=True, eq=False)
class Finite(Op):
    """Replaces infinite values by ±FAR."""

    def compile(self, plan: Plan) -> None:
        plan.add(compiled(_make_finite), SPAN, **plan.ends(self))


def _normalise(span: Pointer, slots: Pointer, count: int) -> None:
    n, source_at, target_at = span.count, span.source, span.target
    for s in range(count):
        slot = view(slots[s], FLOAT)
        centre, spread, sums = slot + span.data, slot + span.data + n, view(slot + span.sums, DOUBLE)
        infinite = False
        for i in range(n):
            x = slot[source_at + i]
            counted = np.float64(0.0 if np.isinf(x) else x)
            sums[i] += counted
            sums[n + i] += counted * counted
            slot[target_at + i] = clip((x - centre[i]) / spread[i], -MOST_DEVIATIONS, MOST_DEVIATIONS)
            infinite |= np.isinf(x)
        for i in range(n if infinite else 0):
            sums[2 * n + i] += np.isinf(slot[source_at + i])


def _report_sums(span: Pointer, slot: Pointer, out: Pointer) -> None:
    for i in range(3 * span.count):
        out[span.column + i] = view(slot + span.sums, DOUBLE)[i]


@functools.cache
def _normalising() -> Functions:
    return Functions(compiled(_normalise), metrics=callback(_report_sums, SPAN, FLOAT, DOUBLE))


@dataclass(frozen=True, eq=False)
class Normalise(Op):
    """`genes` are the places in the genome of each input's centre, and then of each one's spread."""

    genes: np.ndarray

    def compile(self, plan: Plan) -> None:
        data, sums = plan.reserve(2 * self.size), plan.reserve(6 * self.size)
        plan.add_genes(data + np.arange(2 * self.size), self.genes)
        column = plan.add_metrics(**{INPUT_SUMS: 3 * self.size})
        plan.add(_normalising(), SPAN, data=data, sums=sums, column=column, **plan.ends(self))


class Encoder:
    """A picture goes through the front end. All else is flattened, with discrete values one-hot."""

    def __init__(self, space: Space, rng: np.random.Generator, least_side: int = 1) -> None:
        self.flat = Flat(space)
        self.front = FrontEnd(space, rng) if isinstance(space, spaces.Box) and is_picture(space, least_side) else None
        self.size = self.front.features if self.front else int(spaces.flatdim(space))
        if not 1 <= self.size <= MAX_INPUTS:
            raise InputError(f"the observation has {self.size:,} values; a brain takes 1 to {MAX_INPUTS:,}")
        self.dtype = np.dtype(space.dtype) if self.front else FLOAT

    def adopt(self, frozen: Mapping[str, np.ndarray] | None) -> Arrays:
        """Give the front end any stored filters, and return those that it has."""
        if not self.front:
            return {}
        filters = self.front.frozen if frozen is None else fitting(frozen, self.front.frozen)
        self.front.frozen = {name: read_only(array) for name, array in filters.items()}
        return self.front.frozen

    def ops(self, statistics: np.ndarray) -> list[Op]:
        """`statistics` are the `genes` of Normalise, or empty."""
        ops: list[Op] = []
        if self.front:
            ops.append(See(OBSERVATION, "features", self.size, self.front))
        elif (choices := self.flat.choices()).any():
            ops.append(OneHot(OBSERVATION, "features", self.size, choices))
        last = ops[-1].target if ops else OBSERVATION
        if statistics.size:
            ops.append(Normalise(last, "input", self.size, statistics))
        elif any(isinstance(leaf.space, spaces.Box) and not leaf.space.is_bounded() for leaf in self.flat.leaves):
            ops.append(Finite(last, "input", self.size))
        return ops
