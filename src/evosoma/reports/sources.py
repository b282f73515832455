"""Read runs and studies without taking their locks. What is missing or damaged becomes a note, not an error."""

import contextlib
import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from evosoma.common.arrays import Arrays
from evosoma.common.settings import validated
from evosoma.errors import InputError
from evosoma.runs.agent import CHAMPION, Agent, load
from evosoma.runs.files import about, read_archive, read_experiment
from evosoma.runs.folder import CHECKPOINT, EXPERIMENT
from evosoma.runs.log import read_log
from evosoma.runs.outline import Outline
from evosoma.studies import tables
from evosoma.studies.folder import STUDY, read_study
from evosoma.studies.plan import cells
from evosoma.studies.results import current_result, unlike

DEPTH = 2  # a folder of studies of runs


def printable(text: object) -> str:
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in str(text))


def names_of(paths: list[Path]) -> list[str]:
    """Each path from the deepest folder that holds them all, so that no two runs share a name."""
    parts = [Path(os.path.normpath(path.absolute())).parts for path in paths]
    shared = len(os.path.commonprefix([each[:-1] for each in parts]))  # noqa: RUF071 - these are parts
    return [printable("/".join(each[shared:])) for each in parts]


@dataclass(eq=False)
class StoredRun:
    name: str
    outline: Outline
    log: Arrays
    """Its columns, with NaN for what is not a finite number."""
    agent: Agent | None
    measures: dict[str, float]
    """What a study measured on fresh episodes."""

    def column(self, name: str) -> np.ndarray:
        return self.log.get(name, np.full(len(self.log["generation"]), np.nan))

    @property
    def validation(self) -> float:
        """The champion's score on the episodes that chose it."""
        return math.nan if self.agent is None or self.agent.score.mean is None else self.agent.score.mean


@dataclass
class Sources:
    runs: list[StoredRun] = field(default_factory=list)
    studies: list[tuple[str, list[tables.Row]]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @contextlib.contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            self.notes.append(printable(error))

    def add_study(self, path: Path, name: str) -> None:
        table = read_study(path / STUDY)
        with about(path / STUDY):
            plan = cells(table)
        if waiting := sum(not tables.result(cell, seed, path) for cell in plan for seed in cell.seeds):
            total = sum(len(cell.seeds) for cell in plan)
            self.notes.append(f"{name}: {waiting:,} of its {total:,} runs have no result yet.")
        self.notes += [printable(problem) for cell in plan if (problem := unlike(cell, path))]
        self.studies.append((name, tables.rows(plan, path)))

    def add_run(self, path: Path, name: str) -> None:
        run = StoredRun(name, _outline(path), read_log(path), None, (current_result(path) or {}).get("measures", {}))
        self.runs.append(run)
        if not len(run.log["generation"]):
            self.notes.append(f"{run.name}: it has logged no generation yet.")
        elif not (path / CHAMPION).exists():
            self.notes.append(f"{run.name}: it has stored no champion yet.")
        if (path / CHAMPION).exists():
            run.agent = load(path)


def read(folders: Iterable[Path]) -> Sources:
    found: dict[Path, Path] = {}
    for folder in folders:
        if not folder.is_dir():
            problem = "is a file" if folder.exists() else "does not exist"
            raise InputError(f"{folder} {problem}; give the folder of a run or a study")
        if not (inside := list(_stores(folder, DEPTH))):
            raise InputError(
                f"{folder} holds no run and no study: it has no {EXPERIMENT} or {STUDY}. "
                "Give a folder that `evosoma train` or `evosoma study` made"
            )
        found |= {path.resolve(): path for path in inside}
    sources = Sources()
    studies = [path for path in found.values() if (path / STUDY).exists()]
    runs = [path for path in found.values() if path not in studies]
    for add, paths in ((sources.add_study, studies), (sources.add_run, runs)):
        for path, name in zip(paths, names_of(paths)):
            with sources.noting():
                add(path, name)
    if not sources.runs and not sources.studies:
        raise InputError(sources.notes[0])
    return sources


def _stores(folder: Path, depth: int) -> Iterator[Path]:
    """The folders of runs and studies, at or below this one."""
    if any(os.path.lexists(folder / name) for name in (EXPERIMENT, CHECKPOINT)):
        yield folder
        return
    if os.path.lexists(folder / STUDY):
        yield folder
    for child in sorted(folder.glob("[!.]*/")) if depth else ():
        yield from _stores(child, depth - 1)


def _outline(path: Path) -> Outline:
    """A run that was killed as it began has its settings only in its checkpoint."""
    try:
        table: Any = {key: value for key, value in read_experiment(path / EXPERIMENT).items() if key != "format"}
        with about(path / EXPERIMENT):
            return validated(Outline, table)
    except InputError:
        if not (path / CHECKPOINT).exists():
            raise
    table = read_archive(path / CHECKPOINT, "checkpoint", "copy the run again")[0].get("experiment")
    with about(path / CHECKPOINT):
        return validated(Outline, table)
