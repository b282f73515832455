"""What all genomes of a spiking brain share: its assemblies, and what each gene means."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from gymnasium import spaces

from evosoma.brains.model import CACHED, Model
from evosoma.brains.ops.decoder import Decoder
from evosoma.brains.ops.encoder import Encoder
from evosoma.brains.plan import ACTION, OBSERVATION, Op
from evosoma.brains.spiking import genome as genetics
from evosoma.brains.spiking import memory, wiring
from evosoma.brains.spiking.coding import carries_spike_times
from evosoma.brains.spiking.memory import NETWORK, PROJECTION, ROW, SIZE
from evosoma.brains.spiking.networks import Networks
from evosoma.brains.spiking.neurons import LIF_GENES
from evosoma.brains.spiking.op import METRICS, Simulate
from evosoma.common.arrays import Arrays, fitting, read_only
from evosoma.common.seeds import Purpose, generator
from evosoma.common.settings import MAX_GENES
from evosoma.errors import InputError, suggestion
from evosoma.loop.policy_batch import PolicyBatch
from evosoma.simd import FLOAT, allocate

MAX_ROWS = 2_000_000
TONIC = ("hum", "bias")  # sensors that fire in every move
# For a search's coordinates: a tonic sensor starts just strong enough to fire an assembly, so some candidates act.
TONIC_WEIGHT, WEIGHT_SCALE, NEURON_SCALE, JITTER = 0.65, 0.5, 0.5, 0.1


class Projection(NamedTuple):
    """All-to-all synapses between two assemblies, by name, and their weight at birth."""

    source: str
    target: str
    weight: float


class SpikingModel(Model):
    """The genome holds each projection's genes, and then each assembly's and motor's."""

    logged: ClassVar[tuple[str, ...]] = METRICS[1:]
    totals: ClassVar[tuple[str, ...]] = METRICS[:1]

    def __init__(
        self, config: Any, observations: Any, actions: Any, seed: int, frozen: Mapping[str, np.ndarray] | None
    ) -> None:
        self.config, self.takes_spike_times = config, carries_spike_times(observations, actions)
        self.encoder = Encoder(observations, generator(seed, Purpose.WEIGHTS, 1), config.least_picture)
        self.decoder = Decoder(actions)
        self._name_assemblies(observations, actions)
        own = {"key": generator(seed, Purpose.WEIGHTS).integers(2**32, size=1, dtype=np.uint32)}
        self._alive = allocate(FLOAT, len(self.sources))
        if frozen is not None:
            own = fitting(frozen, own | ({"alive": self._alive} if "alive" in frozen else {}))
        self._frozen = self.encoder.adopt(frozen) | {name: read_only(array) for name, array in own.items()}
        self._alive[:] = own.get("alive", 1)
        self._place_genes()
        self.settings = self._settings()

    def _name_assemblies(self, observations: Any, actions: Any) -> None:
        config = self.config
        if self.takes_spike_times:
            self.sensors = {name: spaces.flatdim(space) for name, space in observations.items()}
            motors = [f"{pair}_{side}" for pair in actions for side in ("left", "right")]
            self.move_ms = 1 + int(max(space.high.max() for space in observations.values()))
        else:
            names = (f"input_{index}_{side}" for index in range(self.encoder.size) for side in ("high", "low"))
            self.sensors, self.move_ms = dict.fromkeys((*names, "bias"), SIZE), config.step_ms
            motors = [f"output_{index}_{side}" for index in range(self.decoder.size) for side in ("up", "down")]
            self.normalised = self.encoder.size
            self.hears_reward = bool(
                config.plasticity_rule and {"reward", "pain"} & set(config.plasticity_rule.context)
            )
        internal = [f"assembly_{index}" for index in range(config.assemblies)]
        self.sources, self.targets = [*self.sensors, *internal], [*internal, *motors]
        self.source_sizes = np.array([*self.sensors.values(), *[SIZE] * config.assemblies])
        self.inputs = sum(self.sensors.values())

    def _place_genes(self) -> None:
        config, sensors = self.config, len(self.sensors)
        neuron, plasticity, evolved = config.neuron_rule, config.plasticity_rule, config.wiring == "evolved"
        self._fixed, self._twins = allocate(PROJECTION, 0), None
        if evolved:
            self.projections, self.most_rows = config.projections, config.projections * int(self.source_sizes.max())
        else:
            motors = np.array(
                [
                    i
                    for i, name in enumerate(self.targets)
                    if i >= config.assemblies and name.rpartition("_")[0] not in config.unused_motors
                ]
            )
            for name in config.unused_motors:
                _index(name, list({name.rpartition("_")[0] for name in self.targets[config.assemblies :]}))
            self._refuse_rows(
                config.wiring == "complete" and self.source_sizes.sum() * (config.assemblies + len(motors))
            )
            paired = config.assemblies if config.wiring == "random" else (config.assemblies + 2) // 4 * 2
            twins = wiring.twins_of(self.sources, paired), wiring.twins_of(self.targets, paired)
            ends = sensors, config.assemblies, motors
            rng = np.random.default_rng(self.frozen["key"])
            pairs = wiring.complete(*ends) if config.wiring == "complete" else wiring.random(rng, *ends, twins)
            if config.wiring == "random" and config.reflexes:
                pairs = np.r_[pairs, wiring.all_to_all(sensors, motors)]
            self._fixed, self._twins = allocate(PROJECTION, len(pairs)), (wiring.mirrored(pairs, twins), twins[1])
            self._fixed["source"], self._fixed["target"] = pairs.T
            self.projections, self.most_rows = len(pairs), int(self.source_sizes[pairs[:, 0]].sum())
        self._refuse_rows(self.most_rows)
        self._own_genes = genetics.WIRING_GENES if evolved else 1
        self._stride = self._own_genes + (plasticity.genes if plasticity else 0)
        self.neuron_genes = neuron.genes if neuron else LIF_GENES * config.diverse
        self.row_vectors = 1 + (plasticity.states if plasticity else 0)
        first = self.projections * self._stride
        self.genes = first + len(self.targets) * self.neuron_genes
        if self.genes > MAX_GENES:
            raise InputError(f"this brain has more than the limit of {MAX_GENES:,} genes; use fewer assemblies")
        self._projection_genes = np.arange(first).reshape(self.projections, -1)
        self._assembly_genes = np.arange(first, self.genes).reshape(len(self.targets), -1)

    @staticmethod
    def _refuse_rows(rows: int) -> None:
        if rows > MAX_ROWS:
            raise InputError(
                f"this brain may have {SIZE * rows:,} synapses, over the limit of {SIZE * MAX_ROWS:,}; "
                'use fewer assemblies, or brain.wiring = "random"'
            )

    def _settings(self) -> np.ndarray:
        """A NETWORK record without state."""
        config, network = self.config, allocate(NETWORK)
        code = network["code"]
        for name in ("reflexes", "core_assemblies", "core_projections"):
            code[name] = getattr(config, name)
        code["sensors"] = len(self.sensors)
        code["internal"] = config.assemblies
        code["motors"] = len(self.targets) - config.assemblies
        code["projections"] = self.projections
        code["stride"] = self._stride
        code["evolved"] = config.wiring == "evolved"
        code["fixed"], code["alive"] = self._fixed.ctypes.data, self._alive.ctypes.data
        for name in (
            "least_spikes",
            "turning_lead",
            "threshold",
            "threshold_spread",
            "growth",
            "inhibitory_rate",
            "least_weight",
        ):
            network[name] = getattr(config, name)
        for name in ("reward", "pain"):
            network[f"{name}_sensor"] = self.sources.index(name) if name in self.sensors else -1
        network["inputs"], network["move_ms"] = self.inputs, self.move_ms
        network["fixed_key"] = self.frozen["key"] if config.delays == "fixed" else -1
        network["loss_per_ms"] = config.loss / memory.ANTICAUSAL_WINDOW
        network["leak"], network["recovery"] = memory.decay_table(memory.LEAK), memory.decay_table(memory.RECOVERY)
        network["causal"] = np.exp(-np.arange(-memory.MAX_PENDING, memory.MAX_PENDING) / memory.CAUSAL_DECAY)
        network["window"] = memory.decay_table(config.window_ms, memory.MAX_MOVE)
        return network

    def ops(self) -> list[Op]:
        pairs = (len(self.targets) - self.config.assemblies) // 2
        if self.takes_spike_times:
            return [Simulate(OBSERVATION, ACTION, pairs, self)]
        encoding = self.encoder.ops(self.statistics)
        return [*encoding, Simulate(encoding[-1].target, "output", pairs, self), *self.decoder.ops("output")]

    def slots_that_fit(self) -> int:
        """Networks share no work, so several at once only help a task whose own lanes would be idle."""
        return (
            1 if self.takes_spike_times else max(CACHED // 4 // (self.most_rows * self.row_vectors * ROW.itemsize), 1)
        )

    def coordinates(self, centre: np.ndarray | float, spread: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        origin, scale = super().coordinates(centre, spread)
        scale[self._assembly_genes] = NEURON_SCALE
        scale[self._projection_genes[:, self._own_genes :]] = self.config.rule_steps
        if self._twins:
            weights = self._projection_genes[:, 0]
            scale[weights] = WEIGHT_SCALE
            if self.config.wiring == "random":  # Together, the many assemblies move a motor no more than a few would.
                to_motor = (self._fixed["source"] >= len(self.sensors)) & (
                    self._fixed["target"] >= self.config.assemblies
                )
                scale[self._projection_genes[to_motor]] *= min(1.0, np.sqrt(wiring.PERIPHERAL / self.config.assemblies))
            origin = (
                JITTER
                * scale
                * self.mixed(np.random.default_rng(self.frozen["key"]).standard_normal((1, self.genes)))[0]
            )
            origin[weights] += TONIC_WEIGHT * np.isin(self.sources, TONIC)[self._fixed["source"]]
        return origin, scale

    def mixed(self, points: np.ndarray) -> np.ndarray:
        if not self._twins or not self.config.symmetry:
            return points
        mirror = np.r_[self._projection_genes[self._twins[0]].ravel(), self._assembly_genes[self._twins[1]].ravel()]
        return points + self.config.symmetry * points[:, mirror]

    def gene_places(self) -> Arrays:
        own, rule = np.split(self._projection_genes, [self._own_genes], axis=1)
        named = {"weights" if self._twins else "wiring": own, "plasticity": rule, "neurons": self._assembly_genes}
        return {name: places for name, places in named.items() if places.size} | super().gene_places()

    def wiring(self, genome: np.ndarray) -> list[Projection]:
        """The projections that a genome expresses, in its order. One that occurs twice is twice as strong."""
        found = allocate(PROJECTION, self.projections)
        genetics.decode_into(self.settings["code"].copy(), self.checked(genome).copy(), found)
        return [Projection(self.sources[s], self.targets[t], w) for s, t, w, present in found.tolist() if present]

    def weights_of(self, genome: np.ndarray) -> Arrays:
        matrix = np.zeros((len(self.sources), len(self.targets)), np.float32)
        for source, target, weight in self.wiring(genome):
            matrix[self.sources.index(source), self.targets.index(target)] += weight
        return {**self.frozen, "projections": matrix}

    def genome(self, projections: Sequence[tuple[str, str, float]]) -> np.ndarray:
        """The inverse of `wiring`, to try a circuit of your own. All other genes are zero."""
        genome = np.zeros(self.genome_size, np.float32)
        genome[self.statistics[self.normalised :]] = 1
        if not self._twins and len(projections) > self.projections:
            raise InputError(f"{len(projections)} projections do not fit in {self.projections}; raise `projections`")
        for place, (source, target, weight) in enumerate(projections):
            ends = _index(source, self.sources), _index(target, self.targets)
            if not self._twins:
                genome[self._projection_genes[place, : self._own_genes]] = self._wiring_genes(place, *ends, weight)
            elif (
                found := np.flatnonzero((self._fixed["source"] == ends[0]) & (self._fixed["target"] == ends[1]))
            ).size:
                genome[self._projection_genes[found[0], 0]] += weight
            else:
                raise InputError(f"this brain has no projection from {source} to {target}")
        if not self._twins and self.wiring(genome) != [tuple(projection) for projection in projections]:
            raise InputError("this brain cannot express that wiring: check weights of ±0.5, `reflexes` and the core")
        return genome

    def _wiring_genes(self, place: int, source: int, target: int, weight: float) -> tuple[float, float, float]:
        code = self.settings["code"].view(np.recarray)[0]
        among = genetics.reach(code, place)
        choice = target if target < code.internal else target - code.internal + among
        sign = genetics.INHIBITORY if weight < 0 else genetics.EXCITATORY
        return (source + 0.5) / (code.sensors + among), (choice + 0.5) / (among + code.motors), sign

    def lesion(self, units: Mapping[Any, Sequence[int]] | Sequence[Any]) -> Arrays:
        alive = self._alive.copy()
        alive[[_index(name, self.sources) for name in ([units] if isinstance(units, str) else units)]] = 0
        return {"alive": alive}

    @staticmethod
    def networks(batch: PolicyBatch) -> Networks:
        return next(op.memory for op in batch.ops if isinstance(op.memory, Networks))

    def activity(self, batch: PolicyBatch, slot: int = 0) -> Arrays:
        """`spikes` as (ms, neuron), where neuron n is in `targets[n // 25]`, and the sensors' `input_spikes`."""
        networks = self.networks(batch)
        found = {}
        for name, size in (("spikes", SIZE * len(self.targets)), ("input_spikes", self.inputs)):
            found[name] = np.zeros((self.move_ms, size), bool)
            found[name][getattr(networks, name)(slot)] = True
        return found


def _index(name: str, known: list[str]) -> int:
    if name not in known:
        raise InputError(f'unknown assembly "{name}"; {suggestion(str(name), known)}')
    return known.index(name)
