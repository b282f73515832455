"""A hash of everything that a compiled function's machine code depends on.

Numba's own cache watches one file. This follows the function's globals and closure into every function, constant and
dtype that it can reach, so an edit anywhere, in a user's notebook too, gives another hash.
"""

import functools
import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numba
import numpy as np

_VERSIONED = {"numba", "llvmlite", "numpy", *sys.stdlib_module_names}


def fingerprint(*roots: object) -> str:
    digest = hashlib.sha256(_toolchain())
    for fact in _facts(roots, (), set()):
        digest.update(fact.encode() + b"\0")
    return digest.hexdigest()[:20]


@functools.cache
def _toolchain() -> bytes:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(f"{sys.version} {numba.__version__} {np.__version__}".encode() + sources).digest()


def _names(code: CodeType) -> tuple[str, ...]:
    nested = (name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant))
    return (*code.co_names, *nested)


def _facts(value: object, names: tuple[str, ...], seen: set[object]) -> Iterator[str]:
    """`names` are those in the code that refers to `value`: of a module, only they matter."""
    value = getattr(value, "py_func", value) if isinstance(value, numba.core.dispatcher.Dispatcher) else value
    parts: object = ()
    if isinstance(value, FunctionType):
        yield value.__qualname__
        if value not in seen and (value.__module__ or "").partition(".")[0] not in _VERSIONED:
            seen.add(value)
            names = _names(value.__code__)
            reached = [value.__globals__[name] for name in names if name in value.__globals__]
            parts = (value.__code__, value.__defaults__, reached, [c.cell_contents for c in value.__closure__ or ()])
    elif isinstance(value, CodeType):
        yield f"{value.co_code.hex()} {value.co_names} {value.co_varnames}"
        parts = value.co_consts
    elif isinstance(value, ModuleType):
        yield value.__name__
        if (value, names) not in seen and value.__name__.partition(".")[0] not in _VERSIONED:
            seen.add((value, names))
            parts = [vars(value)[name] for name in names if name in vars(value)]
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple | list):
        yield f"{len(value)} {getattr(value, '_fields', '')}"
        parts = value
    elif isinstance(value, frozenset):
        yield str(sorted(map(repr, value)))
    elif isinstance(value, type):
        yield f"{value.__qualname__} {getattr(value, '_fields', '')} {getattr(value, '_field_defaults', '')}"
    else:
        yield repr(value)  # A repr that holds an address only costs a compilation.
    assert isinstance(parts, tuple | list)
    for part in parts:
        yield from _facts(part, names, seen)
