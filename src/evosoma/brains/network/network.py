"""A network's shape, its frozen weights, and what each gene of its genome means."""

import functools
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from gymnasium import Space

from evosoma.arrays import Arrays, fitting
from evosoma.brains.brain import Brain
from evosoma.brains.network.mind import NetworkMind
from evosoma.brains.network.plasticity import PLASTIC_GENES
from evosoma.brains.network.ports import Motors, Senses
from evosoma.brains.network.program import Program
from evosoma.brains.network.rounding import grid_step
from evosoma.brains.rules import RULES
from evosoma.errors import InputError
from evosoma.seeds import Purpose, generator
from evosoma.settings import MAX_GENES, MAX_WEIGHTS

if TYPE_CHECKING:
    from evosoma.brains.network.designs import Recurrent

_GENES_A_SYNAPSE = {"frozen": 0, "evolved": 1, "masked": 1, "hebbian": PLASTIC_GENES, "hebbian-neuron": 0}
LEARNING_RATE = 1e-3  # where a search starts η, and its scale: a thousand steps then move a weight by about σ
MASK_SCALE = 5.0  # a step of σ = 0.1 from a gate at 1 closes 2% of the gates


class Network(Brain):
    """The genome holds each layer's neurons, then each link's synapses, then any plasticity genes of neurons.

    `neurons`, `synapses` and `learning` give those genes' places in it: an index array for each layer or link, of shape
    (neurons, genes), (inputs, outputs, genes) and (neurons, genes). A layer without neurons has zero genes.
    """

    def __init__(self, design: "Recurrent", observations: Space, actions: Space, seed: int, frozen: Arrays | None):
        self.design, self.rule = design, RULES[design.rule]
        rng = generator(seed, Purpose.WEIGHTS)
        self.inputs, self.motors = Senses(observations, generator(seed, Purpose.WEIGHTS, 1)), Motors(actions)
        self.sizes = (self.inputs.count, *design.hidden, self.motors.count)
        self.senses = self.inputs.count if design.normalise else 0
        self.hears_reward = "reward" in self.rule.context
        self._place_genes()
        self.frozen = dict(self.inputs.front.frozen if self.inputs.front else {})
        shapes = {f"weights_{link}": shape for link, shape in enumerate(pairwise(self.sizes))}
        if design.loop:
            shapes["loop"] = (design.hidden[-1], design.hidden[-1])
        for name, shape in shapes.items():
            drawn, step = rng.normal(0, design.spread, shape), grid_step(design.spread)
            self.frozen[name] = (np.rint(drawn / step) * step if design.rounded else drawn).astype(np.float32)
        if frozen is not None:
            for name, stored in fitting(frozen, self.frozen).items():
                self.frozen[name][...] = stored

    def _place_genes(self) -> None:
        design, self.genes = self.design, 0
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
            genes = self.rule.genes if layer or design.input_neurons else 0
            self.neurons.append(np.broadcast_to(reserve(1 if design.shared else size, genes), (size, genes)))
        self.synapses = [reserve(*shape, _GENES_A_SYNAPSE[design.weights]) for shape in pairwise(self.sizes)]
        self.learning = [reserve(size, PLASTIC_GENES * (design.weights == "hebbian-neuron")) for size in self.sizes]

    def weights(self, link: int) -> np.ndarray:
        """The random weights from layer `link` to the next, as (inputs, outputs)."""
        return self.frozen[f"weights_{link}"]

    def neuron_factors(self, layer: int) -> np.ndarray:
        """The factor on each of a layer's genes as it enters a body: a half turns an output's tanh into a sigmoid."""
        factors = np.ones(self.neurons[layer].shape, np.float32)
        if layer == len(self.sizes) - 1:
            factors[np.ix_(self.motors.sigmoid, self.rule.drive)] = 0.5
        return factors

    def weight_factors(self, link: int) -> np.ndarray:
        """The same for evolved weights, which take the half where the rule has no gain of its own."""
        factors = np.ones(self.weights(link).shape, np.float32)
        if link == len(self.synapses) - 1 and self.rule.drive and not self.rule.gains:
            factors[:, self.motors.sigmoid] = 0.5
        return factors

    def _by_layer(self, values: list[float]) -> list[float]:
        """[input, *hidden, output] at this depth: hidden values count from the last layer, and the first repeats."""
        first, *hidden, last = values
        depth = len(self.design.hidden)
        return [first, *([hidden[0]] * depth + hidden)[len(hidden) :], last]

    def coordinates(self, centre: np.ndarray | float, spread: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        design, gains = self.design, list(self.rule.gains)
        origin, scale = super().coordinates(centre, spread)
        spread = np.broadcast_to(1.0 if design.normalise else spread, self.sizes[0])
        fan_in = np.array(self.sizes[:-1])
        if design.loop:
            fan_in[-2] += design.hidden[-1]
        units = [1 / (spread.mean() if design.shared else spread), *(1 / (design.spread * np.sqrt(fan_in)))]
        starts, gain_steps, bias_steps = map(self._by_layer, (design.gains, design.gain_steps, design.bias_steps))
        for layer, neurons in enumerate(self.neurons):
            if design.scaled and neurons.size:
                scale[neurons] = bias_steps[layer]
                if gains:
                    scale[neurons[:, gains].T] = units[layer] * gain_steps[layer]
                    origin[neurons[:, gains[0]]] = units[layer] * starts[layer]
        for link, synapses in enumerate(self.synapses):
            unit, gain = units[link + 1], starts[link + 1]
            if design.weights == "evolved" and gains:
                origin[synapses[..., 0]], scale[synapses] = self.weights(link), design.spread
            elif design.weights == "evolved" and design.scaled:  # With no gain gene, the weights carry the scale.
                step = unit / (1.0 if link or design.input_neurons else spread[:, None])
                origin[synapses[..., 0]] = self.weights(link) * step * gain
                scale[synapses[..., 0]] = design.spread * step * gain_steps[link + 1]
            elif design.weights == "masked":
                origin[synapses], scale[synapses] = 1.0, MASK_SCALE
        for genes in (*self.synapses, *self.learning):
            if genes.shape[-1] == PLASTIC_GENES:
                origin[genes[..., 0]] = scale[genes[..., 0]] = LEARNING_RATE
        return origin, scale

    @functools.cached_property
    def program(self) -> Program:
        return Program(self)

    def __getstate__(self) -> dict[str, object]:
        """A worker gets all but the program, whose addresses belong to this process."""
        return {name: value for name, value in vars(self).items() if name != "program"}

    def mind(self, genome: np.ndarray) -> NetworkMind:
        return NetworkMind(self, genome)
