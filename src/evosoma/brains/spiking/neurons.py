"""The paper's neuron, a spike response model with a Dirac PSP, and neurons that follow a user's rule."""

import functools

import numpy as np

from evosoma.brains.spiking.loading import variation
from evosoma.brains.spiking.memory import ASSEMBLY, LEAK, MEMORY, NEURONS, RECOVERY, REFRACTORY, ROW, SIZE, WIDTH
from evosoma.brains.spiking.parts import NeuronPart, nothing
from evosoma.brains.spiking.rules import SpikingRule
from evosoma.math import clip, exp, maximum, minimum, where
from evosoma.simd import FLOAT, Lanes, Mask, Pointer, from_bits, in_lane, inline, inline_with_helpers, put, take, view

LIF_GENES = 2  # the logarithms of the factors on the time constant and on the threshold
SHORTEST_LEAK = 2.0  # ms
UNREACHABLE = 1e30  # the threshold of a spare lane
LEAST_FATIGUE = 1e-20  # keeps its decay out of the denormals


@functools.cache
def leaky(diverse: bool) -> NeuronPart:
    """A potential decays no slower than a raised threshold, so a neuron can fire only when a spike reaches it."""

    @inline
    def load(net: Pointer, index: int, genes: Pointer, seed: int) -> None:
        assembly, threshold = view(net.assemblies, ASSEMBLY) + index, net.threshold
        if diverse:
            assembly.leak_rate = 1 / clip(LEAK * exp(genes[0]), SHORTEST_LEAK, RECOVERY)
            threshold *= exp(genes[1])
        assembly.threshold = UNREACHABLE
        for neuron in range(SIZE):
            offset = variation(net, seed, SIZE * index + neuron)
            in_lane(assembly, neuron).threshold = threshold * (1 + net.threshold_spread * offset)

    @inline
    def potential(net: Pointer, index: int, now: int) -> Lanes:
        assembly = view(net.assemblies, ASSEMBLY) + index
        elapsed = min(now - assembly.updated_at, MEMORY)
        return assembly.potential * (
            exp(-minimum(elapsed * assembly.leak_rate, 20.0)) if diverse else net.leak[elapsed]
        )

    @inline
    def integrate(net: Pointer, index: int, now: int) -> Mask:
        assembly = view(net.assemblies, ASSEMBLY) + index
        raised = maximum(potential(net, index, now) + assembly.inflow, -net.threshold)
        raised = where(np.float32(now) - assembly.fired_at < REFRACTORY, 0, raised)
        fatigue = maximum(assembly.fatigue * net.recovery[min(now - assembly.updated_at, MEMORY)], LEAST_FATIGUE)
        fires = raised >= assembly.threshold + fatigue
        assembly.potential = where(fires, 0, raised)
        assembly.fatigue, assembly.updated_at = where(fires, fatigue + assembly.adaptation, fatigue), now
        return fires

    return NeuronPart(False, load, nothing, integrate, potential)


def ruled(rule: SpikingRule) -> NeuronPart:
    function, genes, states, varies = inline_with_helpers(rule.function), rule.genes, rule.states, len(rule.context)

    @inline
    def load(net: Pointer, index: int, own_genes: Pointer, seed: int) -> None:
        for neuron in range(SIZE):
            in_lane(view(net.assemblies, ASSEMBLY) + index, neuron).threshold = variation(
                net, seed, SIZE * index + neuron
            )

    @inline
    def rest(net: Pointer) -> None:
        for i in range(states * (net.code.internal + net.code.motors)):
            view(net.cells, ROW)[i] = 0.0

    @inline
    def potential(net: Pointer, index: int, now: int) -> Lanes:
        return view(net.cells, ROW)[index * states]

    @inline
    def integrate(net: Pointer, index: int, now: int) -> Mask:
        assembly, cells = view(net.assemblies, ASSEMBLY) + index, view(net.cells, ROW) + index * states
        own_genes = view(net.genes, FLOAT) + (net.code.projections * net.code.stride + index * genes)
        context = (assembly.threshold,)[:varies]
        result = function(take(own_genes, genes), assembly.inflow, *take(cells, states), *context)
        put(cells, result[1:])
        return result[0] & from_bits(NEURONS, WIDTH)

    return NeuronPart(True, load, rest, integrate, potential)
