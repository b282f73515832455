"""What runs on a worker. It is called by name, because pickled bytecode crashes another version of Python."""

import functools
import multiprocessing
import pickle
from collections.abc import Callable, Mapping
from typing import Any

from evosoma.errors import EvosomaError
from evosoma.rollout.machine import versions


def by_name(name: str, *arguments: Any) -> Callable[[], Any]:
    """A call of "module:function" whose pickle refers only to built-ins, so a scheduler needs no evosoma to load it."""
    source = "__import__('pkgutil').resolve_name(name)(*arguments)"
    return functools.partial(eval, source, {"name": name, "arguments": arguments})


def differences(ours: Mapping[str, str], theirs: Mapping[str, str | None]) -> str:
    """Such as "python 3.12 (here 3.11), no numba (here 0.68.1)". Patch releases of Python share their bytecode."""
    found = []
    for name, version in ours.items():
        pair = version, theirs.get(name)
        here, there = (".".join(str(each).split(".")[:2]) for each in pair) if name == "python" else pair
        if there != here:
            found.append(f"{name} {there} (here {here})" if there else f"no {name} (here {here})")
    return ", ".join(found)


@functools.cache
def _allow_child_processes() -> None:
    """Dask's workers are daemons by default, which may not start processes, and they inherit its start method."""
    multiprocessing.current_process().daemon = False
    multiprocessing.set_start_method(None, force=True)


def run_checked(wanted: Mapping[str, str], work: bytes) -> Any:
    """Unpickle and run the work only if the versions match: this worker may have joined after the client's check."""
    if found := differences(wanted, versions()):
        raise EvosomaError(f"a worker has {found}; install the same versions on every machine")
    _allow_child_processes()
    function, arguments = pickle.loads(work)
    return function(*arguments)
