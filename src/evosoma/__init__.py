"""Evolve brains whose dynamics do the work."""

import os
import pkgutil
import sys
from typing import TYPE_CHECKING, Any

import wrapt

from evosoma import tasks
from evosoma.errors import EvosomaError, InputError
from evosoma.version import __version__

if TYPE_CHECKING:
    from evosoma.brains.rules import rule
    from evosoma.brains.spiking.rules import plasticity, spiking_neuron
    from evosoma.exports.exporting import export
    from evosoma.reports.page import report
    from evosoma.runs.agent import Agent, load
    from evosoma.runs.evaluation import evaluate, record
    from evosoma.runs.log import read_log
    from evosoma.runs.problem import Problem
    from evosoma.runs.training import resume, train
    from evosoma.search.outside import optimiser
    from evosoma.studies.running import study
    from evosoma.tasks.custom import task
    from evosoma.videos.watching import watch
    from evosoma.views.network.shapes import neuron_shapes

__all__ = [
    "Agent",
    "EvosomaError",
    "InputError",
    "Problem",
    "__version__",
    "evaluate",
    "export",
    "load",
    "neuron_shapes",
    "optimiser",
    "plasticity",
    "read_log",
    "record",
    "report",
    "resume",
    "rule",
    "spiking_neuron",
    "study",
    "task",
    "train",
    "watch",
]

# These bring in Numba, which `evosoma --help` must not wait for.
_HOMES = {
    "Agent": "evosoma.runs.agent",
    "Problem": "evosoma.runs.problem",
    "evaluate": "evosoma.runs.evaluation",
    "export": "evosoma.exports.exporting",
    "load": "evosoma.runs.agent",
    "neuron_shapes": "evosoma.views.network.shapes",
    "optimiser": "evosoma.search.outside",
    "plasticity": "evosoma.brains.spiking.rules",
    "read_log": "evosoma.runs.log",
    "record": "evosoma.runs.evaluation",
    "report": "evosoma.reports.page",
    "resume": "evosoma.runs.training",
    "rule": "evosoma.brains.rules",
    "spiking_neuron": "evosoma.brains.spiking.rules",
    "study": "evosoma.studies.running",
    "task": "evosoma.tasks.custom",
    "train": "evosoma.runs.training",
    "watch": "evosoma.videos.watching",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evosoma' has no attribute {name!r}")
    return pkgutil.resolve_name(f"{_HOMES[name]}:{name}")


# Apple's BLAS takes its number of threads from this alone, and threadpoolctl cannot limit it later.
if sys.platform == "darwin":
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
wrapt.register_post_import_hook(tasks.register, "gymnasium")
