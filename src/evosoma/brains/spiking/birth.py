"""Lay out a network from its genes, and return it to rest."""

from evosoma.brains.spiking.network import (
    ASSEMBLY,
    BUCKETS,
    MAX_DELAY,
    NEVER,
    ROW,
    ROW_SHIFT,
    SIZE,
    SOURCE,
    TARGET_SHIFT,
)
from evosoma.brains.spiking.plasticity import NOT_PENDING, settle
from evosoma.simd import FLOAT, INT, Pointer, in_lane, inline, routine, view
from evosoma.simd.words import scramble

START_WEIGHT = 0.5
UNREACHABLE = 1e30  # the threshold of a spare lane
_DELAYS, _THRESHOLDS = 101, 102  # random streams of a life's seed, apart from the world's


@inline
def _mark_needed(net: Pointer, genes: Pointer, count: int, whole: bool) -> None:
    """Unless the `whole` brain is wanted, only the assemblies with a path to a motor: no other can change a move."""
    assemblies = view(net.assemblies, ASSEMBLY)
    for index in range(net.internal + net.motors):
        assemblies[index].needed = whole or index >= net.internal
    spreading = True
    while spreading:
        spreading = False
        for g in range(count):
            source = genes[g].source - net.sensors
            if genes[g].sign and source >= 0 and assemblies[genes[g].target].needed > assemblies[source].needed:
                assemblies[source].needed, spreading = 1, True


@inline
def _place_rows(net: Pointer, genes: Pointer, count: int) -> None:
    """A counting sort of the genes by target and sign. It also counts each source's projections."""
    assemblies, sources, first_row = view(net.assemblies, ASSEMBLY), view(net.sources, SOURCE), view(net.first_row, INT)
    for index in range(net.internal + net.motors):
        assemblies[index].rows[0] = assemblies[index].rows[1] = 0
    for index in range(net.sensors + net.internal):
        sources[index].fan_out = 0
    for g in range(count):
        target, source, side = assemblies + genes[g].target, sources + genes[g].source, int(genes[g].sign < 0)
        first_row[g] = -1
        if genes[g].sign and target.needed:
            first_row[g] = target.rows[side]
            target.rows[side] += source.size
            source.fan_out += 1
    net.rows = 0
    for index in range(net.internal + net.motors):
        rows = assemblies[index].rows
        rows[0], rows[1], rows[2] = net.rows, net.rows + rows[0], net.rows + rows[0] + rows[1]
        net.rows = rows[2]
    for g in range(count):
        if first_row[g] >= 0:
            first_row[g] += assemblies[genes[g].target].rows[int(genes[g].sign < 0)]


@inline
def _grow_axons(net: Pointer, genes: Pointer, count: int, key: int) -> None:
    """A neuron's axons lie side by side. A delay depends only on the key, the gene's place and the neuron."""
    sources, first_axon, axons = view(net.sources, SOURCE), view(net.first_axon, INT), view(net.axons, INT)
    first_axon[0] = 0
    for index in range(net.sensors + net.internal):
        source = sources + index
        source.next_axon = first_axon[source.first_neuron]
        for neuron in range(source.first_neuron, source.first_neuron + source.size):
            first_axon[neuron + 1] = first_axon[neuron] + source.fan_out
    for g in range(count):
        source, first_row, stream = sources + genes[g].source, view(net.first_row, INT)[g], scramble(key, g)
        if first_row >= 0:
            shared = genes[g].target << TARGET_SHIFT | int(genes[g].sign < 0)
            for i in range(source.size):
                delay = 1 + ((scramble(stream, i) >> 31) * MAX_DELAY >> 32)
                axons[source.next_axon + i * source.fan_out] = (first_row + i) << ROW_SHIFT | shared | 2 * delay
            source.next_axon += 1


@routine
def rest(net: Pointer) -> None:
    """Forget everything but the weights, which `settle_all` must have brought up to date."""
    for index in range(net.internal + net.motors):
        assembly = view(net.assemblies, ASSEMBLY) + index
        assembly.potential = assembly.fatigue = assembly.updated_at = assembly.spikes = 0
        assembly.fired_at, assembly.pending_at = NEVER, NOT_PENDING
        assembly.first_pending = assembly.last_pending = int(NEVER)
    for bucket in range(BUCKETS):
        net.queued[bucket] = 0
    arrived_at = view(net.arrived_at, FLOAT)
    for row in range(net.rows):
        arrived_at[row] = NEVER
    net.now = 0


@routine
def settle_all(net: Pointer) -> None:
    """Bring every weight up to date. It changes nothing that follows."""
    for index in range(net.internal + net.motors):
        settle(net, view(net.assemblies, ASSEMBLY) + index)


@routine
def be_born(net: Pointer, genes: Pointer, count: int, seed: int, whole: bool) -> None:
    """Build the network of `count` GENE records, at rest and with its starting weights."""
    key = seed if net.fixed_key < 0 else net.fixed_key
    _mark_needed(net, genes, count, whole)
    _place_rows(net, genes, count)
    _grow_axons(net, genes, count, scramble(key, _DELAYS))
    weights, stream = view(net.weights, ROW), scramble(key, _THRESHOLDS)
    for row in range(net.rows):
        weights[row] = START_WEIGHT
    # Synapses of a row share their delay and starting weight, so only its threshold sets a neuron apart.
    for index in range(net.internal + net.motors):
        assembly = view(net.assemblies, ASSEMBLY) + index
        assembly.threshold = UNREACHABLE
        for neuron in range(SIZE):
            offset = scramble(stream, SIZE * index + neuron) / 2.0**62 - 1
            in_lane(assembly, neuron).threshold = net.threshold * (1 + net.threshold_spread * offset)
    net.arrivals = 0
    rest(net)
