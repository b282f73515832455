"""The op that runs a neuron rule over a layer."""

from dataclasses import dataclass

import numpy as np
from numba.core.errors import NumbaError

from evosoma.brains.ops.matrices import padded
from evosoma.brains.plan import Op, Plan
from evosoma.brains.rules import Rule
from evosoma.common.usercode import explain
from evosoma.errors import InputError
from evosoma.loop.noise import normal_from
from evosoma.loop.policy_batch import HEADER
from evosoma.simd import (
    ADDRESS,
    FLOAT,
    INT,
    NATIVE,
    Pointer,
    callback,
    inline,
    inline_with_helpers,
    lanes,
    put,
    record,
    scratch,
    take,
    view,
)
from evosoma.simd.words import scramble

ROW = lanes(NATIVE)
LAYER = record(source=INT, target=INT, count=INT, cells=INT)
"""Places in a slot. At `cells`, each NATIVE neurons have a row for each gene and then for each state."""


@inline
def _no_noise(values: Pointer) -> tuple[()]:
    return ()


def _forward(rule: Rule) -> int:
    function, genes, states, noise = inline_with_helpers(rule.function), rule.genes, rule.states, rule.noise
    takes, gives, watches = states + len(rule.context), 1 + states, "activity" in rule.context
    # A value that the rule does not take goes to a spare place behind its arguments.
    reward_at, activity_at = (states + (*rule.context, name).index(name) for name in ("reward", "activity"))
    room, noise_room = takes + 1, max(noise, 1)
    last = inline(lambda values: (take(values, noise),)) if noise else _no_noise

    def fire(layer: Pointer, slots: Pointer, count: int) -> None:
        arguments, results, drawn = scratch(ROW, room), scratch(ROW, gives), scratch(ROW, noise_room)
        vectors, drive_at, cells_at, output_at = -(-layer.count // NATIVE), layer.source, layer.cells, layer.target
        for b in range(count):
            slot, header = view(slots[b], FLOAT), view(slots[b], HEADER)
            drive, cell, output = view(slot + drive_at, ROW), view(slot + cells_at, ROW), view(slot + output_at, ROW)
            activity = np.float32(0)
            for neuron in range(layer.count if watches else 0):
                activity += slot[output_at + neuron]
            arguments[reward_at], arguments[activity_at] = header.reward, activity / layer.count
            for v in range(vectors):
                for s in range(states):
                    arguments[s] = cell[genes + s]
                for n in range(noise):
                    drawn[n] = normal_from(scramble(header.seed, header.draws + n), v * NATIVE)
                put(results, function(take(cell, genes), drive[v], *take(arguments, takes), *last(drawn)))
                output[v] = results[0]
                for s in range(states):
                    cell[genes + s] = results[1 + s]
                cell += genes + states
            if noise:
                header.draws += noise

    try:
        return callback(fire, LAYER, ADDRESS, int)
    except NumbaError as error:
        raise InputError(
            f'the rule "{rule.function.__name__}" cannot be compiled: {explain(error)}. '
            "Use only arithmetic and the functions of evosoma.math"
        ) from None


@dataclass(frozen=True, eq=False)
class Neurons(Op):
    """`genes` are places in the genome, as (neurons, genes), and `factors` multiply those genes."""

    rule: Rule
    genes: np.ndarray
    factors: np.ndarray

    def compile(self, plan: Plan) -> None:
        rule, neuron = self.rule, np.arange(self.size)[:, None]
        rows, ends = rule.genes + rule.states, plan.ends(self)
        cells = plan.reserve(padded(self.size) * rows)
        places = cells + (neuron // NATIVE * rows + np.arange(rows)) * NATIVE + neuron % NATIVE
        plan.add_genes(places[:, : rule.genes], self.genes, self.factors)
        plan.states[self.target] = places[:, rule.genes :]
        plan.add(plan.once(_forward, rule), LAYER, cells=cells, **ends)
