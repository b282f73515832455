"""Ways to compile a function, and the disk cache behind the two that are entry points."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from llvmlite import ir
from numba import types
from numba.core import caching
from numba.core.ccallback import CFunc
from numba.core.runtime import rtsys
from numba.extending import intrinsic, register_jitable

from evosoma.simd.fingerprint import fingerprint
from evosoma.simd.memory import PointerType
from evosoma.simd.parts import PartCompiler

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy"}  # x / 0 is infinite, as in lanes, rather than an exception
_KNOWN: set[object] = set()
_CALLBACKS: dict[object, Any] = {}  # Their machine code lives as long as they do.


def inline(function: Function) -> Function:
    """A part of compiled code, merged into each caller. From Python it stays the plain function."""
    _KNOWN.add(function)
    return register_jitable(forceinline=True, pipeline_class=PartCompiler, **_OPTIONS)(function)


def inline_with_helpers(function: Function) -> Function:
    """`inline` for a user's function, and for the plain functions of its own module that it calls."""
    if function not in _KNOWN:
        inline(function)
        for name in function.__code__.co_names:
            helper = function.__globals__.get(name)
            if isinstance(helper, FunctionType) and helper.__module__ == function.__module__:
                inline_with_helpers(helper)
    return function


def routine(function: Function) -> Function:
    """Like `inline`, but left to LLVM to merge or not: for large module-level functions, never for closures."""
    _KNOWN.add(function)
    return register_jitable(pipeline_class=PartCompiler, **_OPTIONS)(function)


class _Cache(caching.NullCache):
    """Machine code on disk, a file for each function, signature and CPU, so that no two processes share an index."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = os.environ.get("EVOSOMA_CACHE") or platformdirs.user_cache_dir("evosoma")

    def _file(self, signature: Any, codegen: Any) -> Any:
        target = hashlib.sha256(f"{signature} {codegen.magic_tuple()}".encode()).hexdigest()[:12]
        return caching.IndexDataCacheFile(self.folder, f"{self.name}-{target}", source_stamp=None)

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # All that stored code needs of `context.refresh()`, which takes a second.
        stored = self._file(signature, context.codegen()).load(self.name)
        return stored and numba.core.compiler.CompileResult._rebuild(context, *stored)

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # Such code holds addresses of this process.
            return
        *parts, environments = result._reduce()
        # Loading an environment imports its module. A user's is never needed, and may be absent or not wanted.
        ours = [each for each in environments if each.globals["__name__"].partition(".")[0] in ("evosoma", "numba")]
        with contextlib.suppress(OSError):  # A cache that cannot be written only costs time.
            Path(self.folder).mkdir(parents=True, exist_ok=True)
            self._file(signature, result.codegen).save(self.name, (*parts, ours))


def _named_by_content(function: Any) -> Any:
    """A copy whose name holds its fingerprint: the name is the cache's key, and the symbol that LLVM links."""
    name = f"{function.__name__}_{fingerprint(function)}"
    copy = FunctionType(function.__code__, function.__globals__, name, function.__defaults__, function.__closure__)
    copy.__qualname__ = name
    return copy


class _Kernel:
    def __init__(self, function: Any) -> None:
        self.py_func = function

    @functools.cached_property
    def dispatcher(self) -> Any:
        function = _named_by_content(self.py_func)
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
        dispatcher._cache = _Cache(function.__name__)
        return dispatcher

    def __call__(self, *args: Any) -> Any:
        return self.dispatcher(*args)


def kernel(function: Function) -> Function:
    """An entry point for Python, compiled or loaded at its first call, that runs without the GIL."""
    return cast(Function, _Kernel(function))


def callback(function: Callable[..., None], *parameters: np.dtype | type[int]) -> int:
    """Compile a function for `call`, and give its address. A parameter is `int`, or a dtype for a pointer to it.

    Brains and tasks meet through addresses, so each is compiled once, not once for every pair.
    """
    copy = _named_by_content(function)
    kinds = tuple(types.int64 if parameter is int else PointerType(np.dtype(parameter)) for parameter in parameters)
    key = (copy.__name__, kinds)
    if key not in _CALLBACKS:
        compiled: Any = CFunc(copy, (kinds, types.none), locals={}, options=dict(_OPTIONS))
        compiled._cache = _Cache(copy.__name__)
        compiled.compile()
        _CALLBACKS[key] = compiled
    return _CALLBACKS[key].address


@intrinsic
def call(_: Any, address: Any, *arguments: Any) -> Any:
    """Call a `callback` with pointers, 64-bit addresses and int64 numbers."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        values = numba.core.cgutils.unpack_tuple(builder, args[1])
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(builder.inttoptr(args[0], kind.as_pointer()), values)
        return context.get_dummy_value()

    return types.none(address, types.StarArgTuple.from_types([types.unliteral(kind) for kind in arguments])), emit
