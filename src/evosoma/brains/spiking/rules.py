"""Spiking neurons and plasticity rules that are a few lines of arithmetic over evosoma.math, with genes that evolve."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evosoma.common import plugins
from evosoma.common.usercode import explain, origin
from evosoma.errors import InputError
from evosoma.math import clip
from evosoma.simd import Lanes

Function = Callable[..., Any]
MAX_GENES, MAX_STATES = 32, 8
LIF, STDP = "lif", "stdp"
"""The paper's neuron and plasticity, which the simulator has built in."""
NEURON_CONTEXT, PLASTICITY_CONTEXT = ("variation",), ("start", "reward", "pain")


@dataclass(frozen=True)
class SpikingRule:
    function: Function
    genes: int
    states: int
    context: tuple[str, ...]


NEURONS: dict[str, Any] = {LIF: None}
PLASTICITIES: dict[str, Any] = {STDP: None}


def _decorator(
    kind: str, table: str, genes: int, name: str | None, inputs: tuple[str, ...], known: tuple[str, ...]
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        key, parameters = name or function.__name__, list(inspect.signature(function).parameters)
        place, context = f'{kind} "{key}" {origin(function)}', tuple(p for p in parameters if p in known)
        states = len(parameters) - 1 - len(inputs) - len(context)
        if key in (LIF, STDP, "gated") and function.__module__ != __name__:
            raise InputError(f"{place}: that name is taken by evosoma; choose another")
        least = int(table == "NEURONS")
        if not least <= states <= MAX_STATES or tuple(parameters[len(parameters) - len(context) :]) != context:
            raise InputError(
                f"{place}: its parameters must be genes, {', '.join(inputs)}, {least} to {MAX_STATES} states, "
                f"and then any of {', '.join(known)}"
            )
        if not 0 <= genes <= MAX_GENES:
            raise InputError(f"{place}: genes must be 0 to {MAX_GENES}")
        try:  # Most mistakes show on arrays, at once and with a plain traceback.
            with np.errstate(all="ignore"):
                result = function((0.5,) * genes, *(np.full(2, 0.5, np.float32) for _ in parameters[1:]))
        except Exception as error:
            raise InputError(
                f"{place} fails: {explain(error)}. Use {genes} genes, the functions of evosoma.math, and where for if"
            ) from None
        if len(result if isinstance(result, tuple) else [result]) != 1 + states:
            first = "whether it fires" if table == "NEURONS" else "the weight"
            raise InputError(f"{place}: it must return {first} and then its {states} states")
        plugins.add(key, {f"{__name__}:{table}": SpikingRule(function, genes, states, context)})
        return function

    return register


def spiking_neuron(*, genes: int, name: str | None = None) -> Callable[[Function], Function]:
    """Make `function(genes, current, *states) -> (fires, *next_states)` a value of `brain.neuron`.

    It runs once a ms. `current` is the sum of the weights that spikes have reached in that ms. States start at zero,
    and the first is recorded as the membrane potential. An assembly has one set of genes. A last parameter named
    `variation` gets a number from −1 to 1 that is drawn for each neuron.
    """
    return _decorator("neuron", "NEURONS", genes, name, ("current",), NEURON_CONTEXT)


def plasticity(*, genes: int, name: str | None = None) -> Callable[[Function], Function]:
    """Make `function(genes, weight, causal, anticausal, *states) -> (weight, *next_states)` a `brain.plasticity`.

    It runs at the end of each step of the task. `causal` sums exp(−Δ / brain.window_ms) over that step's pairs of an
    arrival and a spike of the target that is not earlier; `anticausal` sums the other pairs. A projection has one set
    of genes. Last parameters named `start`, `reward` or `pain` get the weight at birth and the two gates.
    """
    return _decorator("plasticity", "PLASTICITIES", genes, name, ("weight", "causal", "anticausal"), PLASTICITY_CONTEXT)


@plasticity(genes=4)
def gated(
    genes: Sequence[Lanes],
    weight: Lanes,
    causal: Lanes,
    anticausal: Lanes,
    trace: Lanes,
    start: Lanes,
    reward: Lanes,
    pain: Lanes,
) -> tuple[Lanes, Lanes]:
    """STDP with a rate at all times, and with rates under reward and pain that act on an eligibility trace."""
    always, under_reward, under_pain, memory = genes
    pairing = causal - 0.25 * anticausal
    trace = trace + pairing
    change = 0.03 * always * pairing + (under_reward * reward + under_pain * pain) * trace
    return clip(weight + change, start - 1.0, start + 1.0), clip(memory, 0.0, 0.95) * trace
