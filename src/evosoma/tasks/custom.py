"""A user's own compiled task: three plain functions over evosoma.math."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Box, Space
from pydantic import model_validator

from evosoma.common import plugins
from evosoma.common.settings import MAX_LAYER, MAX_NOISE, MAX_SEED
from evosoma.common.usercode import explain, origin
from evosoma.errors import InputError
from evosoma.loop.noise import normal_by_lane
from evosoma.simd import (
    FLOAT,
    INT,
    NATIVE,
    Lanes,
    Mask,
    Pointer,
    in_lane,
    inline,
    inline_with_helpers,
    lanes,
    put,
    record,
    take,
)
from evosoma.tasks import TASKS, scalar
from evosoma.tasks.task import Kernels, LaneTask

Function = Callable[..., Any]
_BUILT_IN = set(TASKS) - {"bandit", "tmaze"}  # Those two are plain words, which a user's own task may take over.


@dataclass(frozen=True)
class Formula:
    step: Function
    start: Callable[[np.random.Generator], Sequence[float]]
    observe: Function
    states: int
    observations: int
    actions: int
    steps: int
    noise: int


FORMULAS: dict[str, Formula] = {}


def task(
    *,
    start: Function | None = None,
    observe: Function | None = None,
    observations: Space | None = None,
    actions: Any = 1,
    steps: int = 1000,
    noise: int = 0,
    name: str | None = None,
) -> Callable[[Any], Any]:
    """Make a class, or a function `step(action, *states) -> (reward, done, *next_states)`, a compiled task.

    A class has `reset(self, rng)`, `observe(self)` and `step(self, action, rng) -> (reward, done)` in ordinary Python.
    Its `actions` may be a Discrete or a Box, and so may its `observations`.

    A function runs in SIMD lanes. `start(rng)` gives the first states, in plain Python.
    `observe(*states)` gives a tuple of what the brain sees.
    `action` is a tuple of `actions` values from -1 to 1, and `steps` is the longest episode. With `noise`, `step`
    has a last parameter: a tuple of that many standard normal values, which the episode's seed decides.
    """

    def register(step: Any) -> Any:
        if (key := name or step.__name__) in _BUILT_IN:
            raise InputError(f'task "{key}": that name is taken by evosoma; choose another')
        if isinstance(step, type):
            definition = scalar.define(step, key, observations, actions, steps)
            plugins.add(key, {f"{scalar.__name__}:DEFINITIONS": definition, "evosoma.tasks:TASKS": scalar.ScalarTask})
            return step
        place = f'task "{key}" {origin(step)}'
        if start is None or observe is None or not isinstance(actions, int):
            raise InputError(f"{place}: a function needs start, observe and a number of actions; for more, use a class")
        if not 1 <= actions <= MAX_LAYER or not 0 <= noise <= MAX_NOISE:
            raise InputError(f"{place}: actions must be 1 to {MAX_LAYER:,}, and noise 0 to {MAX_NOISE}")
        try:  # Most mistakes show on arrays, at once and with a plain traceback.
            states = [np.full(2, value, np.float32) for value in start(np.random.default_rng(0))]
            zero = (np.zeros(2, np.float32),)
            seen, result = observe(*states), step(zero * actions, *states, *[zero * noise] * bool(noise))
        except Exception as error:
            raise InputError(
                f"{place} fails: {explain(error)}. Use the functions of evosoma.math, and where for if"
            ) from None
        if not states or not isinstance(seen, tuple) or not seen:
            raise InputError(f"{place}: start and observe must each return a tuple of one or more values")
        if not isinstance(result, tuple) or len(result) != 2 + len(states):
            raise InputError(f"{place}: it must return the reward, whether it is done, and then {len(states)} states")
        formula = Formula(step, start, observe, len(states), len(seen), actions, steps, noise)
        plugins.add(key, {f"{__name__}:FORMULAS": formula, "evosoma.tasks:TASKS": Custom})
        return step

    return register


@inline
def _nothing(state: Pointer) -> tuple[()]:
    return ()


class Custom(LaneTask):
    """A compiled task of your own."""

    preset: ClassVar[str] = "compiled"

    @model_validator(mode="before")
    @classmethod
    def _steps_are_the_formulas(cls, table: Any) -> Any:
        return {"steps": FORMULAS[table["name"]].steps, **table}

    @functools.cached_property
    def formula(self) -> Formula:
        """Once looked up, it travels to workers with the task."""
        return FORMULAS[self.name]

    def user_functions(self) -> dict[str, Any]:
        return {f'task "{self.name}"': self.formula}

    def spaces(self) -> tuple[Box, Box]:
        most, formula = np.finfo(np.float32).max, self.formula
        return Box(-most, most, (formula.observations,), np.float32), Box(-1, 1, (formula.actions,), np.float32)

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        start["values"] = self.formula.start(rng)
        if self.formula.noise:
            start["key"] = rng.integers(MAX_SEED)

    def kernels(self) -> Kernels:
        states, actions, noise = self.formula.states, self.formula.actions, self.formula.noise
        advance, look = inline_with_helpers(self.formula.step), inline_with_helpers(self.formula.observe)

        def drawn(state: Pointer) -> tuple[Any, ...]:
            for i in range(noise):
                state.noise[i] = normal_by_lane(state.keys)
            return (take(state.noise, noise),)

        last = inline(drawn) if noise else _nothing

        def reset(state: Pointer, lane: int, start: Pointer) -> None:
            put(in_lane(state, lane).values, take(start.values, states))
            state.keys[lane] = start.key

        def step(state: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
            result = advance(take(action, actions), *take(state.values, states), *last(state))
            put(state.values, result[2:])
            return result[0], result[1]

        def observe(state: Pointer, lane: int, observation: Pointer) -> None:
            put(observation, look(*take(in_lane(state, lane).values, states)))

        state = record(values=(lanes(NATIVE), (states,)), noise=(lanes(NATIVE), (noise or 1,)), keys=(INT, NATIVE))
        return Kernels(NATIVE, state, record(values=(FLOAT, (states,)), key=INT), reset, step, observe)
