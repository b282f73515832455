"""Run a study: one run a core, until each has a result."""

import os
import shlex
import sys
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from evosoma.errors import EvosomaError, InputError, suggestion
from evosoma.rollout import PLAYERS
from evosoma.rollout.probe import installed_judge
from evosoma.rollout.workers import Workers
from evosoma.runs.experiment import Outline
from evosoma.runs.files import FORMAT, about, read_toml, replacing
from evosoma.runs.folder import EXPERIMENT, is_empty, locked
from evosoma.runs.interrupts import Interrupts
from evosoma.runs.recipes import Table
from evosoma.runs.training import prepare
from evosoma.settings import look_up, validated
from evosoma.studies import SHIPPED, tables
from evosoma.studies.additions import Additions
from evosoma.studies.job import Job, files_in, put_files, work, work_elsewhere
from evosoma.studies.plan import Cell, cells

STUDY = "study.toml"


@dataclass(frozen=True)
class Study:
    path: Path
    rows: list[tables.Row]


def study(
    source: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = True,
) -> Study:
    """Run a shipped study or a study file, as `evosoma study` does. Called again, it does only what is missing."""
    name = os.fspath(source)
    file = Path(name).expanduser() if name.lower().endswith(".toml") else SHIPPED.get(name)
    if file is None:
        raise InputError(f'unknown study "{name}"; {suggestion(name, SHIPPED)}, or give a FILE.toml')
    table, path = read_toml(file), Path("runs", file.stem) if out is None else Path(out).expanduser()
    with about(name):
        plan = cells(table)
        for cell in plan:
            job = _job(cell, cell.seeds[0], file.parent, path)
            if cluster is None:
                installed_judge(job.experiment.task, "leave that task out, since a study scores its champions there")
    if not (is_empty(path) or (path / STUDY).exists()):
        raise InputError(f"{path} is not empty and holds no study; choose another --out")
    with Workers(workers, cluster) as pool, locked(path):
        with replacing(path / STUDY) as copy:
            tomli_w.dump({"format": FORMAT, **table}, copy)
        again = f"the same command goes on with {shlex.quote(str(path))}"
        try:
            with Interrupts() as interrupts, interrupts.allowed():
                _run_missing(plan, path, file.parent, pool, cluster is not None, progress)
        except KeyboardInterrupt:
            raise KeyboardInterrupt(f"stopped; {again}") from None
        except EvosomaError as error:
            raise type(error)(f"{error}. Then {again}") from None
        rows = tables.rows(plan, path)
        for filename, text in (("results.csv", tables.as_csv(rows)), ("results.md", tables.as_markdown(rows))):
            with replacing(path / filename) as results:
                results.write(text.encode())
    return Study(path, rows)


def _basis(cell: Cell, path: Path) -> Table:
    """A further seed takes the settings of the cell's stored runs, since a recipe may have changed since they began."""
    for seed in cell.seeds:
        if (file := path / cell.folder(seed) / EXPERIMENT).exists():
            stored = read_toml(file)
            with about(file):
                validated(Outline, stored)
            stored["brain"].pop("weight_seed", None)
            return stored
    return {"task": {"name": cell.task}}


def _job(cell: Cell, seed: int, home: Path, path: Path) -> Job:
    experiment, parent = prepare(_basis(cell, path), cell.changes(seed), home)
    known = look_up("player", PLAYERS, experiment.task.player).controls
    if unknown := [control for control in cell.controls if control not in known]:
        raise InputError(f'"{cell.task}" has no control "{unknown[0]}"; {suggestion(unknown[0], known)}')
    return Job(experiment, parent, cell.episodes, cell.controls, Additions.of(experiment))


def _run_missing(plan: list[Cell], path: Path, home: Path, pool: Workers, elsewhere: bool, progress: bool) -> None:
    runs = [(cell, seed) for cell in plan for seed in cell.seeds]
    waiting = deque((cell, seed) for cell, seed in runs if not tables.result(cell, seed, path))
    running: dict[Any, tuple[Cell, int]] = {}
    while waiting or running:
        size = pool.remote.size()
        while waiting and len(running) < size:
            cell, seed = waiting.popleft()
            job, folder = _job(cell, seed, home, path), path / cell.folder(seed)
            # The last runs take more threads each, so that cores stay busy as the others end.
            threads = -(-size // (len(waiting) + 1))
            call = (work_elsewhere, job, files_in(folder)) if elsewhere else (work, job, folder, threads)
            running[pool.remote.submit(*call)] = cell, seed
        for future in pool.remote.finished(running):
            cell, seed = running.pop(future)
            try:
                files = pool.remote.result(future)
            except EvosomaError as error:
                raise type(error)(f"{cell.folder(seed)}: {str(error).partition('. Then continue')[0]}") from None
            if elsewhere:
                put_files(path / cell.folder(seed), files)
            if not (result := tables.result(cell, seed, path)):
                waiting.appendleft((cell, seed))
            elif progress:
                done = f"{len(runs) - len(waiting) - len(running)}/{len(runs)}"
                print(f"{done}  {cell.folder(seed)}  {result['measures']['score']:.1f}", file=sys.stderr, flush=True)
