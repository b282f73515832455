"""The stage that runs a neuron rule over a layer."""

import numpy as np
from numba.core.errors import NumbaError

from evosoma.brains.rules import Rule
from evosoma.errors import InputError
from evosoma.simd import (
    ADDRESS,
    FLOAT,
    INT,
    NATIVE,
    Pointer,
    callback,
    inline_with_helpers,
    lanes,
    put,
    record,
    scratch,
    take,
    view,
)
from evosoma.usercode import explain

ROW = lanes(NATIVE)
LAYER = record(drive=INT, cells=INT, output=INT, neurons=INT, reward=INT)
"""Places in a body, in floats. At `cells`, each NATIVE neurons have a row for each gene and then for each state."""


def cell_places(neurons: int, rows: int) -> np.ndarray:
    """Where each of a layer's (neurons, rows) numbers lies among its cells."""
    neuron = np.arange(neurons)[:, None]
    return (neuron // NATIVE * rows + np.arange(rows)) * NATIVE + neuron % NATIVE


def firing(rule: Rule) -> int:
    function, genes, states = inline_with_helpers(rule.function), rule.genes, rule.states
    takes, gives, watches = states + len(rule.context), 1 + states, "activity" in rule.context
    # A value that the rule does not take goes to a spare place behind its arguments.
    reward_at, activity_at = (states + (*rule.context, name).index(name) for name in ("reward", "activity"))
    room = takes + 1

    def fire(layer: Pointer, bodies: Pointer, count: int) -> None:
        arguments, results = scratch(ROW, room), scratch(ROW, gives)
        vectors, drive_at, cells_at, output_at = -(-layer.neurons // NATIVE), layer.drive, layer.cells, layer.output
        for b in range(count):
            body = view(bodies[b], FLOAT)
            drive, cell, output = view(body + drive_at, ROW), view(body + cells_at, ROW), view(body + output_at, ROW)
            activity = np.float32(0)
            for neuron in range(layer.neurons if watches else 0):
                activity += body[output_at + neuron]
            arguments[reward_at], arguments[activity_at] = body[layer.reward], activity / layer.neurons
            for v in range(vectors):
                for s in range(states):
                    arguments[s] = cell[genes + s]
                put(results, function(take(cell, genes), drive[v], *take(arguments, takes)))
                output[v] = results[0]
                for s in range(states):
                    cell[genes + s] = results[1 + s]
                cell += genes + states

    try:
        return callback(fire, LAYER, ADDRESS, int)
    except NumbaError as error:
        raise InputError(
            f'the rule "{function.__name__}" cannot be compiled: {explain(error)}. '
            "Use only arithmetic and the functions of evosoma.math"
        ) from None
