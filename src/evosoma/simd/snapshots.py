"""Copy a function together with the present values of everything that it reads, and hash the copy.

Numba keeps the first compilation of each function object, whatever happens to its globals afterwards. So only copies
are compiled. A copy never changes, and its fingerprint is made from the same values, in the same pass.
"""

import contextlib
import enum
import functools
import hashlib
import sys
import uuid
from collections.abc import Callable, Collection
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import llvmlite
import numba
import numpy as np

from evosoma.simd.bounds import DEBUG
from evosoma.simd.internals import has_overload, jit_options
from evosoma.simd.references import references, refuse_random

_VERSIONED = {"numba", "llvmlite", "numpy", *sys.stdlib_module_names}
_LITERALS = (type(None), type(...), bool, int, float, complex, str, bytes, slice, range)
_WHOLE = ((),)

Paths = Collection[tuple[str, ...]]
"""The chains of attributes that a function reads from a value. The empty chain is a use of the value itself."""


class Snapshot(NamedTuple):
    function: Any
    name: str
    """Holds the fingerprint. It is the cache's key, and the symbol that LLVM links."""
    complete: bool
    """False if the function reads something that cannot be hashed. The name is then unique."""


DECLARED: dict[object, Callable[[Any], Any]] = {}
"""Functions marked for compiled code, each with the decorator that its copies get."""
_BY_CONTENT: dict[object, Snapshot] = {}
_BY_COPY: dict[object, Snapshot] = {}


def snapshot(function: Any, decorator: Callable[[Any], Any]) -> Snapshot:
    """The same copy for as long as nothing that it reads changes. Copies of unmarked functions get `decorator`."""
    return _Copier(decorator, {}).function(function)


@functools.cache
def _toolchain() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    return f"{versions} {DEBUG} {hashlib.sha256(sources).hexdigest()}"


def _library_name(value: Any) -> str | None:
    """The name of a module, function or class whose compiled form `_toolchain` determines."""
    if isinstance(value, ModuleType):
        return value.__name__ if value.__name__.partition(".")[0] in _VERSIONED else None
    module, name = str(getattr(value, "__module__", "numpy")), str(getattr(value, "__name__", ""))
    if value in DECLARED if isinstance(value, FunctionType) else not callable(value):
        return None
    ours = module.startswith("evosoma.simd.") or (module == "evosoma.math" and has_overload(value))
    if (ours or module.partition(".")[0] in _VERSIONED) and getattr(sys.modules.get(module), name, None) is value:
        return f"{module}.{name}"
    return None


def _has_numba_type(value: object) -> bool:
    with contextlib.suppress(ValueError, numba.NumbaError):
        return numba.typeof(value) is not None
    return False


class _Copier:
    """Copies one function, and collects the facts of its fingerprint."""

    def __init__(self, decorator: Callable[[Any], Any], done: dict[object, Snapshot]) -> None:
        self.decorator, self.done, self.complete = decorator, done, True
        self.facts: list[object] = [_toolchain()]
        self.identities: list[object] = []  # Classes and functions, which Numba tells apart even if they are alike.

    def function(self, original: Any) -> Snapshot:
        if known := _BY_COPY.get(original) or self.done.get(original):
            return known
        options = jit_options(original)
        source = original if options is None else original.py_func
        code, namespace = source.__code__, {"__name__": source.__module__ or "__main__"}
        copy = FunctionType(code, namespace, source.__name__, None, tuple(CellType() for _ in code.co_freevars))
        result = copy if options is None else numba.jit(**options)(copy)
        self.done[original] = Snapshot(result, "recursion", complete=False)
        decorator = DECLARED.get(source, self.decorator)
        self.facts += [source.__module__, source.__qualname__, options, decorator.__name__]
        self._fill(copy, source)
        digest = hashlib.sha256(repr(self.facts).encode()).hexdigest() if self.complete else uuid.uuid4().hex
        copy.__qualname__ = f"{code.co_name.strip('<>')}_{digest[:20]}"
        key = (digest, code, code.co_filename, *self.identities)  # Error messages need the right file and lines.
        if key not in _BY_CONTENT:
            result = decorator(copy) if options is None else result
            _BY_CONTENT[key] = _BY_COPY[result] = Snapshot(result, copy.__qualname__, self.complete)
        self.done[original] = _BY_CONTENT[key]
        return _BY_CONTENT[key]

    def _fill(self, copy: Any, source: Any) -> None:
        code = self.value(source.__code__)
        copy.__defaults__ = self.value(source.__defaults__)
        copy.__kwdefaults__ = dict(self.value(tuple((source.__kwdefaults__ or {}).items())))
        cells = dict(zip(code.co_freevars, source.__closure__ or ()))
        found: dict[tuple[bool, str], tuple[object, list[tuple[str, ...]]]] = {}
        for reference in references(code):
            is_global, name = reference.is_global, reference.name
            try:
                value = source.__globals__[name] if is_global else cells[name].cell_contents
            except (KeyError, ValueError):  # A built-in, or a name without a value, which Numba reports.
                continue
            refuse_random(code, reference, value)
            found.setdefault((is_global, name), (value, []))[1].append(reference.attributes)
        for (is_global, name), (value, paths) in found.items():
            self.facts.append(name)
            if is_global:
                copy.__globals__[name] = self.value(value, paths)
            else:
                copy.__closure__[code.co_freevars.index(name)].cell_contents = self.value(value, paths)

    def value(self, value: Any, paths: Paths = _WHOLE) -> Any:
        """The value itself if it cannot change, and otherwise a copy."""
        if type(value) in _LITERALS or isinstance(value, np.dtype | numba.types.Type):
            self.facts.append(repr(value))
        elif isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            value = value.copy("K")
            content = hashlib.sha256(value.tobytes()).hexdigest()
            self.facts.append((type(value).__name__, repr(value.dtype), value.shape, value.strides, content))
        elif isinstance(value, tuple):
            self.facts.append(len(value))
            build = self.value(type(value))._make if hasattr(value, "_fields") else tuple
            return build([self.value(item) for item in value])
        elif isinstance(value, frozenset) and all(type(item) in _LITERALS for item in value):
            self.facts.append(sorted(map(repr, value)))
        elif isinstance(value, CodeType):
            counts = value.co_argcount, value.co_kwonlyargcount, value.co_flags
            self.facts.append((value.co_code, value.co_names, value.co_varnames, value.co_exceptiontable, counts))
            self.value(value.co_consts)
        elif isinstance(value, enum.Enum):
            self.value((type(value), value.name, value.value))
        elif name := _library_name(value):
            self.facts.append(name)
        elif isinstance(value, enum.EnumType):
            self._class(value, tuple((name, each.value) for name, each in dict[str, Any](value.__members__).items()))
        elif isinstance(value, type) and hasattr(value, "_fields"):
            self._class(value, value._fields)
        elif jit_options(value) or (isinstance(value, FunctionType) and (value in DECLARED or not has_overload(value))):
            called = _Copier(self.decorator, self.done).function(value)
            self.facts.append(called.name)
            self.identities.append(called.function)
            self.complete &= called.complete
            return called.function
        elif all(paths) and (isinstance(value, ModuleType) or not _has_numba_type(value)):
            return self._attributes(value, paths)
        else:
            self.complete = False
            if isinstance(value, ModuleType):  # A new module is a new type, so its receivers are compiled again.
                value, contents = ModuleType(value.__name__), vars(value)
                vars(value).update(contents)
        return value

    def _class(self, kind: Any, contents: tuple[object, ...]) -> None:
        self.identities.append(kind)
        self.facts.append([base.__qualname__ for base in kind.__mro__])
        self.value(contents)

    def _attributes(self, owner: object, paths: Paths) -> ModuleType:
        """The attributes that are read from a module, class or object, in a module: Numba reads those as constants."""
        copy = ModuleType(getattr(owner, "__name__", type(owner).__name__))
        for name in sorted({path[0] for path in paths}):
            if hasattr(owner, name):
                self.facts.append(name)
                setattr(copy, name, self.value(getattr(owner, name), [path[1:] for path in paths if path[0] == name]))
        return copy
