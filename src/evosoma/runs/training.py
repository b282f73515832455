"""Start a run, or go on with one."""

import contextlib
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evosoma import plugins
from evosoma.errors import InputError
from evosoma.rollout.probe import installed_judge
from evosoma.rollout.workers import Workers
from evosoma.runs.agent import Agent, load
from evosoma.runs.evolution import Evolution
from evosoma.runs.experiment import Experiment
from evosoma.runs.files import about, read_toml
from evosoma.runs.folder import CHECKPOINT, EXPERIMENT, PARENT, Folder, is_empty, locked, unused_folder
from evosoma.runs.recipes import Table, complete, merged
from evosoma.runs.session import Callback, Run, Session

Location = str | os.PathLike[str]


def _given(**values: Any) -> dict[str, Any]:
    """NumPy's numbers, as from a loop over np.arange, count as Python's."""
    return {key: getattr(value, "tolist", lambda v=value: v)() for key, value in values.items() if value is not None}


def train(
    task: Location,
    *,
    brain: str | None = None,
    recipe: str | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    generations: int | None = None,
    episodes: int | None = None,
    minutes: float | None = None,
    init_from: Location | Agent | None = None,
    out: Location | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    callback: Callback | None = None,
    progress: bool = True,
) -> Run:
    """Evolve an agent for a task, a Gymnasium id or an experiment file, as `evosoma train` does.

    `settings` takes dotted keys, as in {"search.population": 64}. Limits that are given replace those of the recipe.
    `callback` gets each generation's row of the log as a dict, and ends the run by returning True.
    """
    limits = _given(generations=generations, episodes=episodes, minutes=minutes)
    changes = _given(**(settings or {})) | _given(recipe=recipe, seed=seed, **{"brain.name": brain})
    changes |= {f"limits.{name}": value for name, value in limits.items()}
    source = os.fspath(task)
    is_file = source.lower().endswith(".toml")
    if not is_file and ":" in source:
        plugins.import_modules([source.rpartition(":")[0]])
    table = read_toml(Path(source).expanduser()) if is_file else {"task": {"name": source}}
    with about(source) if is_file else contextlib.nullcontext():
        experiment, parent = prepare(table, changes, Path(source).parent if is_file else Path(), init_from)
        if experiment.outline.judging.share:
            installed_judge(experiment.task, "train with the setting judging.share=0")
    with Workers(workers, cluster) as pool:
        name = f"{experiment.task.name}-{experiment.design.name}-{experiment.outline.seed}"
        path = unused_folder(name) if out is None else Path(out).expanduser()
        return start(experiment, parent, path, pool, callback, progress)


def prepare(
    given: Table, changes: Mapping[str, Any], home: Path, init_from: Location | Agent | None = None
) -> tuple[Experiment, Agent | None]:
    """Check the settings, before a folder is made. `home` is where the file's paths start."""
    table = complete(given, changes)
    if init_from is None and isinstance(named := table.get("init_from"), str):
        init_from = named if "init_from" in changes or named.startswith("pretrained:") else home / named
    if init_from is None:
        return Experiment(table), None
    parent = load(init_from)
    inherited = {"brain": parent.experiment["brain"], **{k: v for k, v in given.items() if k != "brain"}}
    own = given.get("brain", {})
    with about("init_from"):
        table = complete(merged(inherited, {"brain": {"name": own} if isinstance(own, str) else own}), changes)
        if "warmup" not in given and not any(key.startswith("warmup") for key in changes):
            table["warmup"] = []  # A warm-up looks far and wide for a start, and here there is one.
        experiment = Experiment(table | {"init_from": PARENT})
        ours, theirs = experiment.brain, parent.brain
        seeds = (getattr(design, "weight_seed", None) for design in (experiment.design, parent.design))
        if (ours.genes, ours.senses) != (theirs.genes, theirs.senses) or len(set(seeds)) > 1:
            raise InputError(
                "the agent's brain does not fit this task and these settings; keep its shape and its weight_seed"
            )
        experiment.design.build(*experiment.spaces, 0, theirs.frozen)
    return experiment, parent


def start(
    experiment: Experiment,
    parent: Agent | None,
    path: Path,
    workers: Workers,
    callback: Callback | None = None,
    progress: bool = False,
    pause: float = math.inf,
) -> Run:
    def refuse_unless_empty() -> None:
        if not is_empty(path):
            hint = f"continue its run with `evosoma resume {Folder(path).quoted}`, or " * (path / CHECKPOINT).exists()
            raise InputError(f"{path} is not empty, and nothing is ever overwritten; {hint}choose another --out")

    refuse_unless_empty()
    with locked(path), Folder(path) as folder:
        refuse_unless_empty()
        session = Session(folder, workers)
        evolution = Evolution(experiment, session.play, parent)
        session.checkpoint(evolution)
        if parent:
            parent.save(path / PARENT)
        return session.run(evolution, callback, progress, pause)


def resume(
    run: Location,
    *,
    generations: int | None = None,
    episodes: int | None = None,
    minutes: float | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    callback: Callback | None = None,
    progress: bool = True,
) -> Run:
    """Go on with a run exactly where it was. Limits are totals, and those that are given replace the stored ones."""
    with Workers(workers, cluster) as pool:
        limits = _given(generations=generations, episodes=episodes, minutes=minutes)
        return go_on(Path(run).expanduser(), limits, pool, callback, progress)


def go_on(
    path: Path,
    limits: Table,
    workers: Workers,
    callback: Callback | None = None,
    progress: bool = False,
    pause: float = math.inf,
) -> Run:
    if not (path / CHECKPOINT).is_file():
        raise InputError(f"{path} has no {CHECKPOINT}; give the folder of a run, or start one with `evosoma train`")
    with locked(path), Folder(path) as folder:
        header, arrays = folder.read_checkpoint()
        with about(path / CHECKPOINT):
            if not isinstance(table := header.get("experiment"), dict):
                raise InputError("it holds no experiment")
        shown = read_toml(path / EXPERIMENT) if (path / EXPERIMENT).exists() else table
        if edited := [key for key in table | shown if key != "limits" and table.get(key) != shown.get(key)]:
            raise InputError(
                f'{path / EXPERIMENT}: "{edited[0]}" was edited, but only limits can change within a run; '
                "undo that, or give the file to `evosoma train`"
            )
        session = Session(folder, workers)
        with about(path):
            evolution = Evolution(Experiment(table | {"limits": limits or shown.get("limits", {})}), session.play)
            evolution.restore(header.get("tally"), arrays)
            if limits.get("generations", math.inf) < (done := evolution.tally.generations):
                raise InputError(f"it already has {done} generations, and --generations is the total; give more")
        del arrays
        return session.run(evolution, callback, progress, pause)
