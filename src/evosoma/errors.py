"""Errors that a user is meant to read: each names the cause and the fix."""

import difflib
from collections.abc import Iterable


class EvosomaError(Exception):
    """A run or command cannot go on. The command line prints it and exits with 1."""


class InputError(EvosomaError, ValueError):
    """A setting, name or file is wrong. The command line prints it and exits with 2."""


def suggestion(name: str, known: Iterable[str], listed: Iterable[str] | None = None) -> str:
    """The end of a message about an unknown name. With no near miss, it offers `listed`, or else all that are known."""
    choices = sorted(known)
    if close := difflib.get_close_matches(name, choices, n=1):
        return f'did you mean "{close[0]}"?'
    return f"choose from {', '.join(listed or choices)}" if choices else "remove it"
