"""From what the user said to a complete experiment: the recipe's preset, then the file, then single settings."""

import ast
import copy
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evosoma import plugins
from evosoma.errors import InputError, suggestion
from evosoma.runs.files import read_toml
from evosoma.tasks import TASKS

PRESETS = Path(__file__).with_name("presets")
Table = dict[str, Any]


def preset(task: str, recipe: str, brain: str | None) -> Table:
    """A preset has a table for each recipe, with changes for some brains under `brains`. It may extend another."""
    own = task in TASKS and (PRESETS / f"{task}.toml").exists()
    recipes = _recipes(PRESETS / f"{task if own else 'general'}.toml")
    if not isinstance(recipe, str) or recipe not in recipes:
        raise InputError(f'unknown recipe "{recipe}"; {suggestion(str(recipe), recipes)}')
    table = recipes[recipe]
    changes = table.pop("brains", {})
    table["brain"] = table.get("brain", {}) | ({"name": brain} if brain else {})
    return merged(table, changes.get(table["brain"].get("name"), {}))


def _recipes(path: Path) -> Table:
    recipes = read_toml(path)
    base = recipes.pop("extends", None)
    return merged(_recipes(PRESETS / f"{base}.toml"), recipes) if base else recipes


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
            stages: Any = nested.setdefault(head, copy.deepcopy(table[head]))
            if len(rest) < 2 or not rest[0].isdecimal() or int(rest[0]) >= len(stages):
                raise InputError(f'cannot set "{key}": {head} has {len(stages)} entries; name one as {head}.0.KEY')
            index = int(rest[0])
            stages[index] = changed({"search": stages[index]}, {".".join(["search", *rest[1:]]): value})["search"]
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


def complete(given: Table, settings: Mapping[str, Any]) -> Table:
    """The whole experiment, from a file's table (or one that only names the task) and dotted settings on top."""
    given = {
        key: {"name": value} if key in ("task", "brain") and isinstance(value, str) else value
        for key, value in given.items()
    }
    names = changed(given, {key: value for key, value in settings.items() if not key.startswith("warmup")})
    task, brain = (
        table.get("name") if isinstance(table := names.get(key), dict) else None for key in ("task", "brain")
    )
    if not isinstance(task, str):
        raise InputError('it names no task; add [task] with name = "swingup", for example')
    recipe = names.get("recipe", "default")
    for key, old, new in (("recipe", given.get("recipe"), recipe), ("brain", _name(given.get("brain")), brain)):
        if old not in (None, new) and (
            (key == "recipe" and "search" in given) or (key == "brain" and len(given[key]) > 1)
        ):
            raise InputError(f'its settings are those of the {key} "{old}"; edit the file to use "{new}"')
    table = changed(merged(preset(task, recipe, brain and str(brain)), given), settings)
    if plugins.imported and isinstance(named := table.get("imports", []), list):
        table["imports"] = [*named, *(name for name in plugins.imported if name not in named)]
    return table


def _name(table: object) -> object:
    return table.get("name") if isinstance(table, dict) else None
