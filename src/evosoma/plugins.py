"""A user's own modules, which hold environments, rules, tasks or searches. Only the user can have one imported."""

import importlib
import sys
from collections.abc import Iterable
from pathlib import Path

import cloudpickle

from evosoma.errors import EvosomaError, InputError
from evosoma.usercode import explain, is_users

imported: list[str] = []
"""What `--import` was given, so that a stored run can name the flag that it needs."""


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
        if source and is_users(source):  # Workers may not have the file, so its code travels with the work.
            cloudpickle.register_pickle_by_value(found)
        if name not in imported:
            imported.append(name)
