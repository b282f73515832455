"""One step of a network, from observation and state to action and next state, run on symbols."""

import math
from typing import Any

import numpy as np

from evosoma.brains.network.network import Network
from evosoma.brains.network.plasticity import BOUND, by_neuron, by_synapse
from evosoma.brains.network.stages import MOST_DEVIATIONS
from evosoma.errors import InputError
from evosoma.exports.graph import Graph, Symbol
from evosoma.exports.ports import act, sensed
from evosoma.math import clip
from evosoma.usercode import explain


class Step:
    """`layout` gives the name and shape of each part of the state, in order. All start an episode at zero."""

    def __init__(self, network: Network, genome: np.ndarray) -> None:
        self.network, self.genome, self.graph = network, genome, Graph()
        self.layout: dict[str, tuple[int, ...]] = {}
        self._next: dict[str, Symbol] = {}
        self._state = Symbol(self.graph, "state")
        x: Any = sensed(self.graph, network.inputs)
        self._reward = self.graph.input("reward", np.float32, ()).shaped(1) if network.hears_reward else None
        if network.senses:
            centre, spread = genome[network.genes :].reshape(2, -1)
            x = clip((x - centre) / spread, -MOST_DEVIATIONS, MOST_DEVIATIONS)
        x = self._layer(0, x)
        for link in range(len(network.synapses)):
            x = self._link(link, x)
        act(x, network.motors)
        size = [max(self._size, 1)]  # Not every runtime takes an empty tensor.
        self.graph.input("state", np.float32, size)
        parts = [self._next[name].shaped(math.prod(shape)) for name, shape in self.layout.items()]
        self.graph.output("next_state", self.graph.joined(parts or [self._state]), np.float32, size)

    @property
    def _size(self) -> int:
        return sum(map(math.prod, self.layout.values()))

    def _recalled(self, name: str, *shape: int) -> Symbol:
        """A new part of the state. Its next value goes into `_next`."""
        start, self.layout[name] = self._size, shape
        return self._state.columns(start, self._size).shaped(*shape)

    def _genes(self, values: np.ndarray) -> list[Any]:
        """A symbol for each entry of the last axis."""
        return [self.graph.constant(gene) for gene in np.moveaxis(values, -1, 0)]

    def _layer(self, layer: int, drive: Symbol) -> Symbol:
        network, rule, neurons = self.network, self.network.rule, self.network.sizes[layer]
        if not network.neurons[layer].size:
            return drive
        loops, watches = network.design.loop and layer == len(network.design.hidden), "activity" in rule.context
        context = {"reward": self._reward}
        if loops or watches:
            last = self._recalled(f"output_{layer}", neurons)
            drive = drive + last @ network.frozen["loop"] if loops else drive
            if watches:
                context["activity"] = last.then("ReduceMean", axes=[1])
        names = [f"state_{layer}_{index}" for index in range(rule.states)]
        genes = self._genes(self.genome[network.neurons[layer]] * network.neuron_factors(layer))
        try:
            output, states = rule(genes, drive, [self._recalled(name, neurons) for name in names], **context)
        except (TypeError, AttributeError) as error:
            raise InputError(
                f'the rule "{network.design.rule}" cannot be exported: {explain(error)}. '
                "Use only arithmetic and the functions of evosoma.math"
            ) from None
        shape = drive.then("Shape")  # A rule may give a constant.
        output, *following = (self.graph.apply("Expand", value, shape) for value in (output, *states))
        self._next |= {f"output_{layer}": output, **dict(zip(names, following))}
        return output

    def _link(self, link: int, source: Symbol) -> Symbol:
        network, kind = self.network, self.network.design.weights
        weights, genes = network.weights(link), self.genome[network.synapses[link]]
        if kind == "evolved":
            weights = genes[..., 0] * network.weight_factors(link)
        elif kind == "masked":
            weights = weights * (genes[..., 0] > 0)
        if not kind.startswith("hebbian"):
            return self._layer(link + 1, source @ weights)
        inputs, outputs = weights.shape
        now = weights + self._recalled(f"weight_change_{link}", inputs, outputs)
        target = self._layer(link + 1, (source.shaped(1, inputs) @ now).shaped(outputs))
        pre, post = source.shaped(inputs, 1), target.shaped(1, outputs)
        if kind == "hebbian":
            change = by_synapse(self._genes(genes), pre, post)
        else:
            sources, targets = (self.genome[places] for places in network.learning[link : link + 2])
            change = by_neuron(self._genes(sources[:, None]), self._genes(targets), pre, post)
        bound = BOUND * network.design.spread
        self._next[f"weight_change_{link}"] = clip(now + change, -bound, bound) - weights
        return target
