"""Run a study: one run a core, until each has a result."""

import os
import sys
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import oslex

from evosoma.common import plugins
from evosoma.common.figures import rounded
from evosoma.common.settings import validated
from evosoma.errors import EvosomaError, InputError, suggestion
from evosoma.rollout.rollout import check_control
from evosoma.rollout.workers import Workers
from evosoma.runs import code
from evosoma.runs.files import about, read_experiment, replacing
from evosoma.runs.folder import CHECKPOINT, EXPERIMENT, Folder, locked
from evosoma.runs.interrupts import Interrupts
from evosoma.runs.outline import Outline
from evosoma.runs.recipes import Table
from evosoma.runs.training import prepare
from evosoma.studies import SHIPPED, tables
from evosoma.studies.folder import CSV, MARKDOWN, claim, read_study
from evosoma.studies.job import Job, files_in, put_files, work, work_elsewhere
from evosoma.studies.plan import Cell, cells, plain_table
from evosoma.studies.results import unlike


@dataclass(frozen=True)
class Study:
    path: Path
    rows: list[tables.Row]

    @property
    def differences(self) -> list[tables.Difference]:
        return tables.differences(self.rows)

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_markdown_(self) -> str:
        return tables.as_markdown(self.rows)


def study(
    source: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = True,
) -> Study:
    """Run a shipped study, a study file, or a dict with a file's keys. Called again, it does only what is missing."""
    if isinstance(source, Mapping):
        name, file, table = "the study", None, plain_table(source)
    else:
        name = os.fspath(source)
        file = Path(name).expanduser() if name.lower().endswith(".toml") else SHIPPED.get(name)
        if file is None:
            raise InputError(f'unknown study "{name}"; {suggestion(name, SHIPPED)}, or give a FILE.toml')
        table = read_study(file)
    path = Path("runs", file.stem if file else "study") if out is None else Path(out).expanduser()
    home = file.parent if file else Path()
    with Workers(workers, cluster) as pool:
        with about(name):
            plan = cells(table)
            for cell in plan:
                job = _job(cell, cell.seeds[0], home, path, pool)
                _refuse_unlike_runs(cell, job, path)
        with locked(path):
            claim(path, table, plan, file)
            again = f"the same command goes on with {oslex.quote(str(path))}"
            try:
                with Interrupts() as interrupts, interrupts.allowed():
                    _run_missing(plan, path, home, pool, progress)
            except KeyboardInterrupt:
                raise KeyboardInterrupt(f"stopped; {again}") from None
            except EvosomaError as error:
                raise type(error)(f"{error}. Then {again}") from None
            rows = tables.rows(plan, path)
            for filename, text in ((CSV, tables.as_csv(rows)), (MARKDOWN, tables.as_markdown(rows))):
                with replacing(path / filename) as results:
                    results.write(text.encode())
    return Study(path, rows)


def _basis(cell: Cell, path: Path) -> Table:
    """A further seed takes the settings of the cell's stored runs, since a recipe may have changed since they began."""
    for seed in cell.seeds:
        if (file := path / cell.folder(seed) / EXPERIMENT).exists():
            stored = read_experiment(file)
            with about(file):
                validated(Outline, {key: value for key, value in stored.items() if key != "format"})
            if "init_from" not in stored:
                stored["brain"].pop("weight_seed", None)
            return stored
    return {"task": {"name": cell.task}}


def _job(cell: Cell, seed: int, home: Path, path: Path, pool: Workers) -> Job:
    experiment, parent = prepare(_basis(cell, path), cell.changes(seed), home, pool)
    for control in cell.controls:
        check_control(experiment.task, experiment.config, control)
    tables = [experiment.table()[key] for key in ("task", "brain")] + [phase.table() for phase in experiment.phases]
    names = {value for table in tables for value in table.values() if isinstance(value, str)}
    return Job(
        experiment,
        parent,
        cell.episodes,
        cell.controls,
        {name: plugins.added[name] for name in names & set(plugins.added)},
    )


def _refuse_unlike_runs(cell: Cell, job: Job, path: Path) -> None:
    """All runs of a line must have the same settings, limits and code."""
    if problem := unlike(cell, path):
        raise InputError(problem)
    for seed in cell.seeds:
        if (run := path / cell.folder(seed)).joinpath(CHECKPOINT).exists():
            stored = Folder(run).read_checkpoint(header_only=True)[0]
            with about(run):
                code.check(stored.user_code, job.experiment.code, False, "run the new code's study with another --out")


def _run_missing(plan: list[Cell], path: Path, home: Path, pool: Workers, progress: bool) -> None:
    runs, elsewhere = [(cell, seed) for cell in plan for seed in cell.seeds], pool.address is not None
    waiting = deque((cell, seed) for cell, seed in runs if not tables.result(cell, seed, path))
    running: dict[Any, tuple[Cell, int]] = {}
    while waiting or running:
        size = pool.remote.size()
        while waiting and len(running) < size:
            cell, seed = waiting.popleft()
            job, folder = _job(cell, seed, home, path, pool), path / cell.folder(seed)
            # The last runs take more threads each, so that cores stay busy as the others end.
            threads = -(-size // (len(waiting) + 1))
            future = (
                pool.submit(work_elsewhere, job, files_in(folder))
                if elsewhere
                else pool.submit(work, job, folder, threads)
            )
            running[future] = cell, seed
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
                print(
                    f"{done}  {cell.folder(seed)}  {rounded(result['measures']['score'])}", file=sys.stderr, flush=True
                )
