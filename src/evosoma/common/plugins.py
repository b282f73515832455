"""A user's own modules, which hold environments, rules, tasks or searches. Only the user can have one imported."""

import contextlib
import importlib
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import oslex

from evosoma.common.usercode import explain
from evosoma.errors import EvosomaError, InputError

imported: dict[str, str] = {}
"""What `--import` was given, with each one's module, so that a stored run can name the flag that it needs."""
added: dict[str, dict[str, Any]] = {}
"""What decorators have added under each name, by table, so that a study can send it to its workers."""


def add(name: str, entries: dict[str, Any]) -> None:
    """Put each entry under the name into its table, which is given as "module:attribute"."""
    added[name] = added.get(name, {}) | entries
    for table, entry in entries.items():
        pkgutil.resolve_name(table)[name] = entry


@contextlib.contextmanager
def naming_imports(names: object) -> Iterator[None]:
    """End the message of an InputError with the `--import` flags that a stored run had and this command lacks."""
    try:
        yield
    except InputError as error:
        missing = [name for name in names if name not in imported] if isinstance(names, list) else []
        flags = " ".join(f"--import {oslex.quote(str(name))}" for name in missing)
        raise InputError(
            f"{error}. It was made with {flags}; add that if you trust the code" if missing else str(error)
        ) from None


def import_modules(names: Iterable[str]) -> None:
    """Each name is a module's, looked for in the current folder too, or the path of a .py file."""
    for name in names:
        path = Path(name)
        folder, module = (path.parent, path.stem) if path.suffix == ".py" else (Path(), name)
        if str(folder.absolute()) not in sys.path:
            sys.path.append(str(folder.absolute()))
        try:
            if path.suffix == ".py" and not path.is_file():
                raise InputError(f"cannot import {name}: there is no such file")
            found = importlib.import_module(module)
        except EvosomaError:
            raise
        except ModuleNotFoundError as error:
            raise InputError(f"cannot import {name}: {error}; install it, or run from its folder") from None
        except Exception as error:
            raise InputError(f"cannot import {name}: {explain(error)}") from None
        source = getattr(found, "__file__", None)
        if path.suffix == ".py" and not (source and path.samefile(source)):
            raise InputError(f"cannot import {name}: another module is called {module}; rename the file")
        imported[name] = module
