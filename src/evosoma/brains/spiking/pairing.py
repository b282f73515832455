"""Synapses that follow a plasticity rule, which runs at the end of each move on the pairs of spikes within it.

Only two kinds of row are visited: those that a spike reached while their target fired, and those with a state that is
not yet negligible. Both are bit sets over the rows.
"""

import numpy as np

from evosoma.brains.spiking.memory import ASSEMBLY, BYTE, INDEX, MAX_MOVE, PROJECTION, ROW, VOLLEY, WIDTH
from evosoma.brains.spiking.parts import SynapsePart, nothing
from evosoma.brains.spiking.rules import PLASTICITY_CONTEXT, SpikingRule
from evosoma.math import where
from evosoma.simd import (
    FLOAT,
    INT,
    Lanes,
    Mask,
    Pointer,
    any_lane,
    bits,
    from_bits,
    inline,
    inline_with_helpers,
    put,
    scratch,
    splat,
    take,
    view,
)
from evosoma.simd.words import lowest_bit

NEGLIGIBLE = 0.01  # a row whose states are all smaller has them set to zero
WORD = 64  # bits
_ROOM = MAX_MOVE + 2


@inline
def _words(net: Pointer) -> int:
    return (net.rows + WORD - 1) >> 6


@inline
def _fire(net: Pointer, index: int, fires: Mask, now: int) -> None:
    assembly = view(net.assemblies, ASSEMBLY) + index
    volley = view(net.volleys, VOLLEY)[index * net.move_ms + assembly.volleys]
    volley.ms, volley.neurons = now - net.now, bits(fires)
    assembly.volleys += 1


@inline
def _sum_windows(
    net: Pointer, index: int, times: Pointer, later: Pointer, earlier: Pointer, following: Pointer
) -> None:
    """Number an assembly's volleys from 1, with an empty one at each end.

    later[k] sums volley k and those after it, each decayed back to its time, and earlier[k] those up to it.
    following[ms] is the first volley that is not before that ms.
    """
    count, volleys = view(net.assemblies, ASSEMBLY)[index].volleys, view(net.volleys, VOLLEY) + index * net.move_ms
    times[0], times[count + 1], earlier[0], later[count + 1], ms = 0, net.move_ms, 0.0, 0.0, 0
    for k in range(1, count + 1):
        times[k], later[k] = volleys[k - 1].ms, where(from_bits(volleys[k - 1].neurons, WIDTH), 1.0, 0.0)
        earlier[k] = later[k] + earlier[k - 1] * net.window[times[k] - times[k - 1]]
    for k in range(count, 0, -1):
        later[k] += later[k + 1] * net.window[times[k + 1] - times[k]]
    for k in range(1, count + 2):
        while ms <= times[k]:
            following[ms] = k
            ms += 1


def paired(rule: SpikingRule) -> SynapsePart:
    function, genes, states, stride = inline_with_helpers(rule.function), rule.genes, rule.states, 1 + rule.states
    takes, room = len(rule.context), len(rule.context) + 1
    # A value that the rule does not take goes to a spare place behind its arguments.
    start_at, reward_at, pain_at = ((*rule.context, name).index(name) for name in PLASTICITY_CONTEXT)

    @inline
    def load(net: Pointer) -> None:
        for row in range(net.rows):
            for s in range(states):
                view(net.synapses, ROW)[row * stride + 1 + s] = 0.0
        for word in range(_words(net)):
            view(net.tracing, INT)[word] = 0

    @inline
    def rest(net: Pointer) -> None:
        for word in range(_words(net)):
            rows, view(net.tracing, INT)[word] = view(net.tracing, INT)[word], 0
            while rows:
                for s in range(states):
                    view(net.synapses, ROW)[(word * WORD + lowest_bit(rows)) * stride + 1 + s] = 0.0
                rows &= rows - 1

    @inline
    def arrive(net: Pointer, target: Pointer, row: int, now: int, inhibitory: bool) -> Lanes:
        ms = now - net.now
        view(net.arrival_ms, INT)[2 * row + (ms >> 6)] |= 1 << (ms & 63)
        view(net.reached, INT)[row >> 6] |= 1 << (row & 63)
        return view(net.synapses, ROW)[row * stride]

    @inline
    def update(net: Pointer, row: int, causal: Lanes, anticausal: Lanes, context: Pointer) -> bool:
        """Whether the row has a state left."""
        synapse, p = view(net.synapses, ROW) + row * stride, view(net.projection_of, INDEX)[row]
        context[start_at] = view(net.projections, PROJECTION)[p].weight
        own_genes = take(view(net.genes, FLOAT) + ((p + 1) * net.code.stride - genes), genes)
        put(
            synapse,
            function(own_genes, synapse[0], causal, anticausal, *take(synapse + 1, states), *take(context, takes)),
        )
        left = False
        for s in range(states):
            left |= any_lane(abs(synapse[1 + s]) >= NEGLIGIBLE)
        for s in range(states):
            synapse[1 + s] = where(splat(left, WIDTH), synapse[1 + s], 0.0)
        return left

    @inline
    def finish(net: Pointer, reward: np.float32, pain: np.float32) -> None:
        later, earlier, times = scratch(ROW, _ROOM), scratch(ROW, _ROOM), scratch(INT, _ROOM)
        following, context = scratch(BYTE, _ROOM), scratch(FLOAT, room)
        reached, tracing, arrival_ms = view(net.reached, INT), view(net.tracing, INT), view(net.arrival_ms, INT)
        context[reward_at], context[pain_at], halves = reward, pain, (net.move_ms + WORD - 1) >> 6
        for index in range(net.code.internal + net.code.motors):
            assembly = view(net.assemblies, ASSEMBLY) + index
            first, end, fired = assembly.rows[0], assembly.rows[2], assembly.volleys > 0
            if fired:
                _sum_windows(net, index, times, later, earlier, following)
            assembly.volleys = 0
            for word in range(first >> 6, (end + WORD - 1) >> 6):
                own = (-1 << max(first - word * WORD, 0)) & ~(-2 << min(end - 1 - word * WORD, WORD - 1))
                rows = (tracing[word] | reached[word] * fired) & own
                traces = tracing[word] & ~rows
                while rows:
                    bit = lowest_bit(rows)
                    row, causal, anticausal = word * WORD + bit, splat(0.0, WIDTH), splat(0.0, WIDTH)
                    for half in range(halves * fired):
                        arrivals = arrival_ms[2 * row + half]
                        while arrivals:
                            ms = half * WORD + lowest_bit(arrivals)
                            k = np.int64(following[ms])
                            causal += later[k] * net.window[times[k] - ms]
                            anticausal += earlier[k - 1] * net.window[ms - times[k - 1]]
                            arrivals &= arrivals - 1
                    traces |= int(update(net, row, causal, anticausal, context)) << bit
                    rows &= rows - 1
                tracing[word] = traces
        for word in range(_words(net)):
            rows, reached[word] = reached[word], 0
            while rows:
                row = word * WORD + lowest_bit(rows)
                arrival_ms[2 * row] = arrival_ms[2 * row + 1] = 0
                rows &= rows - 1

    return SynapsePart(True, stride, load, rest, nothing, arrive, _fire, finish)
