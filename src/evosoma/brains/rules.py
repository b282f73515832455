"""Neuron rules: a few lines of arithmetic over evosoma.math that train, draw their curves and export to ONNX."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evosoma.brains import BRAINS
from evosoma.common import plugins
from evosoma.common.settings import MAX_NOISE
from evosoma.common.usercode import explain, origin
from evosoma.errors import InputError
from evosoma.math import clip, sigmoid, tanh
from evosoma.simd import Lanes

Genes = Sequence[Lanes]
CONTEXT = ("reward", "activity")
MAX_RULE_GENES = 256
RULES: dict[str, "Rule"] = {}


@dataclass(frozen=True)
class Rule:
    function: Callable[..., Any]
    genes: int
    states: int
    context: tuple[str, ...]
    gains: tuple[int, ...]
    drive: tuple[int, ...]
    noise: int

    def __call__(self, genes: Genes, x: Any, states: Sequence[Any], **context: Any) -> tuple[Any, tuple[Any, ...]]:
        """The output and the next states, outside compiled code: for arrays and for symbols."""
        noise = [tuple(context.get("noise") or [0 * x] * self.noise)] if self.noise else []
        result = self.function(tuple(genes), x, *states, *(context.get(name, 0.0) for name in self.context), *noise)
        output, *following = result if isinstance(result, tuple) else (result,)
        return output, tuple(following)

    @property
    def bias(self) -> int | None:
        """The first gene that, alone, raises the output of a neuron without input or state."""
        zero = np.zeros(self.genes + 1, np.float32)
        with np.errstate(all="ignore"):
            outputs = zero + self(list(np.eye(self.genes, len(zero), dtype=np.float32)), zero, [zero] * self.states)[0]
        return next((gene for gene in range(self.genes) if outputs[gene] > outputs[-1]), None)


def rule(
    *, genes: int, name: str | None = None, gains: Sequence[int] = (0,), drive: Sequence[int] = (), noise: int = 0
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make `function(genes, x, *states) -> (output, *next_states)` a neuron rule, and a brain of the same name.

    Last parameters named `reward` or `activity` get the last step's reward and the layer's last mean output.
    `gains` are the genes that multiply x: the default recipe scales them by fan-in, and starts the first above zero.
    `drive` are the genes inside the output's tanh: halving them makes it a sigmoid, for actions from 0 to 1.
    With `noise`, the very last parameter gets a tuple of that many standard normal values for each neuron and step.
    """

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        key, parameters = name or function.__name__, list(inspect.signature(function).parameters)
        parameters = parameters[:-1] if noise else parameters
        place = f'rule "{key}" {origin(function)}'
        context = tuple(parameter for parameter in parameters if parameter in CONTEXT)
        states = len(parameters) - 2 - len(context)
        built_in = function.__module__ == __name__
        if not built_in and key in _BUILT_IN:
            raise InputError(f"{place}: that name is taken by evosoma; choose another")
        if states < 0 or tuple(parameters[2 + states :]) != context:
            raise InputError(f"{place}: its parameters must be genes, x, any states, and then reward or activity")
        if not 1 <= genes <= MAX_RULE_GENES or not all(0 <= index < genes for index in (*gains, *drive)):
            raise InputError(f"{place}: genes must be 1 to {MAX_RULE_GENES}, and gains and drive must count from 0")
        if not 0 <= noise <= MAX_NOISE:
            raise InputError(f"{place}: noise must be 0 to {MAX_NOISE}")
        made = Rule(function, genes, states, context, tuple(gains), tuple(drive), noise)
        _try_out(made, place)
        if built_in:
            RULES[key] = made
        else:
            plugins.add(
                key, {f"{__name__}:RULES": made, "evosoma.brains:BRAINS": "evosoma.brains.network.configs:Custom"}
            )
        return function

    return register


def _try_out(made: Rule, place: str) -> None:
    """Most mistakes show on arrays, at once and with a plain traceback."""
    x = np.full(2, 0.5, np.float32)
    try:
        with np.errstate(all="ignore"):
            _, states = made([x] * made.genes, x, [x] * made.states)
    except Exception as error:
        raise InputError(
            f"{place} fails: {explain(error)}. Use {made.genes} genes, the functions of evosoma.math, and where for if"
        ) from None
    if len(states) != made.states:
        raise InputError(f"{place}: it takes {made.states} states, so it must return the output and then {made.states}")


@rule(genes=6, gains=(0, 3), drive=(0, 1, 2))
def recurrent(genes: Genes, x: Lanes, state: Lanes) -> tuple[Lanes, Lanes]:
    """Equation 1 of Pedersen & Risi (2023): the output and the next state."""
    output = tanh(genes[2] + genes[1] * state + genes[0] * x)
    return output, tanh(genes[5] + genes[4] * state + genes[3] * x)


@rule(genes=2, drive=(0, 1))
def simple(genes: Genes, x: Lanes) -> Lanes:
    """The paper's stateless control."""
    return tanh(genes[0] * x + genes[1])


@rule(genes=1, gains=(), drive=(0,))
def plain(genes: Genes, x: Lanes) -> Lanes:
    """An ordinary unit with a bias."""
    return tanh(x + genes[0])


@rule(genes=10, gains=(0, 3), drive=(0, 1, 2, 6, 7))
def aware(genes: Genes, x: Lanes, state: Lanes, reward: Lanes, activity: Lanes) -> tuple[Lanes, Lanes]:
    """The recurrent rule, with the last reward and the layer's mean activity as further inputs."""
    output = tanh(genes[2] + genes[1] * state + genes[6] * reward + genes[7] * activity + genes[0] * x)
    return output, tanh(genes[5] + genes[4] * state + genes[8] * reward + genes[9] * activity + genes[3] * x)


@rule(genes=6, drive=(0, 1, 4))
def adaptive(
    genes: Genes, x: Lanes, average: Lanes, memory: Lanes, started: Lanes
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """It feels how its input differs from a running average, and feeds back a running average of its output.

    Both averages have evolved time scales. With a feedback above 1 it holds a value.
    """
    gain, bias, change_gain, input_rate, feedback, output_rate = genes
    change = started * (x - average)
    output = tanh(gain * (x + change_gain * change) + feedback * memory + bias)
    average = x - clip(0.1 - input_rate, 0.0, 1.0) * change
    return output, average, memory + sigmoid(2.0 * output_rate) * (output - memory), 0.0 * started + 1.0


_BUILT_IN = {*RULES, *BRAINS} - {"adaptive"}  # That is a plain word, which a user's own rule may take over.
