"""Work as bytes for another process, with what that process needs to load it: the user's modules and registered ids.

Workers import the user's modules. Only what a script or a notebook defines travels by value.
"""

import contextlib
import importlib
import importlib.abc
import importlib.util
import io
import pickle
import sys
from collections.abc import Iterable
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle
import gymnasium

from evosoma.common import plugins
from evosoma.common.usercode import explain, users_file
from evosoma.errors import EvosomaError


class _Pickler(cloudpickle.Pickler):
    """It keeps the names of files, which cloudpickle drops, so that an error can name its line."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif isinstance(module := getattr(value, "__module__", None), str):
            self.modules.add(module)
        if isinstance(value, CodeType):
            build, arguments = cloudpickle.Pickler.dispatch_table[CodeType](value)
            return _rebuilt, (build, arguments, value.co_filename)
        return super().reducer_override(value)


def _rebuilt(build: Any, arguments: tuple[Any, ...], file: str) -> CodeType:
    return build(*arguments).replace(co_filename=file)


def _dumps(value: object, modules: set[str]) -> bytes:
    pickler = _Pickler(file := io.BytesIO())
    pickler.dump(value)
    modules |= pickler.modules
    return file.getvalue()


def _sources(names: Iterable[str]) -> dict[str, tuple[str, bytes]]:
    """The file and text of the user's modules among these, of their packages, and of those that they have imported."""
    found: dict[str, tuple[str, bytes]] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name not in found and name != "__main__" and (file := users_file(sys.modules.get(name))):
            found[name] = file, Path(file).read_bytes()
            waiting.append(name.rpartition(".")[0])
            for value in vars(sys.modules[name]).values():
                waiting.append(
                    value.__name__ if isinstance(value, ModuleType) else str(getattr(value, "__module__", ""))
                )
    return found


class _Sent(importlib.abc.MetaPathFinder, importlib.abc.SourceLoader):  # type: ignore[misc]
    """Imports modules from the texts that came with the work."""

    def __init__(self) -> None:
        self.sources: dict[str, tuple[str, bytes]] = {}

    def find_spec(self, name: str, path: Any, *_: Any) -> Any:
        if name in self.sources:
            return importlib.util.spec_from_loader(name, self)
        if any(sent.startswith(f"{name}.") for sent in self.sources):  # A folder without __init__.py has no text.
            return PathFinder.find_spec(name, path) or ModuleSpec(name, None, is_package=True)
        return None

    def get_filename(self, name: str) -> str:
        return self.sources[name][0]

    def get_data(self, path: str) -> bytes:
        return next((text for file, text in self.sources.values() if file == path), None) or Path(path).read_bytes()


_SENT = _Sent()


def pack(work: object) -> bytes:
    modules, specs = set(plugins.imported.values()), {}
    try:
        payload = _dumps(work, modules)
    except Exception as error:
        raise EvosomaError(
            f"the work cannot be sent to a worker ({explain(error)}); define the environment in a module"
        ) from None
    for identifier, spec in gymnasium.registry.items():
        if not str(spec.entry_point).startswith(("gymnasium.", "evosoma.")):
            with contextlib.suppress(Exception):  # An id that cannot travel is missed only if the work uses it.
                specs[identifier] = _dumps(spec, set())
    return pickle.dumps((_sources(modules), plugins.imported, specs, payload))


def unpack(parcel: bytes) -> Any:
    sources, imported, specs, payload = pickle.loads(parcel)
    if _SENT not in sys.meta_path:
        sys.meta_path.insert(0, _SENT)
    if any(_SENT.sources.get(name, source) != source for name, source in sources.items()):
        for name in _SENT.sources:  # A Dask worker outlives an edit.
            sys.modules.pop(name, None)
    _SENT.sources |= sources
    plugins.imported |= imported
    try:
        for module in imported.values():
            importlib.import_module(module)
        work = pickle.loads(payload)
    except EvosomaError:
        raise
    except Exception as error:
        hint = f"; install {error.name} on every worker" if isinstance(error, ModuleNotFoundError) else ""
        raise EvosomaError(f"a worker cannot load its work: {explain(error)}{hint}") from None
    for identifier, spec in specs.items():
        with contextlib.suppress(Exception):
            gymnasium.registry[identifier] = pickle.loads(spec)
    return work
