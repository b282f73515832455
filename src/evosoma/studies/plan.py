"""A study's file, and the runs that it asks for."""

import hashlib
import itertools
import json
import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from evosoma.common.settings import MAX_EPISODES, MAX_SEED, Settings, validated
from evosoma.common.values import encoded
from evosoma.errors import InputError
from evosoma.runs.recipes import dotted

MAX_RUNS = 10_000
Names = Annotated[list[str], Field(min_length=1)]


class Grid(Settings):
    tasks: Names = Field(description="Tasks or Gymnasium ids.")
    brains: Names | None = Field(None, description="By default each task's own.")
    recipes: Names = Field(["default"], description="Recipes.")
    seeds: list[Annotated[int, Field(ge=0, le=MAX_SEED)]] = Field([0, 1, 2], min_length=1, description="Seeds.")
    settings: dict[str, Any] = Field({}, description="Settings for all its runs, as for `--set`.")
    vary: dict[str, Any] = Field({}, description="For each of these settings, a list of values to compare.")
    episodes: int = Field(100, ge=1, le=MAX_EPISODES, description="Fresh episodes that score each champion.")
    controls: list[str] = Field([], description="Controls to score each champion under as well.")


class Cell(NamedTuple):
    """A line of the study's table. Its runs differ only in their seed."""

    task: str
    brain: str | None
    recipe: str
    settings: dict[str, Any]
    shown: dict[str, Any]
    """The settings that the table names."""
    episodes: int
    controls: tuple[str, ...]
    seeds: tuple[int, ...]

    def changes(self, seed: int) -> dict[str, Any]:
        return (
            self.settings | {"recipe": self.recipe, "seed": seed} | ({"brain.name": self.brain} if self.brain else {})
        )

    def folder(self, seed: int) -> str:
        """It depends on nothing else in the study, so that a study can grow."""
        key = json.dumps([self.task, self.brain, self.recipe, self.settings], sort_keys=True, default=str)
        words = re.sub(r"[^A-Za-z0-9]+", "-", f"{self.task} {self.brain or ''} {self.recipe}")[:80]
        return f"{words}-{hashlib.sha256(key.encode()).hexdigest()[:8]}-{seed}"


def plain_table(value: Any) -> Any:
    """A study that is given in Python, as a file would hold it."""
    if isinstance(value, Mapping):
        return {str(key): plain_table(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray):
        return list(map(plain_table, value))
    try:
        return encoded(value)
    except ValueError as error:
        raise InputError(f"the study: {error}") from None


def cells(table: dict[str, Any]) -> list[Cell]:
    """The top level is a grid or, if there are [[grid]] tables, what they all share."""
    shared = {key: value for key, value in table.items() if key != "grid"}
    parts = table.get("grid", [{}])
    if not isinstance(parts, list) or not parts or not all(isinstance(part, dict) for part in parts):
        raise InputError('"grid" should be one or more [[grid]] tables')
    found: dict[str, Cell] = {}
    for index, part in enumerate(parts):
        grid = validated(Grid, shared | part, f"grid.{index}" if "grid" in table else "")
        common = dict(dotted(validated(Grid, shared | {"tasks": grid.tasks}).settings))
        own, vary = (dict(dotted(grid.settings)) if "settings" in part else {}), dict(dotted(grid.vary))
        for key in (*common, *own, *vary):
            if key in ("seed", "recipe", "brain", "brain.name", "task", "task.name"):
                raise InputError(f'"{key}" is no setting of a study; list it under {key.partition(".")[0]}s')
            if key in vary and not (isinstance(vary[key], list) and vary[key]):
                raise InputError(f'"vary.{key}" should be a list of values to compare')
        brains: list[Any] = grid.brains or [None]
        axes = [grid.tasks, brains, grid.recipes, *vary.values()]
        if sum(len(cell.seeds) for cell in found.values()) + math.prod(map(len, [*axes, grid.seeds])) > MAX_RUNS:
            raise InputError(f"it has more than the limit of {MAX_RUNS:,} runs; split it")
        for task, brain, recipe, *values in itertools.product(*axes):
            shown = own | dict(zip(vary, values))
            cell = Cell(
                task, brain, recipe, common | shown, shown, grid.episodes, tuple(grid.controls), tuple(grid.seeds)
            )
            if cell.folder(0) in found or len(set(grid.seeds)) < len(grid.seeds):
                raise InputError(f"it asks for a run of {task} twice; remove the repeated seed or entry")
            found[cell.folder(0)] = cell
    return list(found.values())
