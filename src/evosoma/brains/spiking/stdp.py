"""The paper's STDP, with latest-spike pairing and soft bounds. Weights here are magnitudes.

A neuron's spike changes all its incoming synapses, but a weight matters only when a spike next crosses it. So an
assembly's spikes stay *pending*: a row catches up with them at its next arrival, and `settle` does the other rows just
before a neuron would have a second spike pending. The weights are those of updating at once, for one pass a volley.
"""

import numpy as np

from evosoma.brains.spiking.memory import ANTICAUSAL_WINDOW, ASSEMBLY, CAUSAL_WINDOW, MAX_PENDING, NEVER, ROW, WIDTH
from evosoma.brains.spiking.parts import SynapsePart
from evosoma.math import maximum, where
from evosoma.simd import FLOAT, Lanes, Mask, Pointer, bits, inline, load, routine, view
from evosoma.simd.words import lowest_bit

CORRELATION_WINDOW = 20  # ms to either side
UNCORRELATED_LOSS = 0.25  # of the inhibitory rate
NOT_PENDING = 2 * NEVER  # ms: before the latest arrival even of a row that has had none


@inline
def excitatory_after_spikes(net: Pointer, target: Pointer, weight: Lanes, arrived_at: np.float32) -> Lanes:
    """Growth for each pending spike that closely followed the row's latest arrival."""
    # A lead beyond the table has no spike in its window, so any entry will do, and wrapping costs less than clipping.
    lead = (target.first_pending - int(arrived_at) + MAX_PENDING) & (2 * MAX_PENDING - 1)
    gain = target.pending_decay * (net.growth * net.causal[lead])
    paired = (target.pending_at >= arrived_at) & (target.pending_at < arrived_at + np.float32(CAUSAL_WINDOW))
    return where(paired, weight + gain * (1 - weight), weight)


@inline
def excitatory_after_arrival(net: Pointer, target: Pointer, weight: Lanes, now: np.float32) -> Lanes:
    """Loss for arriving just too late."""
    closeness = maximum(target.fired_at - (now - np.float32(ANTICAUSAL_WINDOW)), 0)
    return weight - closeness * net.loss_per_ms * (weight - net.least_weight)


@inline
def _correlate(net: Pointer, weight: Lanes, gap: Lanes) -> Lanes:
    """The inhibitory window. A gap that is negative, or reaches back to NEVER, is no pair of spikes."""
    change = where(gap <= CORRELATION_WINDOW, 1 - weight, UNCORRELATED_LOSS * (net.least_weight - weight))
    return where((gap >= 0) & (gap < -NEVER / 2), weight + net.inhibitory_rate * change, weight)


@inline
def inhibitory_after_spikes(net: Pointer, target: Pointer, weight: Lanes, arrived_at: np.float32) -> Lanes:
    return _correlate(net, weight, target.pending_at - arrived_at)


@inline
def inhibitory_after_arrival(net: Pointer, target: Pointer, weight: Lanes, now: np.float32) -> Lanes:
    return _correlate(net, weight, now - target.fired_at)


@inline
def _arrived_between(arrived_at: Pointer, first: int, end: int, after: float, until: float) -> int:
    """The bit set of the rows from `first`, at most WIDTH of them, whose latest arrival lies in (after, until]."""
    times = load(arrived_at + first, WIDTH)
    return bits((times > after) & (times <= until)) & ((1 << min(end - first, WIDTH)) - 1)


@routine
def settle(net: Pointer, target: Pointer) -> None:
    """Bring every row of an assembly up to date with its pending spikes."""
    weights, arrived_at = view(net.synapses, ROW), view(net.arrived_at, FLOAT)
    start, middle, end = target.rows[0], target.rows[1], target.rows[2]
    for first in range(start, middle, WIDTH):
        due = _arrived_between(arrived_at, first, middle, target.first_pending - CAUSAL_WINDOW, target.last_pending)
        while due:
            row = first + lowest_bit(due)
            weights[row] = excitatory_after_spikes(net, target, weights[row], arrived_at[row])
            due &= due - 1
    for first in range(middle, end, WIDTH):
        due = _arrived_between(arrived_at, first, end, NEVER, target.last_pending)
        while due:
            row = first + lowest_bit(due)
            weights[row] = inhibitory_after_spikes(net, target, weights[row], arrived_at[row])
            due &= due - 1
    target.pending_at, target.last_pending = NOT_PENDING, int(NEVER)


@inline
def _add_pending(net: Pointer, index: int, fires: Mask, now: int) -> None:
    assembly = view(net.assemblies, ASSEMBLY) + index
    if bits(fires) & assembly.pending or now - assembly.first_pending >= MAX_PENDING:
        settle(net, assembly)
        assembly.first_pending, assembly.pending = now, 0
    decay = net.causal[MAX_PENDING + now - assembly.first_pending]
    assembly.pending_decay = where(fires, decay, assembly.pending_decay)
    assembly.pending_at, assembly.last_pending = where(fires, now, assembly.pending_at), now
    assembly.pending |= bits(fires)


@inline
def _arrive(net: Pointer, target: Pointer, row: int, now: int, inhibitory: bool) -> Lanes:
    weights, arrived_at, time = view(net.synapses, ROW), view(net.arrived_at, FLOAT), np.float32(now)
    if inhibitory:
        weight = inhibitory_after_spikes(net, target, weights[row], arrived_at[row])
        weights[row] = inhibitory_after_arrival(net, target, weight, time)
    else:
        weight = excitatory_after_spikes(net, target, weights[row], arrived_at[row])
        weights[row] = excitatory_after_arrival(net, target, weight, time)
    arrived_at[row] = time
    return weight


@routine
def settle_all(net: Pointer) -> None:
    for index in range(net.code.internal + net.code.motors):
        settle(net, view(net.assemblies, ASSEMBLY) + index)


@inline
def _forget_arrivals(net: Pointer) -> None:
    arrived_at = view(net.arrived_at, FLOAT)
    for row in range(net.rows):
        arrived_at[row] = NEVER


@inline
def _rest(net: Pointer) -> None:
    settle_all(net)
    _forget_arrivals(net)


@inline
def _finish(net: Pointer, reward: np.float32, pain: np.float32) -> None:
    pass


PART = SynapsePart(False, 1, _forget_arrivals, _rest, settle_all, _arrive, _add_pending, _finish)
