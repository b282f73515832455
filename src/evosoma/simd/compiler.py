"""Decorators that compile a function: as a part of its callers, or as an entry point whose machine code is cached."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import types
from numba.extending import register_jitable

from evosoma.simd.bounds import DEBUG
from evosoma.simd.cache import CacheFiles
from evosoma.simd.calls import entry_point
from evosoma.simd.internals import PartCompiler, cfunc, njit
from evosoma.simd.memory import PointerType
from evosoma.simd.snapshots import DECLARED, snapshot

Function = TypeVar("Function", bound=Callable[..., Any])
# With NumPy's error model x / 0 is infinite, as in lanes, rather than an exception.
_OPTIONS = {"error_model": "numpy", "boundscheck": DEBUG}
_CALLBACKS: dict[object, Any] = {}  # Their machine code lives as long as they do.


def inline(function: Function) -> Function:
    """Mark a function for compiled code, where it is inlined into each caller. Python can still call it."""
    DECLARED[function] = inline
    return register_jitable(forceinline=True, pipeline_class=PartCompiler, **_OPTIONS)(function)


def routine(function: Function) -> Function:
    """Like `inline`, but LLVM decides whether to inline it: for large functions."""
    DECLARED[function] = routine
    return register_jitable(pipeline_class=PartCompiler, **_OPTIONS)(function)


def inline_with_helpers(function: Function) -> Function:
    """An `inline` copy of a user's function and of those that it calls, with the present values of all that they read.

    Call it again to take up an edit. It raises InputError if they use a random generator.
    """
    return snapshot(function, inline).function


def _checked(function: Function) -> Function:
    DECLARED[function] = _checked
    return register_jitable(pipeline_class=PartCompiler, **_OPTIONS | {"boundscheck": True})(function)


def checked_with_helpers(function: Function) -> Function:
    """Like `inline_with_helpers`, but an index outside an array raises an error, as in Python."""
    return snapshot(function, _checked).function


class _Kernel:
    def __init__(self, function: Any) -> None:
        self.py_func = function

    @functools.cached_property
    def dispatcher(self) -> Any:
        copy = snapshot(self.py_func, inline)
        return njit(copy.function, CacheFiles(copy.name if copy.complete else None), {"nogil": True, **_OPTIONS})

    def __call__(self, *args: Any) -> Any:
        return self.dispatcher(*args)


def kernel(function: Function) -> Function:
    """An entry point for Python that runs without the GIL. Its globals are read at its first call."""
    return cast(Function, _Kernel(function))


def callback(function: Callable[..., None], *parameters: np.dtype | type[int]) -> int:
    """Compile a function for `call`, and return its address. A parameter is `int`, or a dtype for a pointer to it.

    Brains and tasks call each other by address, so each is compiled once, not once for every pair.
    """
    copy = snapshot(function, inline)
    kinds = tuple(types.int64 if parameter is int else PointerType(np.dtype(parameter)) for parameter in parameters)
    key = (copy.name, kinds)
    if key not in _CALLBACKS:
        entry, takes = entry_point(copy.function, kinds)
        _CALLBACKS[key] = cfunc(entry, takes, CacheFiles(entry.__qualname__ if copy.complete else None), _OPTIONS)
    return _CALLBACKS[key].address
