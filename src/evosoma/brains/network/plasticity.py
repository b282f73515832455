"""Hebbian plasticity: the two ABCD rules, and the stage that applies one to a link's own weights."""

import functools
from collections.abc import Sequence

from evosoma.brains.network.firing import ROW
from evosoma.brains.network.projection import WIDE, wide_outputs
from evosoma.math import clip
from evosoma.simd import ADDRESS, FLOAT, INT, NATIVE, Lanes, Pointer, callback, inline, load, record, store, take, view

PLASTIC_GENES = 5  # η, A, B, C, D
BOUND = 6.0  # a plastic weight stays within this many times brain.spread

PLASTIC = record(source=INT, inputs=INT, target=INT, outputs=INT, own=INT, genes=INT, source_genes=INT, bound=FLOAT)
"""Places in a body, in floats. At `genes` are five rows for each vector of weights or, by neuron, of target neurons."""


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


@functools.cache
def learning(neuronal: bool) -> int:
    def learn(link: Pointer, bodies: Pointer, count: int) -> None:
        inputs, edge, bound = link.inputs, wide_outputs(link.outputs), link.bound
        for b in range(count):
            body = view(bodies[b], FLOAT)
            source, weights, genes = body + link.source, body + link.own, body + link.genes
            source_genes = body + link.source_genes
            for first in range(0, link.outputs, NATIVE):
                width = WIDE if first < edge else NATIVE
                column = weights + first // width * width * inputs + first % width
                post = load(body + link.target + first, NATIVE)
                rows = view(genes + PLASTIC_GENES * first * (1 if neuronal else inputs), ROW)
                target = take(rows, PLASTIC_GENES)
                for i in range(inputs):
                    if neuronal:
                        change = by_neuron(
                            take(source_genes + PLASTIC_GENES * i, PLASTIC_GENES), target, source[i], post
                        )
                    else:
                        change = by_synapse(take(rows + PLASTIC_GENES * i, PLASTIC_GENES), source[i], post)
                    store(column + i * width, clip(load(column + i * width, NATIVE) + change, -bound, bound))

    return callback(learn, PLASTIC, ADDRESS, int)
