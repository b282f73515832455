"""A user's own task as a class of ordinary Python, which Numba compiles for one episode at a time."""

import copy
import dis
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pydantic import create_model, model_validator

from evosoma.common.settings import Settings, validated
from evosoma.common.usercode import explain, origin
from evosoma.errors import EvosomaError, InputError
from evosoma.simd import (
    FLOAT,
    INT,
    Lanes,
    Mask,
    Pointer,
    checked_with_helpers,
    from_bits,
    inline,
    load,
    put,
    record,
    scratch,
    take,
    view,
)
from evosoma.simd.ordinary import GENERATOR, as_generator, as_record
from evosoma.tasks.task import Kernels, LaneTask

WIDTH = 16
MAX_STATE = 2**24  # bytes of one episode
METHODS = ("reset", "observe", "step")
SEARCHED_STEPS = 200_000  # in plain Python, for the line of an error that compiled code has met
_TYPES: dict[object, type] = {"int": int, "float": float, "bool": bool, int: int, float: float, bool: bool}
_STORED = {int: np.int64, float: np.float64, bool: np.bool_}


@dataclass(frozen=True)
class Definition:
    step: Callable[..., Any]
    reset: Callable[..., Any]
    observe: Callable[..., Any]
    settings: dict[str, Any]
    """Their defaults."""
    state: dict[str, Any]
    """Each field's value at the start of an episode."""
    observations: Any
    actions: Any
    steps: int
    gives: type
    """Whether `observe` gives an int, a tuple or an array."""


DEFINITIONS: dict[str, Definition] = {}


class _Strict:
    """`self` in plain Python. It refuses what compiled code would silently get wrong."""

    def __init__(self, fields: dict[str, Any]) -> None:
        vars(self).update(copy.deepcopy(fields))

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in vars(self):
            raise AttributeError(f'"{name}" is not declared; add it to the class, as in `{name}: float`')
        if isinstance(old := vars(self)[name], int) and isinstance(value, float | np.floating):
            raise TypeError(f'"{name}" is declared as {type(old).__name__}, but gets {value!r}; declare it as float')
        vars(self)[name] = type(old)(value)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f'"{name}" is not declared; declare it, or for a helper use a function outside the class')


def _play(kind: Any, fields: dict[str, Any], actions: Any, steps: int, longest: int) -> Any:
    """Random actions in plain Python. It gives the first observation."""
    rng, actions, age, first = np.random.default_rng(0), copy.deepcopy(actions), longest, None
    actions.seed(0)
    for _ in range(steps):
        if age >= longest:
            kind.reset(self := _Strict(fields), rng)
            age = 0
        seen = kind.observe(self)
        if np.shape(seen) != np.shape(first := seen if first is None else first):
            raise ValueError(f"observe gives the shapes {np.shape(first)} and {np.shape(seen)}")
        action = actions.sample()
        _, done = kind.step(self, tuple(action.tolist()) if action.shape else int(action), rng)
        age = longest if done else age + 1
    return first


def _fields(kind: type, place: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings and the state."""
    values = {name: value for name, value in vars(kind).items() if name[0] != "_" and not inspect.isfunction(value)}
    settings: dict[str, Any] = {}
    state: dict[str, Any] = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    for name, declared in (
        {name: type(value) for name, value in values.items()} | inspect.get_annotations(kind)
    ).items():
        if name in LaneTask.model_fields or (name not in state and declared not in _TYPES):
            raise InputError(
                f'{place}: "{name}" must be an int, float, bool or NumPy array, and not be called name or steps'
            )
        if name not in state:
            (settings if name in values else state)[name] = _TYPES[declared](values.get(name, 0))
    if sum(np.asarray(value).nbytes for value in state.values()) > MAX_STATE:
        raise InputError(
            f"{place}: its arrays pass the limit of {MAX_STATE:,} bytes; put constant ones outside the class"
        )
    for method in METHODS:
        for instruction in dis.get_instructions(getattr(kind, method)):
            name = instruction.argval if instruction.opname == "STORE_ATTR" else ""
            if name in settings or isinstance(state.get(name), np.ndarray):
                fix = f"declare state as `{name}: int`, with no value" if name in settings else f"write self.{name}[:]"
                raise InputError(f'{place}: {method} assigns to "{name}", which is a setting or an array; {fix}')
    return settings, state


def define(kind: Any, name: str, observations: Any, actions: Any, steps: int) -> Definition:
    if not all(inspect.isfunction(getattr(kind, method, None)) for method in METHODS):
        raise InputError(f'task "{name}": its class needs reset(self, rng), observe(self) and step(self, action, rng)')
    place = f'task "{name}" {origin(kind.step)}'
    actions = spaces.Box(-1, 1, (actions,)) if isinstance(actions, int) else actions
    if not (
        isinstance(actions, spaces.Discrete)
        or (isinstance(actions, spaces.Box) and len(actions.shape) == 1 and actions.is_bounded())
    ):
        raise InputError(f"{place}: actions must be a number of values, a Discrete, or a bounded Box with one axis")
    settings, state = _fields(kind, place)
    try:  # Most mistakes show in plain Python, at once and with a plain traceback.
        seen = _play(kind, settings | state, actions, min(3 * steps, 300), steps)
    except Exception as error:
        raise InputError(f"{place} fails: {explain(error)}") from None
    most = np.finfo(np.float32).max
    observations = observations or spaces.Box(-most, most, (np.size(seen),))
    if not isinstance(observations, spaces.Discrete | spaces.Box) or np.prod(observations.shape or ()) != np.size(seen):
        raise InputError(f"{place}: observe gives {np.size(seen)} values, which do not fit {observations}")
    gives = tuple if isinstance(seen, tuple) else np.ndarray if np.ndim(seen) else int
    return Definition(kind.step, kind.reset, kind.observe, settings, state, observations, actions, steps, gives)


def _kernels(definition: Definition) -> Kernels:
    own_reset, own_observe, own_step = (checked_with_helpers(getattr(definition, method)) for method in METHODS)
    fields = definition.settings | definition.state
    kinds = [(key, _STORED.get(type(value)) or value.dtype, np.shape(value)) for key, value in fields.items()]
    episode, size = np.dtype([*kinds, ("_", np.int64)], align=True), int(np.prod(definition.observations.shape))
    actions, first_choice = int(np.prod(definition.actions.shape)), int(getattr(definition.actions, "start", 0))
    first_seen, words = int(getattr(definition.observations, "start", 0)), episode.itemsize // INT.itemsize
    if isinstance(definition.actions, spaces.Discrete):
        action_of = inline(lambda values: int(values[0]) + first_choice)
    else:
        action_of = inline(lambda values: take(values, actions))

    def write_array(observation: Pointer, seen: Any) -> None:
        values = np.asarray(seen).ravel()
        for i in range(size):
            observation[i] = values[i] if len(values) == size else np.nan

    def write_number(observation: Pointer, seen: Any) -> None:
        observation[0] = seen - first_seen

    write = {tuple: put, np.ndarray: inline(write_array), int: inline(write_number)}[definition.gives]

    def reset(state: Pointer, lane: int, start: Pointer) -> None:
        rng, target, source = state.generators[lane], view(state.episodes[lane], INT), view(state.first, INT)
        put(rng.words, take(start.words, 4))
        rng.has_half = 0
        for i in range(words):
            target[i] = source[i]
        try:
            own_reset(as_record(state.episodes[lane]), as_generator(rng))
        except Exception:
            state.failed = 1

    def step(state: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
        values, ended = scratch(FLOAT, actions), 0
        for lane in range(WIDTH):
            for i in range(actions):
                values[i] = action[i][lane]
            state.rewards[lane] = np.nan
            if live[lane] and not (state.failed or np.isnan(values[0])):
                try:
                    reward, done = own_step(
                        as_record(state.episodes[lane]), action_of(values), as_generator(state.generators[lane])
                    )
                    state.rewards[lane] = reward
                    ended |= int(done) << lane
                except Exception:
                    state.failed = 1
        return load(state.rewards, WIDTH), from_bits(ended, WIDTH)

    def observe(state: Pointer, lane: int, observation: Pointer) -> None:
        try:
            write(observation, own_observe(as_record(state.episodes[lane])))
        except Exception:
            state.failed = 1

    state = record(
        episodes=(episode, WIDTH), first=episode, generators=(GENERATOR, WIDTH), rewards=(FLOAT, WIDTH), failed=INT
    )
    return Kernels(WIDTH, state, record(words=(np.uint64, 4)), reset, step, observe)


class ScalarTask(LaneTask, extra="allow"):
    """A compiled task of your own."""

    preset: ClassVar[str] = "compiled"

    @model_validator(mode="before")
    @classmethod
    def _own_settings(cls, table: Any) -> Any:
        definition = DEFINITIONS[table["name"]]
        fields: Any = {key: (type(value), value) for key, value in definition.settings.items()}
        own = {key: value for key, value in table.items() if key not in LaneTask.model_fields}
        checked = validated(create_model("Own", __base__=Settings, **fields), own)
        return {"steps": definition.steps, **table, **checked.model_dump()}

    @functools.cached_property
    def definition(self) -> Definition:
        """Once looked up, it travels to workers with the task."""
        return DEFINITIONS[self.name]

    def user_functions(self) -> dict[str, Any]:
        return {f'task "{self.name}"': self.definition}

    def spaces(self) -> tuple[spaces.Space, spaces.Space]:
        return self.definition.observations, self.definition.actions

    def kernels(self) -> Kernels:
        return _kernels(self.definition)

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        start["words"] = rng.bit_generator.random_raw(4)

    def prepare(self, state: np.ndarray, training: bool) -> None:
        for name, value in (self.definition.state | (self.model_extra or {})).items():
            state["first"][name] = value

    def check(self, state: np.ndarray) -> None:
        """Compiled code cannot say which line failed, so plain Python looks for it."""
        if state["failed"].any():
            state["failed"], definition = 0, self.definition
            try:
                _play(
                    definition,
                    definition.state | (self.model_extra or {}),
                    definition.actions,
                    SEARCHED_STEPS,
                    self.steps,
                )
                cause = (
                    f"an error that random actions do not meet, such as an index out of range {origin(definition.step)}"
                )
            except Exception as error:
                cause = explain(error)
            raise EvosomaError(f'the task "{self.name}" raised {cause}')
