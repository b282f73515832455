"""Python values that TOML or JSON lacks, as tables with one tagged key, so that they are read back unchanged."""

import datetime
import math
from pathlib import Path, PurePath
from typing import Any

import numpy as np

_TIMES: dict[str, Any] = {"$datetime": datetime.datetime, "$date": datetime.date, "$time": datetime.time}
_READERS: dict[str, Any] = {
    "$none": lambda _: None,
    "$float": float,
    "$path": Path,
    "$tuple": lambda items: tuple(decoded(items)),
    **{tag: kind.fromisoformat for tag, kind in _TIMES.items()},
}


def encoded(value: Any) -> Any:
    """Only tables, lists, text, finite numbers and truths. Encoding twice changes nothing."""
    match value:
        case None:
            return {"$none": True}
        case np.generic() | np.ndarray():
            return encoded(value.tolist())
        case float() if not math.isfinite(value):
            return {"$float": repr(value)}
        case datetime.date() | datetime.time():
            return {next(tag for tag, kind in _TIMES.items() if isinstance(value, kind)): value.isoformat()}
        case PurePath():
            return {"$path": str(value)}
        case dict() if all(type(key) is str for key in value):
            return {key: encoded(item) for key, item in value.items()}
    if type(value) is tuple:
        return {"$tuple": encoded(list(value))}
    if type(value) is list:
        return list(map(encoded, value))
    if type(value) in (bool, int, float, str):
        return value
    raise ValueError(
        f"{value!r:.60} cannot be stored with a run; give numbers, text, None, dates, paths, and lists, tuples or "
        "tables of those, or register an environment that has this argument built in"
    )


def decoded(value: Any) -> Any:
    if isinstance(value, dict):
        if len(value) == 1 and (tag := next(iter(value))) in _READERS:
            return _READERS[tag](value[tag])
        return {key: decoded(item) for key, item in value.items()}
    return list(map(decoded, value)) if isinstance(value, list) else value
