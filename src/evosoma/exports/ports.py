"""The inputs and outputs of an ONNX model: one for each part of a space, in its shape and type."""

import numpy as np
from gymnasium import spaces

from evosoma.brains.ops.encoder import Encoder
from evosoma.common.flat import Actions
from evosoma.exports.graph import Graph, Symbol


def observation(graph: Graph, encoder: Encoder) -> Symbol:
    """Declare the inputs, and give them as the flat vector of each entry of the batch."""
    parts = []
    for leaf in encoder.flat.leaves:
        space = leaf.space
        values = graph.input(leaf.name("observation"), space.dtype, space.shape).shaped(
            leaf.span.stop - leaf.span.start
        )
        if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
            values = values.astype(np.int64) - values.integers(np.ravel(space.start))
        parts.append(values.astype(np.float32))
    return graph.joined(parts)


def declare_action(values: Symbol, flat: Actions) -> None:
    for leaf in flat.leaves:
        space, part = leaf.space, values.columns(leaf.span.start, leaf.span.stop)
        if isinstance(space, spaces.Box):
            part = part if flat.bounded[leaf.span].all() else flat.stretched(part, leaf.span)
            part = part if space.dtype.kind == "f" else np.rint(part)
        elif not isinstance(space, spaces.MultiBinary):
            part = part.astype(np.int64) + part.integers(np.ravel(space.start))
        values.graph.output(
            leaf.name("action"), part.astype(space.dtype).shaped(*space.shape), space.dtype, space.shape
        )
