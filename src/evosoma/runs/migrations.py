"""What earlier formats stored, brought up to the present one. Each function raises a format by one."""

from typing import Any

import numpy as np

from evosoma.common.arrays import Arrays

TABLES = ("task", "brain", "warmup", "search", "training", "validation", "judging", "limits")


def is_resolved(table: object) -> bool:
    """Whether an experiment has all its tables, as one that a run has stored does."""
    return isinstance(table, dict) and all(isinstance(table.get(key), dict | list) for key in TABLES)


def _settings_1(table: dict[str, Any]) -> None:
    """A setting that is new gets the value that does what format 1 did, unless that is its default."""
    task = table["task"]
    table["brain"] = {"least_picture": 1} | table["brain"]
    if task.get("name") == "zoo":
        table["task"] = {"hearing_range": 2, "wide_ears": False, "own_hum": False} | task
    elif "arguments" in task:  # a Gymnasium id
        table["task"] = {"training_steps": 1000, "long_seeds": True} | task


def _arrays_1(arrays: Arrays) -> Arrays:
    names = {"frame.senses": "transform.statistics", "search.stage": "search.phase"}
    prefixes = {"frame": "transform", "standing": "best"}
    found = {}
    for name, array in arrays.items():
        prefix, dot, rest = name.partition(".")
        if name == "frame.sums":  # Infinite readings are now counted.
            array = np.append(array, np.zeros(array.size // 2, array.dtype))
        elif name in ("standing.generation", "standing.challenger_generation"):  # 0 now means a parent, and -1 none.
            array = np.where(array == 0, -1, array)
        found[names.get(name, prefixes.get(prefix, prefix) + dot + rest)] = array
    return found


_SETTINGS, _ARRAYS = [_settings_1], [_arrays_1]


def migrate_settings(table: object, version: int) -> None:
    if isinstance(table, dict) and is_resolved(table) and all(isinstance(table[key], dict) for key in TABLES[:2]):
        for step in _SETTINGS[version - 1 :]:
            step(table)


def migrated_arrays(arrays: Arrays, version: int) -> Arrays:
    for step in _ARRAYS[version - 1 :]:
        arrays = step(arrays)
    return arrays
