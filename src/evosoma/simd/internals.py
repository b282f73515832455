"""Every use of a private part of Numba. `tests/simd/test_internals.py` names any that a new version has moved."""

from collections.abc import Callable
from typing import Any, Protocol

import numba
from numba.core import caching, cgutils, serialize
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary, get_host_cpu_features
from numba.core.compiler import Compiler, CompileResult
from numba.core.datamodel.models import NestedArrayModel
from numba.core.runtime import rtsys
from numba.core.typing.templates import builtin_registry
from numba.extending import register_model


def cpu_features() -> list[str]:
    """LLVM's flags for the CPU that Numba compiles for, such as "+avx2"."""
    chosen = numba.config.CPU_FEATURES
    return (get_host_cpu_features() if chosen is None else chosen).split(",")


def has_overload(function: Callable[..., Any]) -> bool:
    """Whether Numba compiles calls of this Python function from something other than its body."""
    kinds = [kind for value, kind in builtin_registry.globals if value is function]
    sources = [getattr(template, "_overload_func", template) for kind in kinds for template in kind.templates]
    return not all(source.__qualname__.startswith("register_jitable") for source in sources)


def jit_options(value: object) -> dict[str, Any] | None:
    """The options of a `numba.njit` function that has no fixed signatures. None for any other value."""
    if isinstance(value, numba.core.dispatcher.Dispatcher) and value._can_compile:
        return {**value.targetoptions, "locals": value.locals}
    return None


def make_generator(context: Any, builder: Any, kind: Any, fields: dict[str, Any]) -> Any:
    """A NumPy generator that owns nothing. `fields` are its bit generator's `state` and `fnptr_next_*` addresses."""
    generator = cgutils.create_struct_proxy(kind)(context, builder)
    bits = cgutils.create_struct_proxy(context.data_model_manager[kind].get_type("bit_generator"))(context, builder)
    for name, address in fields.items():
        bits[bits._datamodel.get_field_position(name)] = address
    generator.bit_generator = bits._getvalue()
    return generator._getvalue()


class BoolArray(numba.types.NestedArray):
    """An array of bool as a field of a record. Numba's own class refuses it, as its bool has no stated width."""

    size = 1  # bytes of an element

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        numba.types.Array.__init__(self, numba.types.boolean, len(shape), "C", name=f"nestedarray(bool, {shape})")


register_model(BoolArray)(NestedArrayModel)


class _Unoptimised(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class PartCompiler(Compiler):
    """Compiles a called function only to LLVM's IR, which is optimised once, as a part of its entry point.

    Numba's own compiler would optimise it and make machine code of it, and do both again for each of its callers.
    """

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.library, state.flags.no_compile = _Unoptimised(state.targetctx.codegen(), function.__qualname__), True
        result = super().compile_extra(function)
        handle = object().__sizeof__  # Numba knows a function by its entry point, which must be a built-in.
        state.targetctx.insert_user_function(handle, result.fndesc, [result.library])
        return result._replace(entry_point=handle)


class Store(Protocol):
    def read(self, target: str) -> bytes | None: ...

    def write(self, target: str, content: bytes) -> None: ...


class _Cache(caching.NullCache):
    """Converts between compiled functions and the bytes in a store, where the key is the signature and the CPU."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # All that stored code needs of `context.refresh()`, which takes a second.
        content = self.store.read(f"{signature} {context.codegen().magic_tuple()}")
        try:
            return content and CompileResult._rebuild(context, *serialize.loads(content))
        except ImportError:  # The function is from a file that was run, and not imported.
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # Such code holds addresses of this process.
            return
        *parts, environments = result._reduce()
        # Loading an environment imports its module. A user's is never needed, and may be absent or not wanted.
        ours = [each for each in environments if each.globals["__name__"].partition(".")[0] in ("evosoma", "numba")]
        self.store.write(f"{signature} {result.codegen.magic_tuple()}", serialize.dumps((*parts, ours)))


def njit(function: Callable[..., Any], store: Store, options: dict[str, Any]) -> Any:
    """`numba.njit`, with its machine code kept in `store`."""
    dispatcher = numba.njit(**options)(function)
    dispatcher._cache = _Cache(store)
    return dispatcher


def cfunc(function: Callable[..., Any], parameters: tuple[Any, ...], store: Store, options: dict[str, Any]) -> Any:
    """`numba.cfunc` for a function that returns nothing, with its machine code kept in `store`."""
    compiled: Any = CFunc(function, (parameters, numba.types.none), locals={}, options=dict(options))
    compiled._cache = _Cache(store)
    compiled.compile()
    return compiled
