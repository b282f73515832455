"""Evolve brains whose dynamics do the work."""

import pkgutil
from typing import TYPE_CHECKING, Any

import wrapt

from evosoma import tasks
from evosoma.errors import EvosomaError, InputError
from evosoma.version import __version__

if TYPE_CHECKING:
    from evosoma.brains.rules import rule
    from evosoma.runs.agent import Agent, load
    from evosoma.runs.evaluation import evaluate
    from evosoma.runs.training import resume, train
    from evosoma.studies.running import study

__all__ = ["Agent", "EvosomaError", "InputError", "__version__", "evaluate", "load", "resume", "rule", "study", "train"]

# These bring in Numba, which `evosoma --help` must not wait for.
_HOMES = {
    "Agent": "evosoma.runs.agent",
    "evaluate": "evosoma.runs.evaluation",
    "load": "evosoma.runs.agent",
    "resume": "evosoma.runs.training",
    "rule": "evosoma.brains.rules",
    "study": "evosoma.studies.running",
    "train": "evosoma.runs.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evosoma' has no attribute {name!r}")
    return pkgutil.resolve_name(f"{_HOMES[name]}:{name}")


wrapt.register_post_import_hook(tasks.register, "gymnasium")
