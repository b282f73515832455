"""One move of a spiking network, in ticks of 1 ms, for any kind of neuron and of synapse.

It is driven by events: unless its neurons are clocked, an assembly that no spike reaches in a tick is not touched.
"""

from collections.abc import Callable

import numpy as np

from evosoma.brains.spiking.memory import (
    ASSEMBLY,
    BUCKETS,
    ROW,
    ROW_SHIFT,
    SIZE,
    TARGET_MASK,
    TARGET_SHIFT,
    WIDTH,
)
from evosoma.brains.spiking.parts import NeuronPart, SynapsePart
from evosoma.math import where
from evosoma.simd import FLOAT, INT, Pointer, bits, inline, load, splat, store, view
from evosoma.simd.words import count_bits, lowest_bit, prefetch

LOOK_AHEAD = 12  # rows to fetch before their turn


@inline
def _send(net: Pointer, neuron: int, now: int) -> None:
    """Queue a neuron's spike on each of its rows."""
    axons, queue, capacity = view(net.axons, INT), view(net.queue, INT), net.capacity
    first_axon = view(net.first_axon, INT)
    for i in range(first_axon[neuron], first_axon[neuron + 1]):
        axon = axons[i]
        bucket = (axon + 2 * now) & (BUCKETS - 1)
        place = net.queued[bucket]
        queue[bucket * capacity + place], net.queued[bucket] = axon, place + 1


@inline
def _sort_inputs(net: Pointer) -> None:
    """Input i fires at latencies[i] ms, if that lies within the move."""
    next_input, latencies = view(net.next_input, INT), view(net.latencies, FLOAT)
    for ms in range(net.move_ms):
        net.first_input[ms] = -1
    for first in range(0, net.inputs, WIDTH):
        times = load(latencies + first, WIDTH)
        firing = bits((times >= 0) & (times < net.move_ms)) & ((1 << min(net.inputs - first, WIDTH)) - 1)
        while firing:
            neuron = first + lowest_bit(firing)
            ms = int(latencies[neuron])
            next_input[neuron], net.first_input[ms] = net.first_input[ms], neuron
            firing &= firing - 1


def simulator(neurons: NeuronPart, synapses: SynapsePart) -> Callable[..., None]:
    """Gives run_move(net, plastic, reward, pain)."""
    clocked, integrate, potential = neurons.clocked, neurons.integrate, neurons.potential
    signed = synapses.signed
    stride = synapses.stride
    arrive = synapses.arrive
    fire = synapses.fire
    finish = synapses.finish

    @inline
    def deliver(net: Pointer, now: int, inhibitory: bool, plastic: bool) -> None:
        """Add the weights of the rows of one side that a spike reaches now to their targets' inflow."""
        bucket = (2 * now + inhibitory) & (BUCKETS - 1)
        queue, count = view(net.queue, INT) + bucket * net.capacity, net.queued[bucket]
        assemblies, touched, rows = view(net.assemblies, ASSEMBLY), view(net.touched, FLOAT), view(net.synapses, ROW)
        for i in range(count):
            coming = view(rows + (queue[i + LOOK_AHEAD] >> ROW_SHIFT) * stride, FLOAT)
            prefetch(coming)
            prefetch(coming + WIDTH // 2)
            row, index = queue[i] >> ROW_SHIFT, (queue[i] >> TARGET_SHIFT) & TARGET_MASK
            target = assemblies + index
            weight = arrive(net, target, row, now, inhibitory) if plastic else rows[row * stride]
            target.inflow += -weight if inhibitory else weight
            touched[index] = 1
        net.queued[bucket] = 0
        net.arrivals += count

    @inline
    def update(net: Pointer, index: int, ms: int, plastic: bool) -> None:
        assembly, now = view(net.assemblies, ASSEMBLY) + index, net.now + ms
        fires = integrate(net, index, now)
        assembly.inflow, fired = 0, bits(fires)
        if fired:
            assembly.fired_at = where(fires, np.float32(now), assembly.fired_at)
            assembly.spikes += count_bits(fired)
            if plastic:
                fire(net, index, fires, now)
            if net.raster:
                view(net.raster, INT)[ms * (net.code.internal + net.code.motors) + index] = fired
            while fired and index < net.code.internal:
                _send(net, net.inputs + SIZE * index + lowest_bit(fired), now)
                fired &= fired - 1

    @inline
    def tick(net: Pointer, ms: int, plastic: bool) -> None:
        now, targets, touched = net.now + ms, net.code.internal + net.code.motors, view(net.touched, FLOAT)
        bucket = 2 * now & (BUCKETS - 1)
        if not clocked and net.queued[bucket] + net.queued[bucket + 1] == 0:
            return
        deliver(net, now, False, plastic)
        if not signed:
            deliver(net, now, True, plastic)
        for first in range(0, targets, WIDTH):
            due = (1 << min(targets - first, WIDTH)) - 1 if clocked else bits(load(touched + first, WIDTH) > 0)
            store(touched + first, splat(0.0, WIDTH))
            while due:
                update(net, first + lowest_bit(due), ms, plastic)
                due &= due - 1

    @inline
    def run_move(net: Pointer, plastic: bool, reward: np.float32, pain: np.float32) -> None:
        targets = net.code.internal + net.code.motors
        for motor in range(net.code.internal, targets):
            view(net.assemblies, ASSEMBLY)[motor].spikes = 0
        for i in range(net.move_ms * targets if net.raster else 0):
            view(net.raster, INT)[i] = 0
        _sort_inputs(net)
        for ms in range(net.move_ms):
            neuron = net.first_input[ms]
            while neuron >= 0:
                _send(net, neuron, net.now + ms)
                neuron = view(net.next_input, INT)[neuron]
            tick(net, ms, plastic)
            for index in range(targets if net.potentials else 0):
                view(net.potentials, ROW)[ms * targets + index] = potential(net, index, net.now + ms)
        if plastic:
            finish(net, reward, pain)
        net.now += net.move_ms

    return run_move
