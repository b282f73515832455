"""The spike response model with a Dirac PSP, in ticks of 1 ms.

It is driven by events. A potential decays faster than a raised threshold, so a neuron can fire only in a tick in which
a spike reaches it: other assemblies are not touched, and catch up on their decay later.
"""

import numpy as np

from evosoma.brains.spiking import plasticity
from evosoma.brains.spiking.network import (
    ASSEMBLY,
    BUCKETS,
    MEMORY,
    REFRACTORY,
    ROW,
    ROW_SHIFT,
    SIZE,
    TARGET_MASK,
    TARGET_SHIFT,
    WIDTH,
)
from evosoma.math import maximum, where
from evosoma.simd import FLOAT, INT, Pointer, bits, inline, load, routine, splat, store, view
from evosoma.simd.words import count_bits, lowest_bit, prefetch

NEITHER, LEFT, RIGHT, BOTH = range(4)  # what a pair of motors decides
LEAST_FATIGUE = 1e-20  # keeps its decay out of the denormals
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
def _deliver(net: Pointer, now: int, inhibitory: bool, plastic: bool) -> None:
    """Add the weights of the rows of one sign that a spike reaches now to their targets' inflow."""
    bucket = (2 * now + inhibitory) & (BUCKETS - 1)
    queue, count, time = view(net.queue, INT) + bucket * net.capacity, net.queued[bucket], np.float32(now)
    assemblies, touched = view(net.assemblies, ASSEMBLY), view(net.touched, FLOAT)
    weights, arrived_at = view(net.weights, ROW), view(net.arrived_at, FLOAT)
    for i in range(count):
        coming = view(weights + (queue[i + LOOK_AHEAD] >> ROW_SHIFT), FLOAT)
        prefetch(coming)
        prefetch(coming + WIDTH // 2)
        row, index = queue[i] >> ROW_SHIFT, (queue[i] >> TARGET_SHIFT) & TARGET_MASK
        target, weight = assemblies + index, weights[row]
        if plastic:
            if inhibitory:
                weight = plasticity.inhibitory_after_spikes(net, target, weight, arrived_at[row])
                weights[row] = plasticity.inhibitory_after_arrival(net, target, weight, time)
            else:
                weight = plasticity.excitatory_after_spikes(net, target, weight, arrived_at[row])
                weights[row] = plasticity.excitatory_after_arrival(net, target, weight, time)
            arrived_at[row] = time
        target.inflow += -weight if inhibitory else weight
        touched[index] = 1
    net.queued[bucket] = 0
    net.arrivals += count


@inline
def _integrate(net: Pointer, assembly: Pointer, now: int, plastic: bool) -> int:
    """Take in an assembly's inflow, and give the bit set of the neurons that fire."""
    elapsed, time = min(now - assembly.updated_at, MEMORY), np.float32(now)
    potential = maximum(assembly.potential * net.leak[elapsed] + assembly.inflow, -net.threshold)
    potential = where(time - assembly.fired_at < REFRACTORY, 0, potential)
    fatigue = maximum(assembly.fatigue * net.recovery[elapsed], LEAST_FATIGUE)
    fires = potential >= assembly.threshold + fatigue
    assembly.potential = where(fires, 0, potential)
    assembly.fatigue = where(fires, fatigue + assembly.adaptation, fatigue)
    assembly.inflow, assembly.updated_at = 0, now
    fired = bits(fires)
    if fired:
        assembly.fired_at = where(fires, time, assembly.fired_at)
        assembly.spikes += count_bits(fired)
        if plastic:
            plasticity.add_pending(net, assembly, fires, now)
    return fired


@inline
def _tick(net: Pointer, ms: int, plastic: bool) -> None:
    now, targets, touched = net.now + ms, net.internal + net.motors, view(net.touched, FLOAT)
    bucket = 2 * now & (BUCKETS - 1)
    if net.queued[bucket] + net.queued[bucket + 1] == 0:
        return
    _deliver(net, now, False, plastic)
    _deliver(net, now, True, plastic)
    for first in range(0, targets, WIDTH):
        reached = bits(load(touched + first, WIDTH) > 0)
        store(touched + first, splat(0.0, WIDTH))
        while reached:
            index = first + lowest_bit(reached)
            reached &= reached - 1
            fired = _integrate(net, view(net.assemblies, ASSEMBLY) + index, now, plastic)
            if net.raster:
                view(net.raster, INT)[ms * targets + index] = fired
            while fired and index < net.internal:
                _send(net, net.inputs + SIZE * index + lowest_bit(fired), now)
                fired &= fired - 1


@inline
def _sort_inputs(net: Pointer, latencies: Pointer) -> None:
    next_input = view(net.next_input, INT)
    for ms in range(net.move_ms):
        net.first_input[ms] = -1
    for first in range(0, net.inputs, WIDTH):
        firing = bits(load(latencies + first, WIDTH) >= 0) & ((1 << min(net.inputs - first, WIDTH)) - 1)
        while firing:
            neuron = first + lowest_bit(firing)
            ms = int(latencies[neuron])
            next_input[neuron], net.first_input[ms] = net.first_input[ms], neuron
            firing &= firing - 1


@routine
def think(net: Pointer, latencies: Pointer, plastic: bool) -> None:
    """Run for one move. Input i fires at latencies[i] ms, if that is not negative. WIDTH more must be readable."""
    motors = view(net.assemblies, ASSEMBLY) + net.internal
    for motor in range(net.motors):
        motors[motor].spikes = 0
    _sort_inputs(net, latencies)
    for ms in range(net.move_ms):
        neuron = net.first_input[ms]
        while neuron >= 0:
            _send(net, neuron, net.now + ms)
            neuron = view(net.next_input, INT)[neuron]
        _tick(net, ms, plastic)
    net.now += net.move_ms


@inline
def decision(net: Pointer, pair: int) -> int:
    """What a pair of motors made of the last move."""
    motors = view(net.assemblies, ASSEMBLY) + (net.internal + 2 * pair)
    left, right = motors[0].spikes, motors[1].spikes
    if max(left, right) < net.least_spikes:
        return NEITHER
    if abs(left - right) < net.turning_lead:
        return BOTH
    return LEFT if left > right else RIGHT
