"""The user's code that made a run: its text and its fingerprint, so that an edit is noticed.

A function's fingerprint covers its bytecode, and the user's functions and constants that it reads. Comments, docstrings
and line numbers do not count. Bytecode differs between versions of Python, so across them syntax trees are compared.
"""

import ast
import contextlib
import dataclasses
import dis
import enum
import hashlib
import inspect
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from evosoma.brains.model import Config
from evosoma.common.notices import notice
from evosoma.common.settings import Settings
from evosoma.common.usercode import is_users, users_file
from evosoma.errors import InputError
from evosoma.simd.references import references
from evosoma.tasks.task import Task

PYTHON = "{}.{}".format(*sys.version_info)
ENVIRONMENT = "environment"
_PLAIN = (type(None), bool, int, float, complex, str, bytes, np.generic)


class Code(Settings):
    what: str
    """As in 'rule "leaky"'."""
    file: str
    python: str
    fingerprint: str
    syntax: str
    """The fingerprint for other versions of Python."""
    source: str

    def equals(self, other: "Code") -> bool:
        return self.fingerprint == other.fingerprint if self.python == other.python else self.syntax == other.syntax


def _hash(facts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(facts)).encode()).hexdigest()[:20]


def _syntax(source: str) -> list[object]:
    """The nodes of the syntax tree with their names and values, without docstrings."""
    try:
        nodes = ast.walk(ast.parse(source))
    except SyntaxError:  # The line of a lambda may be part of a longer statement.
        return source.split()  # type: ignore[return-value]
    facts, skipped = list[object](), set[ast.AST]()
    for node in nodes:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            skipped |= {node, node.value}
        if node not in skipped:
            children = [type(child).__name__ for child in ast.iter_child_nodes(node) if not isinstance(child, ast.Expr)]
            facts.append(
                (
                    type(node).__name__,
                    children,
                    [v for _, v in ast.iter_fields(node) if v is not None and isinstance(v, _PLAIN)],
                )
            )
    return facts


def _bytecode(code: CodeType) -> Iterator[object]:
    for instruction in dis.get_instructions(code):
        if isinstance(value := instruction.argval, CodeType):
            yield from _bytecode(value)
        elif instruction.opname not in ("NOP", "EXTENDED_ARG"):
            yield instruction.opname, sorted(map(repr, value)) if isinstance(value, frozenset) else value
    yield code.co_varnames[: code.co_argcount]


def _source(value: Any) -> str:
    with contextlib.suppress(OSError, TypeError):  # Code that was typed at a prompt has none.
        return textwrap.dedent(inspect.getsource(value))
    return ""


class _Reader:
    """Collects functions and constants. Without `containers` it skips lists and dicts, which may be logs."""

    def __init__(self, containers: bool) -> None:
        self.containers, self.functions, self.classes = containers, list[Any](), set[type]()
        self.constants: list[str] = []
        self._seen: dict[int, object] = {}

    def read(self, value: Any, name: str, attributes: tuple[str, ...] = ()) -> None:
        while attributes and not isinstance(value, (*_PLAIN, np.ndarray, list, dict)) and hasattr(value, attributes[0]):
            if isinstance(value, ModuleType) and not users_file(value):
                return
            name, value, attributes = f"{name}.{attributes[0]}", getattr(value, attributes[0]), attributes[1:]
        value = getattr(value, "py_func", getattr(value, "__func__", value))
        if isinstance(value, enum.Enum):
            self.read(value.value, name)
        elif isinstance(value, _PLAIN):
            self.constants.append(f"{name} = {value.item() if isinstance(value, np.generic) else value!r}")
        elif isinstance(value, np.ndarray):
            self.constants.append(f"{name} = <{value.shape} array {hashlib.sha256(value.tobytes()).hexdigest()[:20]}>")
        elif isinstance(value, FunctionType):
            self.function(value, name)
        elif isinstance(value, type):
            self._class(value)
        elif id(value) not in self._seen and (isinstance(value, tuple) or self.containers):
            self._seen[id(value)] = value
            parts = (
                value if isinstance(value, dict) else dict(enumerate(value)) if isinstance(value, tuple | list) else {}
            )
            for key, part in parts.items():
                self.read(part, f"{name}[{key!r}]")

    def _class(self, kind: type) -> None:
        if kind not in self.classes and (kind.__module__ == "__main__" or users_file(sys.modules.get(kind.__module__))):
            self.classes.add(kind)
            for name, member in vars(kind).items():
                if not name.startswith("_") or isinstance(member, FunctionType):
                    self.read(member, f"{kind.__name__}.{name}")

    def function(self, function: FunctionType, name: str, root: bool = False) -> None:
        code = function.__code__
        if not (root or is_users(code.co_filename)):
            self.constants.append(f"{name} = {function.__name__}")
        elif function not in self.functions:
            self.functions.append(function)
            self.read(function.__defaults__, f"{name}.defaults")
            cells = dict(zip(code.co_freevars, function.__closure__ or ()))
            for is_global, used, attributes, _ in references(code):
                with contextlib.suppress(KeyError, ValueError):  # A built-in, or a name without a value.
                    self.read(function.__globals__[used] if is_global else cells[used].cell_contents, used, attributes)


def _of_functions(what: str, parts: Mapping[str, Any], containers: bool = True) -> Code:
    reader = _Reader(containers)
    for name, part in parts.items():
        if isinstance(part, FunctionType):
            reader.function(part, name, root=True)
        else:
            reader.read(part, name)
    constants, sources = sorted(set(reader.constants)), [_source(function) for function in reader.functions]
    return Code(
        what=what,
        file=reader.functions[0].__code__.co_filename,
        python=PYTHON,
        fingerprint=_hash([constants, *(list(_bytecode(function.__code__)) for function in reader.functions)]),
        syntax=_hash([constants, *map(_syntax, sources)]),
        source="\n".join([*dict.fromkeys(sources), *(f"# {constant}" for constant in constants), ""]),
    )


def _of_records(records: Mapping[str, Any]) -> list[Code]:
    """Each is a dataclass whose first field is its main function. Those of evosoma itself are left out."""
    fields = {what: vars(record) for what, record in records.items() if dataclasses.is_dataclass(record)}
    return [
        _of_functions(what, parts)
        for what, parts in fields.items()
        if not str(next(iter(parts.values())).__module__).startswith("evosoma.")
    ]


def of_brain(config: Config) -> list[Code]:
    return _of_records(config.user_functions())


def of_searches(searches: Mapping[str, Any]) -> list[Code]:
    makers = {name: search.make for name, search in searches.items() if hasattr(search, "make")}
    return [_of_functions(f'optimiser "{name}"', {"make": make}, containers=False) for name, make in makers.items()]


def of_task(task: Task) -> list[Code]:
    """For an environment or a wrapper: its whole file or, in a script or a notebook, its class alone."""
    parts = task.user_functions()
    found = _of_records(parts)
    for what, creator in parts.items():
        module = sys.modules.get(getattr(creator, "__module__", ""))
        script = getattr(module, "__name__", "") == "__main__"
        if not dataclasses.is_dataclass(creator) and (script or users_file(module)):
            source = _source(creator if script else module)
            syntax, file = _hash(_syntax(source)), users_file(module) or "the script"
            found.append(Code(what=what, file=file, python="", fingerprint=syntax, syntax=syntax, source=source))
    return found


def edited(stored: Iterable[Code], current: Iterable[Code]) -> list[Code]:
    """Those of the current ones that differ from a stored one of the same name."""
    old = {each.what: each for each in stored}
    return [each for each in current if each.what in old and not each.equals(old[each.what])]


def check(stored: Iterable[Code], current: Iterable[Code], accept: bool, way_on: str | None = None) -> bool:
    """Refuse an edit unless it is accepted, and say whether there is one.

    A fault in an environment is mended by editing it, so that is only named, unless the caller has another `way_on`.
    """
    changes = edited(stored, current)
    for each in changes:
        text = f"the {each.what} in {each.file} has been edited since the run was made"
        if not accept and (way_on or not each.what.startswith(ENVIRONMENT)):
            way_on = way_on or "add --accept-edits (in Python, accept_edits=True) to use the new code"
            raise InputError(f"{text}; restore it from the run's source.txt, or {way_on}")
        notice(f"{text}, so earlier scores do not compare with new ones")
    return bool(changes)
