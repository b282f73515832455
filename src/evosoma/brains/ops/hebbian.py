"""Hebbian plasticity: the two ABCD rules, and the op that applies one to a link's own weights."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from evosoma.brains.ops.matrices import WIDE, padded, panel_places, wide_outputs
from evosoma.brains.plan import Op, Plan
from evosoma.loop.policy_batch import HEADER
from evosoma.math import clip
from evosoma.simd import ADDRESS, FLOAT, INT, NATIVE, Lanes, Pointer, callback, inline, lanes, load, record, take, view

PLASTIC_GENES = 5  # η, A, B, C, D

PLASTIC = record(source=INT, inputs=INT, target=INT, outputs=INT, own=INT, genes=INT, source_genes=INT, bound=FLOAT)
"""Places in a slot. At `genes` are panels, with five rows for each input or, by neuron, five in all."""


@inline
def by_synapse(genes: Sequence[Lanes], pre: Lanes, post: Lanes) -> Lanes:
    """The change of a weight (Najarro & Risi 2020)."""
    rate, a, b, c, d = genes
    return rate * ((a * pre + c) * post + (b * pre + d))


@inline
def by_neuron(source: Sequence[Lanes], target: Sequence[Lanes], pre: Lanes, post: Lanes) -> Lanes:
    """The change of a weight, from the genes of the two neurons that it joins (after Ferigo et al. 2024)."""
    rate = 0.5 * source[0] + 0.5 * target[0]
    return rate * ((source[1] * pre) * (target[1] * post) + source[2] * pre + target[3] * post + source[4] * target[4])


def _panel(width: int, neuronal: bool) -> Callable[..., None]:
    row = lanes(width)

    @inline
    def adapt(link: Pointer, slot: Pointer, first: int) -> None:
        inputs, bound = link.inputs, link.bound
        source = slot + link.source
        source_genes = slot + link.source_genes
        post = load(slot + link.target + first, width)
        weights = view(slot + link.own + first * inputs, row)
        genes = view(slot + link.genes + PLASTIC_GENES * first * (1 if neuronal else inputs), row)
        target = take(genes, PLASTIC_GENES)
        for i in range(inputs):
            if neuronal:
                change = by_neuron(take(source_genes + PLASTIC_GENES * i, PLASTIC_GENES), target, source[i], post)
            else:
                change = by_synapse(take(genes + PLASTIC_GENES * i, PLASTIC_GENES), source[i], post)
            weights[i] = clip(weights[i] + change, -bound, bound)

    return adapt


@functools.cache
def _learning(neuronal: bool) -> int:
    wide, narrow = _panel(WIDE, neuronal), _panel(NATIVE, neuronal)

    def learn(link: Pointer, slots: Pointer, count: int) -> None:
        edge = wide_outputs(link.outputs)
        for s in range(count):
            if view(slots[s], HEADER).frozen:
                continue
            for first in range(0, edge, WIDE):
                wide(link, view(slots[s], FLOAT), first)
            for first in range(edge, link.outputs, NATIVE):
                narrow(link, view(slots[s], FLOAT), first)

    return callback(learn, PLASTIC, ADDRESS, int)


@dataclass(frozen=True, eq=False)
class Learn(Op):
    """Changes the weights of the projection into `link`, from the vectors `source` (pre) and `target` (post).

    `genes` are places in the genome: (inputs, outputs, 5). With `source_genes` of (inputs, 5), they are (outputs, 5).
    """

    link: str
    bound: float
    genes: np.ndarray
    source_genes: np.ndarray | None = None

    def compile(self, plan: Plan) -> None:
        weights, neuronal = plan.states[self.link], self.source_genes is not None
        inputs, outputs = weights.shape
        rows = PLASTIC_GENES * (1 if neuronal else inputs)
        genes, source_genes = plan.reserve(padded(outputs) * rows), plan.reserve(inputs * PLASTIC_GENES * neuronal)
        plan.add_genes(genes + panel_places(rows, outputs).T, self.genes if neuronal else self.genes.swapaxes(0, 1))
        if self.source_genes is not None:
            plan.add_genes(source_genes + np.arange(self.source_genes.size), self.source_genes)
        ends = {
            "source": plan.place(self.source),
            "inputs": inputs,
            "target": plan.place(self.target),
            "outputs": outputs,
        }
        places = {"own": weights[0, 0], "genes": genes, "source_genes": source_genes}
        plan.add(_learning(neuronal), PLASTIC, bound=self.bound, **places, **ends)
