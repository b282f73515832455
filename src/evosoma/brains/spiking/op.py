"""A spiking network as an op: its compiled step, loading, restart and metrics."""

from dataclasses import dataclass
from typing import Any, ClassVar

from numba.core.errors import NumbaError

from evosoma.brains.plan import Op, Plan, arguments_of
from evosoma.brains.spiking import coding, loading, neurons, pairing, stdp
from evosoma.brains.spiking.memory import ASSEMBLY, INDEX, NETWORK, NEURONS, PROJECTION, ROW, SIZE, WIDTH
from evosoma.brains.spiking.networks import Networks
from evosoma.brains.spiking.parts import NeuronPart, SynapsePart
from evosoma.brains.spiking.simulator import simulator
from evosoma.common.usercode import explain
from evosoma.errors import InputError
from evosoma.loop.episodes import DOUBLE
from evosoma.loop.policy_batch import HEADER, BoundOp, Functions
from evosoma.math import where
from evosoma.simd import ADDRESS, FLOAT, INT, Pointer, callback, from_bits, inline, record, splat, total, view

METRICS = ("synaptic_events", "rate_hz", "active_assemblies", "weight_movement")
MAX_AGE = 2**24 - 2**10  # ms that a float32 counts exactly: a network that gets there is put to rest
ARGUMENTS = record(source=INT, target=INT, networks=ADDRESS, plastic=INT, genes=INT, neuron_genes=INT, column=INT)


@inline
def _network(op: Pointer, slot: Pointer) -> Pointer:
    return view(op.networks, NETWORK) + view(slot, HEADER).index


@inline
def _measure(net: Pointer, signed: bool, stride: int, out: Pointer) -> None:
    """METRICS, over the assemblies that are simulated."""
    spikes = needed = active = 0
    for index in range(net.code.internal):
        assembly = view(net.assemblies, ASSEMBLY) + index
        spikes, needed, active = spikes + assembly.spikes, needed + assembly.needed, active + (assembly.spikes > 0)
    moved = splat(0.0, WIDTH)
    for row in range(net.rows):
        start = view(net.projections, PROJECTION)[view(net.projection_of, INDEX)[row]].weight
        moved += abs(view(net.synapses, ROW)[row * stride] - (start if signed else abs(start)))
    out[0], out[1], out[2] = SIZE * net.arrivals, 1000 * spikes / (SIZE * max(needed, 1) * net.now), active
    out[3] = total(where(from_bits(NEURONS, WIDTH), moved, 0)) / (SIZE * max(net.rows, 1))


def _functions(cells: NeuronPart, synapses: SynapsePart, times: bool) -> Functions:
    run_move, signed, stride = simulator(cells, synapses), synapses.signed, synapses.stride
    load_cells, rest_cells = cells.load, cells.rest
    load_synapses, rest_synapses, settle = synapses.load, synapses.rest, synapses.settle
    encode, decode = (coding.pass_times, coding.decision) if times else (coding.encode_values, coding.difference)

    def restart(op: Pointer, slot: Pointer, unused: int) -> None:
        net = _network(op, slot)
        rest_synapses(net)
        rest_cells(net)
        loading.rest(net)

    put_to_rest = inline(restart)

    def forward(op: Pointer, slots: Pointer, count: int) -> None:
        for s in range(count):
            slot, header = view(slots[s], FLOAT), view(slots[s], HEADER)
            net = _network(op, slot)
            if net.now >= MAX_AGE:
                put_to_rest(op, slot, 0)
            reward, pain = encode(net, slot + op.source, header.reward)
            run_move(net, op.plastic != 0 and header.frozen == 0, reward, pain)
            for pair in range(net.code.motors // 2):
                slot[op.target + pair] = decode(net, pair)

    def load(op: Pointer, slot: Pointer, genome: Pointer) -> None:
        net, seed = _network(op, slot), view(slot, HEADER).seed
        for i in range(op.genes):
            view(net.genes, FLOAT)[i] = genome[i]
        loading.build(net, genome, seed, signed, stride)
        for index in range(net.code.internal + net.code.motors):
            load_cells(net, index, genome + (net.code.projections * net.code.stride + index * op.neuron_genes), seed)
        load_synapses(net)
        rest_cells(net)
        loading.rest(net)

    def metrics(op: Pointer, slot: Pointer, out: Pointer) -> None:
        settle(_network(op, slot))
        _measure(_network(op, slot), signed, stride, out + op.column)

    signatures = {forward: (ADDRESS, int), load: (FLOAT, FLOAT), restart: (FLOAT, int), metrics: (FLOAT, DOUBLE)}
    return Functions(*(callback(function, ARGUMENTS, *rest) for function, rest in signatures.items()))  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Simulate(Op):
    """One move. The target has a value for each pair of motors."""

    model: Any
    unexportable: ClassVar[str] = (
        "its spikes travel through a queue of delayed events and change its weights, and ONNX has no operators for that"
    )

    def compile(self, plan: Plan) -> None:
        model, config = self.model, self.model.config
        cells = neurons.ruled(config.neuron_rule) if config.neuron_rule else neurons.leaky(config.diverse)
        synapses = pairing.paired(config.plasticity_rule) if config.plasticity_rule else stdp.PART
        try:
            functions = _functions(cells, synapses, model.takes_spike_times)
        except NumbaError as error:
            raise InputError(
                f'the neuron "{config.neuron}" or the plasticity "{config.plasticity}" cannot be compiled: '
                f"{explain(error)}. Use only arithmetic and the functions of evosoma.math"
            ) from None
        fields = {"source": plan.place(self.source), "target": plan.place(self.target), "plastic": config.plastic}
        fields |= {"genes": model.genes, "neuron_genes": model.neuron_genes}
        fields["column"] = plan.add_metrics(**dict.fromkeys(METRICS, 1))

        def bind(slots: int, recorded: bool) -> BoundOp:
            networks = Networks(model, slots, recorded)
            return BoundOp(
                functions, arguments_of(ARGUMENTS, networks=networks.records.ctypes.data, **fields), networks
            )

        plan.add_with_memory(bind)
