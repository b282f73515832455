"""Hebbian plasticity: the two ABCD rules, and the stage that applies one to a link's own weights."""

import functools
from collections.abc import Callable, Sequence

from evosoma.brains.network.projection import WIDE, wide_outputs
from evosoma.math import clip
from evosoma.simd import ADDRESS, FLOAT, INT, NATIVE, Lanes, Pointer, callback, inline, lanes, load, record, take, view

PLASTIC_GENES = 5  # η, A, B, C, D
BOUND = 6.0  # a plastic weight stays within this many times brain.spread

PLASTIC = record(source=INT, inputs=INT, target=INT, outputs=INT, own=INT, genes=INT, source_genes=INT, bound=FLOAT)
"""Places in a body, in floats. At `genes` are panels, with five rows for each input or, by neuron, five in all."""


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
    def adapt(link: Pointer, body: Pointer, first: int) -> None:
        inputs, bound = link.inputs, link.bound
        source, source_genes, post = (
            body + link.source,
            body + link.source_genes,
            load(body + link.target + first, width),
        )
        weights = view(body + link.own + first * inputs, row)
        genes = view(body + link.genes + PLASTIC_GENES * first * (1 if neuronal else inputs), row)
        target = take(genes, PLASTIC_GENES)
        for i in range(inputs):
            if neuronal:
                change = by_neuron(take(source_genes + PLASTIC_GENES * i, PLASTIC_GENES), target, source[i], post)
            else:
                change = by_synapse(take(genes + PLASTIC_GENES * i, PLASTIC_GENES), source[i], post)
            weights[i] = clip(weights[i] + change, -bound, bound)

    return adapt


@functools.cache
def learning(neuronal: bool) -> int:
    wide, narrow = _panel(WIDE, neuronal), _panel(NATIVE, neuronal)

    def learn(link: Pointer, bodies: Pointer, count: int) -> None:
        edge = wide_outputs(link.outputs)
        for b in range(count):
            for first in range(0, edge, WIDE):
                wide(link, view(bodies[b], FLOAT), first)
            for first in range(edge, link.outputs, NATIVE):
                narrow(link, view(bodies[b], FLOAT), first)

    return callback(learn, PLASTIC, ADDRESS, int)
