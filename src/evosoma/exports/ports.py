"""The two ends of a model: from raw observations to a network's inputs, and from its outputs to actions."""

from typing import Any

import numpy as np
from gymnasium import spaces

from evosoma.brains.network.ports import Motors, Senses
from evosoma.brains.vision import FrontEnd
from evosoma.exports.graph import Graph, Symbol
from evosoma.math import clip, tanh


def sensed(graph: Graph, senses: Senses) -> Symbol:
    """Declare the observation, and give it as (batch, inputs)."""
    if senses.front:
        return _seen(graph.input("observation", senses.dtype, senses.shape), senses.front)
    return _flattened(graph, senses.space, "observation")


def _flattened(graph: Graph, space: Any, name: str) -> Symbol:
    """As `gymnasium.spaces.flatten`. Each part of a Dict or Tuple is an input of its own."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
        return graph.joined([_flattened(graph, part, f"{name}.{key}") for key, part in parts])
    values = graph.input(name, space.dtype, space.shape).shaped(int(np.prod(space.shape)))
    if isinstance(space, spaces.Box | spaces.MultiBinary):
        return values.astype(np.float32)
    counts = _choices(space)
    meanings = np.concatenate([start + np.arange(count) for start, count in zip(np.ravel(space.start), counts)])
    repeated = values.astype(np.int64).then("Gather", values.integers(np.arange(len(counts)).repeat(counts)), axis=1)
    return repeated.then("Equal", values.integers(meanings)).astype(np.float32)


def _choices(space: Any) -> np.ndarray:
    return np.ravel(space.n if isinstance(space, spaces.Discrete) else space.nvec)


def _seen(picture: Symbol, front: FrontEnd) -> Symbol:
    x = picture.astype(np.float32).shaped(front.height, front.width, front.channels)
    x = front.rows @ ((x.then("Transpose", perm=[0, 3, 1, 2]) - front.black) * front.scale) @ front.columns.T
    for filters, stride in (("vision_first", 1), ("vision_second", 2)):
        x = x.then("Conv", front.frozen[filters], strides=[stride, stride])
        x = tanh(x.then("MaxPool", kernel_shape=[2, 2], strides=[2, 2]))
    return x.shaped(front.features)


def act(outputs: Symbol, motors: Motors) -> None:
    """Declare the action, in the shape and dtype of its space."""
    space: Any = motors.space
    middle, half = 0.5 * motors.high + 0.5 * motors.low, 0.5 * motors.high - 0.5 * motors.low
    values = clip(middle + half * outputs, motors.low, motors.high)
    if isinstance(space, spaces.Box):
        action = values if motors.bounded.all() else motors.stretched(values)
        action = action if space.dtype.kind == "f" else np.rint(action)
    elif isinstance(space, spaces.MultiBinary):
        action = values > 0
    else:
        counts = _choices(space)
        parts = [
            values.columns(stop - count, stop).then("ArgMax", axis=1) for stop, count in zip(counts.cumsum(), counts)
        ]
        action = outputs.graph.joined(parts) + outputs.integers(np.ravel(space.start))
    outputs.graph.output("action", action.astype(space.dtype).shaped(*space.shape), space.dtype, space.shape)
