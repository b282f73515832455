"""The curves of an agent's neurons, as in figure 3 of Pedersen & Risi (2023), and the shape that each has."""

import os
from typing import NamedTuple

import numpy as np

from evosoma.brains.network.model import Network
from evosoma.errors import InputError
from evosoma.runs.agent import Agent, load

SHAPES = ("flat", "monotonic", "non-monotonic", "oscillating")
INPUTS = np.linspace(-3, 3, 1000, dtype=np.float32)
SETTLING = 50  # first inputs that a shape ignores, since the state is still leaving zero
TOLERANCE = 0.05  # a smaller change of the output is none
OSCILLATING_TURNS = 4


class Curves(NamedTuple):
    """Of one layer: outputs as (inputs, neurons), states as (states, inputs, neurons), and each neuron's shape."""

    outputs: np.ndarray
    states: np.ndarray
    shapes: np.ndarray

    def counts(self) -> dict[str, int]:
        return {shape: int(np.count_nonzero(self.shapes == shape)) for shape in SHAPES}


def curves(agent: Agent) -> list[Curves]:
    """For each layer. Every neuron gets INPUTS in order, from a state of zero, with no reward and no activity."""
    network = agent.brain
    if not isinstance(network, Network):
        raise InputError(f'the neurons of a "{agent.config.name}" brain have no activation curves; give a network')
    rule, layers = network.rule, range(len(network.sizes))
    parts = [agent.genome[network.neurons[layer]] * network.neuron_factors(layer) for layer in layers]
    parts = [part.reshape(-1, rule.genes) for part in parts]  # An input layer may have no neurons.
    genes = np.concatenate(parts).T.copy()
    values = np.zeros((1 + len(INPUTS), 1 + rule.states, genes.shape[1]), np.float32)
    with np.errstate(all="ignore"):
        for x, last, now in zip(INPUTS, values, values[1:]):  # Copies, since a rule may use += on what it gets.
            output, states = rule(list(genes.copy()), np.full(len(now[0]), x), list(last[1:].copy()))
            for row, value in zip(now, (output, *states)):
                row[:] = value
        shapes = classified(values[1 + SETTLING :, 0])
    edges = np.cumsum([len(part) for part in parts])[:-1]
    layered = zip(np.split(values[1:].swapaxes(0, 1), edges, axis=2), np.split(shapes, edges))
    return [Curves(layer[0], layer[1:], names) for layer, names in layered]


def classified(outputs: np.ndarray) -> np.ndarray:
    """The shape of each column, by its legs: the rises and falls of more than TOLERANCE that follow one another."""
    high, low = outputs[0], outputs[0]
    direction, legs = np.zeros((2, outputs.shape[1]), int)
    for y in outputs:
        rises, falls = (direction <= 0) & (y > low + TOLERANCE), (direction >= 0) & (y < high - TOLERANCE)
        turned = rises | falls
        direction, legs = np.where(turned, 2 * rises - 1, direction), legs + turned
        high, low = np.where(turned, y, np.fmax(high, y)), np.where(turned, y, np.fmin(low, y))
    return np.array(SHAPES)[np.digitize(legs, [1, 2, 1 + OSCILLATING_TURNS])]


def neuron_shapes(agent: str | os.PathLike[str] | Agent) -> list[dict[str, int]]:
    """For each layer from input to output, how many neurons are flat, monotonic, non-monotonic and oscillating."""
    return [layer.counts() for layer in curves(load(agent))]
