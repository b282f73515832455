"""The globals and closure variables that a function reads, found in its bytecode, and the refusal of random ones."""

import dis
import functools
import random
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import NamedTuple

import numpy as np

from evosoma.errors import InputError

_RANDOM_MODULES = ("random.", "secrets.", "numpy.random.")
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState, np.random.BitGenerator)


class Reference(NamedTuple):
    """`np.linalg.norm` is the global `np` with the attributes ("linalg", "norm")."""

    is_global: bool
    name: str
    attributes: tuple[str, ...]
    line: int | None


def _scan(code: CodeType) -> Iterator[Reference]:
    current = None
    for instruction in dis.get_instructions(code):
        operation, name = instruction.opname, instruction.argval
        if current and operation in ("LOAD_ATTR", "LOAD_METHOD"):
            current = current._replace(attributes=(*current.attributes, name))
        elif operation != "EXTENDED_ARG":
            if current:
                yield current
            current = None
            if operation in ("LOAD_GLOBAL", "LOAD_DEREF"):
                line = instruction.positions.lineno if instruction.positions else None
                current = Reference(operation == "LOAD_GLOBAL", name, (), line)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _scan(constant)


@functools.cache
def references(code: CodeType) -> tuple[Reference, ...]:
    """Those of nested functions are included."""
    return tuple(each for each in _scan(code) if each.is_global or each.name in code.co_freevars)


def _is_random(value: object, attributes: tuple[str, ...], code: CodeType) -> bool:
    if isinstance(value, tuple):
        return any(_is_random(item, (), code) for item in value)
    if isinstance(value, ModuleType):
        # A module that is assigned or passed on may have any of the function's names read from it.
        names = attributes[:1] or ("", *code.co_names)
        found = any(f"{value.__name__}.{name}.".startswith(_RANDOM_MODULES) for name in names)
    else:
        owner = getattr(value, "__self__", value)
        found = isinstance(owner, _GENERATORS) or f"{getattr(value, '__module__', '')}.".startswith(_RANDOM_MODULES)
    return found or (bool(attributes) and _is_random(getattr(value, attributes[0], None), attributes[1:], code))


def refuse_random(code: CodeType, reference: Reference, value: object) -> None:
    """Numba would compile a generator with a state that no run seeds, and give all lanes the same number."""
    if _is_random(value, reference.attributes, code):
        raise InputError(
            f'"{code.co_name}" ({code.co_filename}, line {reference.line}) uses a random generator, '
            f"{'.'.join((reference.name, *reference.attributes))}, which the run's seed does not control; "
            "declare noise=N in the decorator, and take the values from the last parameter"
        )
