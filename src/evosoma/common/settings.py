"""The base of every table of an experiment file, and the tables that name tasks, brains and searches."""

import pkgutil
import reprlib
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from evosoma.errors import InputError, suggestion

MAX_GENES = 2_000_000
MAX_WEIGHTS = 40_000_000
MAX_POPULATION = 65_536
MAX_LAYER = 4_096
MAX_INPUTS = 65_536
MAX_LAYERS = 16
MAX_EPISODES = 1_000_000  # played at once: in a generation, a validation or an evaluation
MAX_NOISE = 64  # random values in one step of a rule or a task
MAX_STEPS = 10_000_000  # in one episode
MAX_SEED = 2**63 - 1  # the largest TOML integer


class Settings(BaseModel):
    """Frozen and strict: an unknown key, a NaN or a quoted number is an error."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        strict=True,
        allow_inf_nan=False,
        defer_build=True,
    )


def look_up(kind: str, table: Mapping[str, Any], name: object) -> Any:
    """The entry of a table; one written as "module:attribute" is imported only now."""
    if not isinstance(name, str) or name not in table:
        raise InputError(f'unknown {kind} "{name}"; {suggestion(str(name), table)}')
    entry = table[name]
    return pkgutil.resolve_name(entry) if isinstance(entry, str) else entry


Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], table: object, prefix: str = "") -> Model:
    """Settings from a table of plain values. `prefix` is the table's own key, for messages."""
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise InputError("; ".join(_explained(model, problem, prefix) for problem in error.errors()[:5])) from None


def _keys(annotation: object) -> Mapping[str, Any]:
    return getattr(annotation, "model_fields", {})


def _explained(model: Any, problem: Any, prefix: str) -> str:
    key = ".".join(str(part) for part in (prefix, *problem["loc"]) if part != "")
    if problem["type"] == "extra_forbidden":
        for part in problem["loc"][:-1]:
            model = model.model_fields[part].annotation
        name = str(problem["loc"][-1])
        homes = [f"{own}.{name}" for own, field in model.model_fields.items() if name in _keys(field.annotation)]
        return f'unknown key "{key}"; {suggestion(homes[0], homes) if homes else suggestion(name, model.model_fields)}'
    if problem["type"] == "missing":
        return f'"{key}" is missing; add it'
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}" if key else str(problem["ctx"]["error"])
    wanted = "should be a table" if problem["type"] == "model_type" else problem["msg"].removeprefix("Input ")
    return f'"{key}" is {reprlib.repr(problem["input"])}, but {wanted[0].lower()}{wanted[1:]}'
