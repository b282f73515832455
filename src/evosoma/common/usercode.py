"""Errors in a user's own code, told as one line that points into it."""

import os
import re
import sysconfig
import traceback
from pathlib import Path
from typing import Any

_OURS = (
    str(Path(__file__).parents[1]) + os.sep,
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    "<frozen",
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r'File "(.+)", line (\d+):')
_NOISE = ("Failed in", "No implementation of function", "There are", "- Of which", "Overload", "With arg", "Rejected")


def is_users(file: str) -> bool:
    """Whether a file is neither evosoma's, nor Python's, nor that of an installed package."""
    return not file.startswith(_OURS)


def users_file(module: object) -> str | None:
    """The Python file of a module that is the user's own."""
    file = getattr(module, "__dict__", {}).get("__file__")
    return file if isinstance(file, str) and file.endswith(".py") and is_users(file) and Path(file).is_file() else None


def origin(function: Any) -> str:
    return f"({function.__code__.co_filename}, line {function.__code__.co_firstlineno})"


def innermost(places: list[tuple[str, str]]) -> str:
    """The first (file, line) that is the user's or, failing that, the first of all, as the end of a message."""
    theirs = [place for place in places if is_users(place[0])] or places
    return f" ({theirs[0][0]}, line {theirs[0][1]})" if theirs else ""


def explain(error: BaseException) -> str:
    """The error's cause, and the line that led to it."""
    text = _COLOUR.sub("", str(error))
    frames = [(frame.filename, str(frame.lineno)) for frame in traceback.extract_tb(error.__traceback__)]
    if type(error).__module__.startswith("numba"):  # Its messages nest, and name the lines that they compiled.
        places = _PLACE.findall(text)
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        causes = [line for line in lines if not line.startswith((*_NOISE, "TypingError: Failed in", ">>>"))]
        calls = [f"no compiled form of {line.removeprefix('>>> ')}" for line in lines if line.startswith(">>>")]
        unmatched = calls and (not causes or causes[0].startswith(("No match", "During")))
        cause = calls[-1] if unmatched else (causes or lines)[0]
    else:
        places, cause = frames[::-1], f"{type(error).__name__}: {' '.join(text.split())}".removesuffix(": ")
    return cause[:300] + innermost(places)
