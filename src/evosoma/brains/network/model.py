"""A network's shape, its frozen weights, what each gene of its genome means, and its list of ops."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium import Space

from evosoma.brains.model import Model
from evosoma.brains.ops.decoder import Decoder
from evosoma.brains.ops.encoder import Encoder
from evosoma.brains.ops.hebbian import PLASTIC_GENES, Learn
from evosoma.brains.ops.neurons import Neurons
from evosoma.brains.ops.projection import Project
from evosoma.brains.ops.rounding import grid_step
from evosoma.brains.ops.vectors import Add, Silence
from evosoma.brains.plan import OBSERVATION, Op
from evosoma.common.arrays import Arrays, fitting, read_only
from evosoma.common.seeds import Purpose, generator
from evosoma.common.settings import MAX_GENES, MAX_WEIGHTS
from evosoma.errors import InputError
from evosoma.loop.policy_batch import PolicyBatch

_GENES_A_SYNAPSE = {"frozen": 0, "evolved": 1, "masked": 1, "hebbian": PLASTIC_GENES, "hebbian-neuron": 0}
LEARNING_RATE = 1e-3  # where a search starts η, and its scale: a thousand steps then move a weight by about σ
MASK_SCALE = 5.0  # a step of σ = 0.1 from a gate at 1 closes 2% of the gates
PLASTIC_BOUND = 6.0  # a plastic weight stays within this many times brain.spread


class Network(Model):
    """The genome holds each layer's neurons, then each link's synapses, then any plasticity genes of neurons.

    `neurons`, `synapses` and `learning` give those genes' places in it: an index array for each layer or link, of shape
    (neurons, genes), (inputs, outputs, genes) and (neurons, genes). A layer without neurons has zero genes.
    """

    def __init__(
        self, config: Any, observations: Space, actions: Space, seed: int, frozen: Mapping[str, np.ndarray] | None
    ) -> None:
        self.config, self.rule, self.repeat = config, config.neuron_rule, config.repeat
        self.encoder = Encoder(observations, generator(seed, Purpose.WEIGHTS, 1), config.least_picture)
        self.decoder = Decoder(actions)
        self.sizes = (self.encoder.size, *config.hidden, self.decoder.size)
        self.normalised = self.encoder.size if config.normalise else 0
        self.hears_reward = "reward" in self.rule.context
        for key in ("output_gains", "output_biases"):
            if len(getattr(config, key)) > self.decoder.size:
                raise InputError(f"brain.{key} has more values than the {self.decoder.size} outputs; shorten it")
        self._place_genes()
        shapes: dict[str, tuple[int, ...]] = {
            f"weights_{link}": shape for link, shape in enumerate(pairwise(self.sizes))
        }
        shapes |= {"loop": (config.hidden[-1], config.hidden[-1])} if config.loop else {}
        if frozen is None:
            rng, step = generator(seed, Purpose.WEIGHTS), grid_step(config.spread)
            drawn = {name: rng.normal(0, config.spread, shape) for name, shape in shapes.items()}
            own = {
                name: (np.rint(w / step) * step if config.rounded else w).astype(np.float32)
                for name, w in drawn.items()
            }
        else:
            shapes |= {f"alive_{n}": (size,) for n, size in enumerate(self.sizes) if f"alive_{n}" in frozen}
            own = fitting(frozen, {name: np.broadcast_to(np.float32(0), shape) for name, shape in shapes.items()})
        self._frozen = self.encoder.adopt(frozen) | {name: read_only(array) for name, array in own.items()}

    def _place_genes(self) -> None:
        config, self.genes = self.config, 0
        if (weights := sum(a * b for a, b in pairwise(self.sizes))) > MAX_WEIGHTS:
            raise InputError(f"layers of {self.sizes} have {weights:,} weights, over the limit of {MAX_WEIGHTS:,}")

        def reserve(*shape: int) -> np.ndarray:
            first, self.genes = self.genes, self.genes + int(np.prod(shape))
            if self.genes > MAX_GENES:
                raise InputError(
                    f"this brain has more than the limit of {MAX_GENES:,} genes; make brain.hidden smaller"
                )
            return np.arange(first, self.genes).reshape(shape)

        self.neurons = []
        for layer, size in enumerate(self.sizes):
            genes = self.rule.genes if layer or config.input_neurons else 0
            self.neurons.append(np.broadcast_to(reserve(1 if config.shared else size, genes), (size, genes)))
        self.synapses = [reserve(*shape, _GENES_A_SYNAPSE[config.weights]) for shape in pairwise(self.sizes)]
        self.learning = [reserve(size, PLASTIC_GENES * (config.weights == "hebbian-neuron")) for size in self.sizes]

    def weights(self, link: int) -> np.ndarray:
        """The random weights from layer `link` to the next, as (inputs, outputs)."""
        return self.frozen[f"weights_{link}"]

    def neuron_factors(self, layer: int) -> np.ndarray:
        """The factor on each of a layer's genes as it is loaded: a half turns an output's tanh into a sigmoid."""
        factors = np.ones(self.neurons[layer].shape, np.float32)
        if layer == len(self.sizes) - 1:
            factors[np.ix_(self.decoder.sigmoid, self.rule.drive)] = 0.5
        return factors

    def weight_factors(self, link: int) -> np.ndarray:
        """The same for evolved weights, which take the half where the rule has no gain of its own."""
        factors = np.ones(self.weights(link).shape, np.float32)
        if link == len(self.synapses) - 1 and self.rule.drive and not self.rule.gains:
            factors[:, self.decoder.sigmoid] = 0.5
        return factors

    def _by_layer(self, values: list[float]) -> list[float]:
        """[input, *hidden, output] at this depth: hidden values count from the last layer, and the first repeats."""
        first, *hidden, last = values
        depth = len(self.config.hidden)
        return [first, *([hidden[0]] * depth + hidden)[len(hidden) :], last]

    def coordinates(self, centre: np.ndarray | float, spread: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        config, gains = self.config, list(self.rule.gains)
        origin, scale = super().coordinates(centre, spread)
        spread = np.broadcast_to(1.0 if config.normalise else spread, self.sizes[0])
        fan_in = np.array(self.sizes[:-1])
        if config.loop:
            fan_in[-2] += config.hidden[-1]
        units = [1 / (spread.mean() if config.shared else spread), *(1 / (config.spread * np.sqrt(fan_in)))]
        starts, gain_steps, bias_steps = map(self._by_layer, (config.gains, config.gain_steps, config.bias_steps))
        for layer, neurons in enumerate(self.neurons):
            if config.scaled and neurons.size:
                scale[neurons] = bias_steps[layer]
                if gains:
                    scale[neurons[:, gains].T] = units[layer] * gain_steps[layer]
                    origin[neurons[:, gains[0]]] = units[layer] * starts[layer]
                for gene, factor in zip(neurons.T, config.gene_steps):
                    scale[gene] *= factor
        for link, synapses in enumerate(self.synapses):
            unit, gain = units[link + 1], starts[link + 1]
            if config.weights == "evolved" and gains:
                origin[synapses[..., 0]], scale[synapses] = self.weights(link), config.spread
            elif config.weights == "evolved" and config.scaled:  # With no gain gene, the weights carry the scale.
                step = unit / (1.0 if link or config.input_neurons else spread[:, None])
                origin[synapses[..., 0]] = self.weights(link) * step * gain
                scale[synapses[..., 0]] = config.spread * step * gain_steps[link + 1]
            elif config.weights == "masked":
                origin[synapses], scale[synapses] = 1.0, MASK_SCALE
        for genes in (*self.synapses, *self.learning):
            if genes.shape[-1] == PLASTIC_GENES:
                origin[genes[..., 0]] = scale[genes[..., 0]] = LEARNING_RATE
        if not config.shared:
            self._adjust_outputs(origin, scale)
        return origin, scale

    def _adjust_outputs(self, origin: np.ndarray, scale: np.ndarray) -> None:
        """Apply `output_gains` and `output_biases`. Without a gain gene, any evolved weights take the factor."""
        config, neurons = self.config, self.neurons[-1]
        for output, factor in enumerate(config.output_gains if config.scaled else ()):
            if self.rule.gains:
                genes = neurons[output, self.rule.gains[0]]
            elif config.weights == "evolved":
                genes = self.synapses[-1][:, output]
            else:
                break
            origin[genes] *= factor
            scale[genes] *= factor
        if config.output_biases and (bias := self.rule.bias) is not None:
            origin[neurons[: len(config.output_biases), bias]] = config.output_biases

    def ops(self) -> list[Op]:
        config, ops = self.config, self.encoder.ops(self.statistics)
        last = ops[-1].target if ops else OBSERVATION
        step = grid_step(config.spread)  # A user may have replaced rounded weights with others.
        matrices = (weights for name, weights in self.frozen.items() if name.startswith(("weights", "loop")))
        grid = step if config.rounded and not any((weights % step).any() for weights in matrices) else None
        for layer, size in enumerate(self.sizes):
            pre, drive, output = last, f"drive_{layer}" if layer else last, f"output_{layer}"
            if layer:
                ops.append(self._projection(layer - 1, pre, drive, grid))
            if config.loop and layer == len(config.hidden):
                ops += [Project(output, "loop", size, self.frozen["loop"], grid=grid), Add("loop", drive, size)]
            if self.neurons[layer].size:
                ops.append(
                    Neurons(drive, last := output, size, self.rule, self.neurons[layer], self.neuron_factors(layer))
                )
            if f"alive_{layer}" in self.frozen:
                ops.append(Silence(last, last, size, self.frozen[f"alive_{layer}"]))
            if layer and config.weights.startswith("hebbian"):
                by_neuron = config.weights == "hebbian-neuron"
                genes = (
                    (self.learning[layer], self.learning[layer - 1]) if by_neuron else (self.synapses[layer - 1], None)
                )
                ops.append(Learn(pre, output, size, drive, PLASTIC_BOUND * config.spread, *genes))
        return [*ops, *self.decoder.ops(last)]

    def _projection(self, link: int, source: str, target: str, grid: float | None) -> Project:
        kind, genes = self.config.weights, self.synapses[link]
        ends = source, target, self.sizes[link + 1], self.weights(link)
        if kind == "evolved":
            return Project(*ends, genes=genes[..., 0], factors=self.weight_factors(link))
        if kind == "masked":
            return Project(*ends, gates=genes[..., 0])
        return Project(*ends, plastic=kind != "frozen", grid=grid)

    def gene_places(self) -> Arrays:
        groups = {"neurons": self.neurons, "synapses": self.synapses, "plasticity": self.learning}
        named = {f"{kind}_{n}": places for kind, layers in groups.items() for n, places in enumerate(layers)}
        return {name: places for name, places in named.items() if places.size} | super().gene_places()

    def weights_of(self, genome: np.ndarray) -> Arrays:
        links = (self._projection(link, "", "", None) for link in range(len(self.synapses)))
        return {**self.frozen, **{f"weights_{n}": op.loaded(genome) for n, op in enumerate(links)}}

    def evolves(self, name: str) -> bool:
        return self.config.weights == "evolved" and name.startswith("weights_")

    def lesion(self, units: Mapping[Any, Sequence[int]] | Sequence[Any]) -> Arrays:
        if not isinstance(units, Mapping):
            raise InputError("give a network's lesion as {layer: neurons}, where the input layer is 0")
        masks = {}
        for layer, neurons in units.items():
            try:
                number = range(len(self.sizes))[layer]
                masks[f"alive_{number}"] = alive = np.array(
                    self.frozen.get(f"alive_{number}", np.ones(self.sizes[number], np.float32))
                )
                alive[list(neurons)] = 0
            except (IndexError, TypeError):
                raise InputError(f"layer {layer!r} has no neurons {neurons!r}; the layers have {self.sizes}") from None
        return masks

    def activity(self, batch: PolicyBatch, slot: int = 0) -> Arrays:
        """`output_L` for each layer, and `state_L` as (neurons, states) if its rule has any."""
        plan, memory, found = self.plan, batch.slots[slot], {}
        for layer, size in enumerate(self.sizes):
            name = next(name for name in (f"output_{layer}", "input", "features", OBSERVATION) if name in plan.places)
            found[f"output_{layer}"] = memory[plan.places[name] :][:size].copy()
            if name in plan.states and self.rule.states:
                found[f"state_{layer}"] = memory[plan.states[name]]
        return found
