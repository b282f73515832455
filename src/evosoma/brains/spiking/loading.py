"""Lay out a network from its genome, and return it to rest."""

from evosoma.brains.spiking.genome import decode
from evosoma.brains.spiking.memory import (
    ASSEMBLY,
    BUCKETS,
    INDEX,
    MAX_DELAY,
    NEVER,
    PROJECTION,
    ROW,
    ROW_SHIFT,
    SOURCE,
    TARGET_SHIFT,
    WIDTH,
)
from evosoma.brains.spiking.stdp import NOT_PENDING
from evosoma.simd import INT, Pointer, inline, routine, view
from evosoma.simd.words import scramble

_DELAYS, _THRESHOLDS = 101, 102  # random streams of an episode's seed, apart from the zoo's


@inline
def _mark_needed(net: Pointer, projections: Pointer) -> None:
    """Unless the whole network is wanted, only the assemblies with a path to a motor: no other can change an action."""
    assemblies, code = view(net.assemblies, ASSEMBLY), net.code
    for index in range(code.internal + code.motors):
        assemblies[index].needed = net.whole != 0 or index >= code.internal
    spreading = True
    while spreading:
        spreading = False
        for p in range(code.projections):
            source, target = projections[p].source - code.sensors, projections[p].target
            if projections[p].present and source >= 0 and assemblies[target].needed > assemblies[source].needed:
                assemblies[source].needed, spreading = 1, True


@inline
def _side(projection: Pointer, signed: bool) -> int:
    """1 for a projection whose weights are the magnitudes of inhibitory synapses."""
    return int(projection.weight < 0 and not signed)


@inline
def _place_rows(net: Pointer, projections: Pointer, signed: bool) -> None:
    """A counting sort of the projections by target and side. It also counts each source's projections."""
    assemblies, sources, first_row = view(net.assemblies, ASSEMBLY), view(net.sources, SOURCE), view(net.first_row, INT)
    code = net.code
    for index in range(code.internal + code.motors):
        assemblies[index].rows[0] = assemblies[index].rows[1] = 0
    for index in range(code.sensors + code.internal):
        sources[index].fan_out = 0
    for p in range(code.projections):
        target, source = assemblies + projections[p].target, sources + projections[p].source
        first_row[p], side = -1, _side(projections[p], signed)
        if projections[p].present and target.needed:
            first_row[p] = target.rows[side]
            target.rows[side] += source.size
            source.fan_out += 1
    net.rows = 0
    for index in range(code.internal + code.motors):
        rows = assemblies[index].rows
        rows[0], rows[1], rows[2] = net.rows, net.rows + rows[0], net.rows + rows[0] + rows[1]
        net.rows = rows[2]
    for p in range(code.projections):
        if first_row[p] >= 0:
            first_row[p] += assemblies[projections[p].target].rows[_side(projections[p], signed)]
    net.capacity = net.rows + WIDTH  # No row can be in a bucket twice.


@inline
def _connect(net: Pointer, projections: Pointer, key: int, signed: bool, stride: int) -> None:
    """A neuron's axons lie side by side. A delay depends only on the key, the projection's place and the neuron."""
    sources, first_axon, axons = view(net.sources, SOURCE), view(net.first_axon, INT), view(net.axons, INT)
    synapses, projection_of = view(net.synapses, ROW), view(net.projection_of, INDEX)
    first_axon[0] = 0
    for index in range(net.code.sensors + net.code.internal):
        source = sources + index
        source.next_axon = first_axon[source.first_neuron]
        for neuron in range(source.first_neuron, source.first_neuron + source.size):
            first_axon[neuron + 1] = first_axon[neuron] + source.fan_out
    for p in range(net.code.projections):
        projection, first_row, stream = projections[p], view(net.first_row, INT)[p], scramble(key, p)
        source, weight = sources + projection.source, projection.weight if signed else abs(projection.weight)
        if first_row >= 0:
            shared = projection.target << TARGET_SHIFT | _side(projection, signed)
            for i in range(source.size):
                row, delay = first_row + i, 1 + ((scramble(stream, i) >> 31) * MAX_DELAY >> 32)
                axons[source.next_axon + i * source.fan_out] = row << ROW_SHIFT | shared | 2 * delay
                synapses[row * stride], projection_of[row] = weight, p
            source.next_axon += 1


@routine
def rest(net: Pointer) -> None:
    """Clear the assemblies and the queue. The weights must be up to date."""
    for index in range(net.code.internal + net.code.motors):
        assembly = view(net.assemblies, ASSEMBLY) + index
        assembly.potential = assembly.fatigue = assembly.updated_at = assembly.spikes = assembly.volleys = 0
        assembly.fired_at, assembly.pending_at = NEVER, NOT_PENDING
        assembly.first_pending = assembly.last_pending = int(NEVER)
    for bucket in range(BUCKETS):
        net.queued[bucket] = 0
    net.now = net.arrivals = 0


@routine
def build(net: Pointer, genome: Pointer, seed: int, signed: bool, stride: int) -> None:
    """A row takes `stride` vectors, its weights first."""
    key, projections = seed if net.fixed_key < 0 else net.fixed_key, view(net.projections, PROJECTION)
    decode(net.code, genome, projections)
    _mark_needed(net, projections)
    _place_rows(net, projections, signed)
    _connect(net, projections, scramble(key, _DELAYS), signed, stride)


@inline
def variation(net: Pointer, seed: int, neuron: int) -> float:
    """From −1 to 1. The synapses of a row share their delay and first weight, so only this sets a neuron apart."""
    return scramble(scramble(seed if net.fixed_key < 0 else net.fixed_key, _THRESHOLDS), neuron) / 2.0**62 - 1
