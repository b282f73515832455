"""The software and hardware of this machine, as far as they can change a result."""

import functools
import importlib.metadata
import platform
from typing import Any

from evosoma.version import __version__

LIBRARIES = ("numpy", "scipy", "numba", "gymnasium", "cloudpickle")


@functools.cache
def versions() -> dict[str, str]:
    libraries = {name: importlib.metadata.version(name) for name in LIBRARIES}
    return {"evosoma": __version__, "python": platform.python_version(), **libraries}


def describe_machine() -> dict[str, Any]:
    from evosoma.simd import CPU, NATIVE  # This imports Numba, which a check of the versions must not need.

    return {**versions(), "system": f"{platform.system()} {platform.machine()}", "cpu": CPU, "lanes": NATIVE}
