"""From what the user said to a complete experiment: the recipe's preset, then the file, then single settings."""

import ast
import copy
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from evosoma.brains import BRAINS
from evosoma.common import plugins
from evosoma.common.settings import look_up
from evosoma.errors import InputError, suggestion
from evosoma.runs.files import read_toml
from evosoma.tasks import TWINS
from evosoma.tasks.choice import task_kind

PRESETS = Path(__file__).with_name("presets")
Table = dict[str, Any]
_NOT_SETTINGS = ("brains", "cases", "implied_by", "brain_for_discrete")  # keys of a recipe
GENTLE = {"sigma": 0.3, "rate": 0.1}  # factors on the recipe's steps, for a search that starts from an agent


def plain(value: Any) -> Any:
    """NumPy's numbers, as from a loop over np.arange, count as Python's."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _recipes(name: str) -> Table:
    """A preset has a table for each recipe. A preset may extend another, and so may a recipe."""
    recipes = read_toml(PRESETS / f"{name}.toml")
    if base := recipes.pop("extends", None):
        recipes = merged(_recipes(base), recipes)
    return {key: merged(recipes[own.pop("extends")], own) if "extends" in own else own for key, own in recipes.items()}


def preset(recipes: Table, recipe: str, brain: str | None) -> Table:
    """With the changes under `brains` for the brain's family, and for the brain itself."""
    if not isinstance(recipe, str) or recipe not in recipes:
        raise InputError(f'unknown recipe "{recipe}"; {suggestion(str(recipe), recipes)}')
    table = {key: value for key, value in recipes[recipe].items() if key not in _NOT_SETTINGS}
    brain, changes = brain or table["brain"]["name"], recipes[recipe].get("brains", {})
    family = look_up("brain", BRAINS, brain).family if brain in BRAINS else None
    if family and family != look_up("brain", BRAINS, table["brain"]["name"]).family:
        table |= read_toml(PRESETS / "families.toml")[family]
    for key in dict.fromkeys((family, brain)):
        table = merged(table, changes.get(key, {}))
    return merged(table, {"brain": {"name": brain}})


def brain_for_discrete(name: str, recipe: str) -> str | None:
    """The brain that a preset's recipe prefers where every observed value is a discrete choice."""
    return _recipes(name).get(recipe, {}).get("brain_for_discrete")


def _gentle(table: Table) -> Table:
    """A parent needs no warm-up, short episodes or curriculum, and large steps would undo what it has learned."""
    search = {key: value * GENTLE[key] if key in GENTLE else value for key, value in table["search"].items()}
    search |= {"starts": 1} if "starts" in search else {}
    if "rate" in search:  # OpenES. Ranks within one start ignore rare failures, which would then grow more frequent.
        search["paired"] = True
    training = {key: value for key, value in table.get("training", {}).items() if key not in ("horizon", "curriculum")}
    return table | {"warmup": [], "training": training, "search": search}


def merged(base: Table, changes: Mapping[str, Any]) -> Table:
    """Tables merge key by key, but `limits` is replaced whole, and another search method keeps only the population."""
    result = copy.deepcopy(base)
    for key, change in changes.items():
        old = result.get(key)
        if isinstance(old, dict) and isinstance(change, dict) and key != "limits":
            if key == "search" and change.get("method", old.get("method")) != old.get("method"):
                old = {name: value for name, value in old.items() if name == "population"}
            result[key] = merged(old, change)
        else:
            result[key] = copy.deepcopy(change)
    return result


def changed(table: Table, settings: Mapping[str, Any]) -> Table:
    """Apply dotted keys. A number in a key picks from a list: `warmup.0.population`."""
    nested: Table = {}
    for key, value in settings.items():
        head, *rest = key.split(".")
        if rest and isinstance(table.get(head), list):
            searches: Any = nested.setdefault(head, copy.deepcopy(table[head]))
            if len(rest) < 2 or not rest[0].isdecimal() or int(rest[0]) >= len(searches):
                raise InputError(f'cannot set "{key}": {head} has {len(searches)} entries; name one as {head}.0.KEY')
            index = int(rest[0])
            searches[index] = changed({"search": searches[index]}, {".".join(["search", *rest[1:]]): value})["search"]
            continue
        branch, (*path, leaf) = nested, key.split(".")
        for part in path:
            if not isinstance(branch := branch.setdefault(part, {}), dict):
                raise InputError(f'cannot set "{key}": "{part}" is already set to a value')
        branch[leaf] = copy.deepcopy(value)
    return merged(table, nested)


def parse_setting(text: str) -> tuple[str, Any]:
    """KEY=VALUE, where the value is TOML, or else a bare word. `True` and `.5` mean what they do in Python."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not key:
        raise InputError(f'--set needs KEY=VALUE, as in search.population=64, and not "{text}"')
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        try:
            literal = ast.literal_eval(value)
        except (ValueError, SyntaxError, TypeError):
            return key, value
        return key, list(literal) if isinstance(literal, tuple) else literal


def complete(given: Table, settings: Mapping[str, Any], parent: Table | None = None) -> Table:
    """The whole experiment, from a file's table (or one that only names the task) and dotted settings on top.

    `parent` is the experiment of an agent that the search starts from.
    """
    given = {
        key: {"name": value} if key in ("task", "brain") and isinstance(value, str) else value
        for key, value in given.items()
    }
    resolved = given.pop("format", None)
    named = changed(given, {key: value for key, value in settings.items() if not key.startswith("warmup")})
    task, brain = _name(named.get("task")), _name(named.get("brain"))
    if not isinstance(task, str):
        raise InputError('it names no task; add [task] with name = "swingup", for example')
    for key, old, new in (
        ("recipe", given.get("recipe"), named.get("recipe")),
        ("brain", _name(given.get("brain")), brain),
    ):
        if old not in (None, new) and (
            (key == "recipe" and "search" in given) or (key == "brain" and len(given[key]) > 1)
        ):
            raise InputError(f'its settings are those of the {key} "{old}"; edit the file to use "{new}"')
    table = changed(given if resolved else merged(_base(named, parent), given), settings)
    if plugins.imported and isinstance(imports := table.get("imports", []), list):
        table["imports"] = [*imports, *(name for name in plugins.imported if name not in imports)]
    return table


def _base(named: Table, parent: Table | None) -> Table:
    """What the recipe gives. Without a name, it is the one that has a use for the user's keys, or else the default."""
    twin = {"twin": True} if named["task"]["name"] in TWINS else {}
    recipes, keys = _recipes(task_kind(twin | named["task"]).preset), dict(dotted(named))
    if parent:  # Every key of its brain is there, whatever its recipe uses.
        keys = {key: value for key, value in keys.items() if not key.startswith("brain.")}
        keys |= (
            dict(dotted({"search": parent["search"]}))
            if parent["brain"].get("name") == _name(named.get("brain"))
            else {}
        )
    implied = (name for name, own in recipes.items() if keys.keys() & own.get("implied_by", ()))
    recipe, brain = named.get("recipe") or next(implied, "default"), _name(named.get("brain"))
    table = merged(preset(recipes, recipe, None if brain is None else str(brain)), {"recipe": recipe, "task": twin})
    for case in recipes[recipe].get("cases", []):
        if all(keys.get(key) == value for key, value in dotted(case["given"])):
            table = merged(table, case["changes"])
    for key in keys:  # A value that the user gives holds from the start.
        if key.startswith("task."):
            table.get("training", {}).get("curriculum", {}).pop(key.removeprefix("task."), None)
    return _gentle(table) if parent else table


def dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """`search.sigma = 1` and `"search.sigma" = 1` mean the same."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _name(table: object) -> object:
    return table.get("name") if isinstance(table, dict) else None
