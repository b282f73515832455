"""Any Gymnasium environment as a task: its settings, and how it is found and made."""

import contextlib
import dataclasses
import functools
import pkgutil
import sys
import warnings
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, NamedTuple

import gymnasium
import numpy as np
from gymnasium import Space, spaces
from gymnasium.envs.registration import EnvSpec, find_highest_version, get_env_id, load_env_creator, parse_env_id
from pydantic import BeforeValidator, Field

from evosoma.common import plugins
from evosoma.common.flat import LEAVES, parts
from evosoma.common.seeds import short_seed
from evosoma.common.settings import MAX_STEPS
from evosoma.common.usercode import explain
from evosoma.common.values import decoded, encoded
from evosoma.errors import EvosomaError, InputError, suggestion
from evosoma.tasks import TASKS
from evosoma.tasks.gymnasium_batch import GymnasiumBatch
from evosoma.tasks.task import Task

BACKSTOP = 200_000  # steps of an environment without a time limit; an Atari game ends itself after 27,000
TRIAL_STEPS = 30_000  # of the episode that shows how long such an environment runs
_FORGETFUL = ("classic_control", "toy_text", "mujoco")  # Gymnasium's environments whose `reset` sets all their state


class Survey(NamedTuple):
    """What is known only from making the environment."""

    observations: Space
    actions: Space
    left_out: list[str]
    """Parts of a Dict observation that a brain cannot take."""


class GymnasiumSettings(Task):
    """What an id and its twin share."""

    arguments: Annotated[dict[str, Any], BeforeValidator(encoded)] = Field(
        {}, description="Keyword arguments for the environment's constructor."
    )
    timeout: float = Field(60.0, gt=0, le=1e6, description="Seconds without a step that count as a hang.")
    reuse: bool = Field(
        False, description="Keep any environment for many episodes. Box2D ones then remember earlier episodes."
    )

    @property
    def keywords(self) -> dict[str, Any]:
        """`arguments` as Python values."""
        return decoded(self.arguments)


class GymnasiumTask(GymnasiumSettings):
    """Any Gymnasium environment, by its id."""

    scene: ClassVar[str] = "evosoma.videos.scenes:environment_scene"

    twin: bool = Field(False, description="Train on the id's compiled twin, if it has one. Recipes turn this on.")
    wrappers: Annotated[list[str | dict[str, Any]], BeforeValidator(encoded)] = Field(
        [], description='Wrappers, innermost first: "module:Class", or a table of its `name` and its arguments.'
    )
    steps: int | None = Field(None, ge=1, le=MAX_STEPS, description="The longest episode; by default the id's limit.")
    training_steps: int | None = Field(
        None, ge=1, le=MAX_STEPS, description="Without any limit: where training and validation cut an episode."
    )
    long_seeds: bool = Field(False, description="Give `reset` seeds of 63 bits, and not 31. Gymnasium's own get them.")

    @functools.cached_property
    def registered(self) -> EnvSpec:
        """Its entry in Gymnasium's registry, with the class loaded."""
        module, _, identifier = self.name.rpartition(":")
        if module:
            _require_imported(f'the task "{self.name}"', module)
        spec = _find(identifier)
        try:
            with warnings.catch_warnings(action="ignore"):
                creator: Any = (
                    load_env_creator(spec.entry_point) if isinstance(spec.entry_point, str) else spec.entry_point
                )
        except (ImportError, gymnasium.error.DependencyNotInstalled) as error:
            raise InputError(f'"{self.name}" needs a package that is not installed: {error}') from None
        return dataclasses.replace(spec, entry_point=creator)

    @functools.cached_property
    def spec(self) -> EnvSpec:
        spec = self.registered
        return dataclasses.replace(
            spec, kwargs={**spec.kwargs, **self.keywords}, disable_env_checker=True, order_enforce=False
        )

    @functools.cached_property
    def wrapper_classes(self) -> list[tuple[type, dict[str, Any]]]:
        return [_wrapper(entry) for entry in decoded(self.wrappers)]

    @functools.cached_property
    def family(self) -> str | None:
        """If no code but Gymnasium's own runs: the package in `gymnasium.envs` that holds the environment."""
        modules = [getattr(self.spec.entry_point, "__module__", ""), *(w.__module__ for w, _ in self.wrapper_classes)]
        own = all(module.startswith("gymnasium.") for module in modules) and not self.spec.additional_wrappers
        return modules[0].split(".")[2] if own else None

    @property
    def keeps_environment(self) -> bool:
        """A text game's arguments may ask for a random map, and a wrapper may keep statistics."""
        plain = not self.wrappers and not (self.family == "toy_text" and self.arguments)
        return self.reuse or (plain and self.family in _FORGETFUL)

    def reset_seed(self, seed: int) -> int:
        """Many environments pass their seed to a library that takes at most 32 bits."""
        return seed if self.long_seeds or self.family else short_seed(seed)

    def make(self, **arguments: Any) -> gymnasium.Env:
        spec, wrappers = self.spec, self.wrapper_classes
        try:
            env = gymnasium.make(spec, max_episode_steps=self.steps, **arguments)
            for wrapper, keywords in wrappers:
                env = wrapper(env, **keywords)
        except Exception as error:
            given = [f"task.{key}" for key in ("arguments", "wrappers") if getattr(self, key)]
            missing = isinstance(error, ImportError | gymnasium.error.DependencyNotInstalled)
            hint = f"; check {' and '.join(given)}" if given else ""
            kind = InputError if missing or given else EvosomaError
            raise kind(f'"{self.name}" cannot be made: {explain(error)}{hint}') from error
        return env

    @functools.cached_property
    def survey(self) -> Survey:
        with contextlib.closing(self.make()) as env:
            seen = env.observation_space
            if not isinstance(seen, spaces.Dict):
                return Survey(seen, env.action_space, [])
            usable = {key: part for key, part in seen.items() if all(isinstance(p, LEAVES) for _, p in parts(part))}
            left_out = [key for key in seen if key not in usable] if usable else []
            return Survey(spaces.Dict(list(usable.items())) if left_out else seen, env.action_space, left_out)

    def spaces(self) -> tuple[Space, Space]:
        return self.survey[:2]

    @property
    def unlimited(self) -> bool:
        return not (self.steps or self.spec.max_episode_steps)

    def trial_length(self) -> int | None:
        """That of an episode with a constant action, if it ends: an untrained brain acts much like that."""
        with self.opener(np.dtype(np.float32))(False) as batch:
            return batch.constant_episode(TRIAL_STEPS)

    def opener(self, dtype: np.dtype) -> Callable[[bool], GymnasiumBatch]:
        self.spec, self.wrapper_classes  # noqa: B018 - found here, they travel to the workers with the task
        return lambda training: GymnasiumBatch(self, self.make)

    def longest(self) -> int:
        return self.steps or self.spec.max_episode_steps or BACKSTOP

    def backstop(self) -> int | None:
        return BACKSTOP if self.unlimited else None

    def training_limit(self) -> int | None:
        return self.training_steps if self.unlimited else None

    def solved(self) -> float | None:
        return self.spec.reward_threshold

    def user_functions(self) -> dict[str, Any]:
        wrappers = {f'environment wrapper "{kind.__name__}"': kind for kind, _ in self.wrapper_classes}
        return {f'environment "{self.spec.id}"': self.spec.entry_point, **wrappers}

    def notices(self) -> list[str]:
        found = [f'the brain does not see the observation\'s part "{key}"' for key in self.survey.left_out]
        if (limit := self.training_limit()) and limit < BACKSTOP:
            found.append(
                f'"{self.name}" states no time limit, so training and validation cut an episode after {limit:,} steps '
                "(task.training_steps). Fresh episodes are whole; task.steps sets one limit for all"
            )
        return found


def _require_imported(what: str, module: str) -> None:
    """A stored run may name any module, so only the user can have one imported."""
    if module not in sys.modules and module.partition(".")[0] not in ("gymnasium", *plugins.imported.values()):
        raise InputError(f"{what} needs the module {module}; if you trust it, add --import {module}")


def _find(identifier: str) -> EnvSpec:
    """As `gymnasium.make` does: an id without a version means the highest."""
    namespace = None
    with contextlib.suppress(gymnasium.error.Error, KeyError):
        namespace, name, version = parse_env_id(identifier)
        version = find_highest_version(namespace, name) if version is None else version
        return gymnasium.registry[get_env_id(namespace, name, version)]
    if namespace and all(spec.namespace != namespace for spec in gymnasium.registry.values()):
        hint = f'no imported package has the namespace "{namespace}"'
    else:
        hint = suggestion(identifier, [*TASKS, *gymnasium.registry], TASKS)
    hint += "" if hint.endswith("?") else f". For a package's id, add --import MODULE or write MODULE:{identifier}"
    raise InputError(f'unknown task "{identifier}"; {hint}')


def _wrapper(entry: str | dict[str, Any]) -> tuple[type, dict[str, Any]]:
    keywords: dict[str, Any] = {"name": entry} if isinstance(entry, str) else dict(entry)
    if len(keywords) == 1 and isinstance(inner := next(iter(keywords.values())), dict):
        keywords = {"name": next(iter(keywords)), **inner}
    name = keywords.pop("name", None)
    if not isinstance(name, str) or ":" not in name:
        raise InputError(f'task.wrappers: {entry!r} should be "module:Class", or a table with such a name')
    _require_imported(f'the wrapper "{name}"', name.partition(":")[0])
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f'task.wrappers: cannot find "{name}" ({error}); check its spelling') from None
    if not (isinstance(found, type) and issubclass(found, gymnasium.Wrapper)):
        raise InputError(f'task.wrappers: "{name}" is no subclass of gymnasium.Wrapper')
    return found, keywords.pop("arguments", {}) | keywords
