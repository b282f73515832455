"""Start a run, or go on with one."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evosoma.common import plugins
from evosoma.common.arrays import within
from evosoma.common.notices import notice
from evosoma.common.settings import validated
from evosoma.errors import InputError
from evosoma.rollout.workers import Workers
from evosoma.runs import code
from evosoma.runs.agent import Agent, load
from evosoma.runs.driver import Callback, Driver, Run
from evosoma.runs.experiment import Experiment, config_from
from evosoma.runs.files import about, read_experiment
from evosoma.runs.folder import CHECKPOINT, EXPERIMENT, PARENT, Folder, is_empty, locked, unused_folder
from evosoma.runs.outline import Limits
from evosoma.runs.recipes import Table, brain_for_discrete, complete, merged, plain
from evosoma.runs.trainer import Tally, Trainer

Location = str | os.PathLike[str]


def given(**values: Any) -> dict[str, Any]:
    return {key: plain(value) for key, value in values.items() if value is not None}


def train(
    task: Location,
    *,
    brain: str | None = None,
    recipe: str | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    generations: int | None = None,
    episodes: int | None = None,
    steps: int | None = None,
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
    `callback` gets each generation's row of the log as a dict, and ends the run by returning a true value.
    """
    limits = given(generations=generations, episodes=episodes, steps=steps, minutes=minutes)
    changes = dict(settings or {}) | given(recipe=recipe, seed=seed, **{"brain.name": brain})
    changes |= {f"limits.{name}": value for name, value in limits.items()}
    with Workers(workers, cluster) as pool:
        experiment, parent = requested(task, changes, pool, init_from)
        for text in experiment.notices():
            notice(text)
        return start(experiment, parent, out, pool, callback=callback, progress=progress)


def requested(
    task: Location, changes: Mapping[str, Any], workers: Workers, init_from: Location | Agent | None
) -> tuple[Experiment, Agent | None]:
    """`task` is a name, an id or an experiment file."""
    source = os.fspath(task)
    if source.lower().endswith(".toml"):
        table = read_experiment(path := Path(source).expanduser())
        with about(source):
            return prepare(table, changes, path.parent, workers, init_from)
    if ":" in source:
        plugins.import_modules([source.rpartition(":")[0]])
    return prepare({"task": {"name": source}}, changes, Path(), workers, init_from)


def _new_experiment(table: Table, changes: Mapping[str, Any], workers: Workers | None) -> Experiment:
    """Unless the user has set any key of the brain, a recipe may choose another for discrete observations."""
    experiment = Experiment(complete(table, changes), workers)
    chosen = any(key.partition(".")[0] == "brain" for key in (*table, *changes))
    if chosen or not experiment.model.encoder.flat.choices().all():
        return experiment
    if (brain := brain_for_discrete(experiment.task.preset, experiment.outline.recipe)) is None:
        return experiment
    notice(f'all observations are discrete, so the brain is "{brain}", which has no memory; --brain chooses another')
    return Experiment(complete(table, {**changes, "brain.name": brain}), workers)


def prepare(
    table: Table,
    changes: Mapping[str, Any],
    home: Path,
    workers: Workers | None = None,
    init_from: Location | Agent | None = None,
) -> tuple[Experiment, Agent | None]:
    """Check the settings, before a folder is made. `home` is where the file's paths start."""
    changes = {key: plain(value) for key, value in changes.items()}
    if init_from is None and isinstance(named := changes.get("init_from", table.get("init_from")), str):
        init_from = named if "init_from" in changes or named.startswith("pretrained:") else home / named
    if init_from is None:
        return _new_experiment(table, changes, workers), None
    parent, own = load(init_from, accept_edits=True), table.get("brain", {})
    # With the defaults of keys that are newer than the parent, which a recipe would otherwise set.
    inherited = table | {"brain": parent.config.model_dump(exclude_none=True)}
    with about("init_from"):
        table = merged(inherited, {"brain": {"name": own} if isinstance(own, str) else own})
        table = complete(table, changes, parent.experiment) | {"init_from": PARENT}
        seeds = {getattr(config_from(each["brain"]), "weight_seed", None) for each in (table, parent.experiment)}
        experiment = Experiment(table, workers, parent.brain.frozen)
        if (experiment.model.genes, experiment.model.normalised) != (
            parent.brain.genes,
            parent.brain.normalised,
        ) or len(seeds) > 1:
            raise InputError(
                "the agent's brain does not fit this task and these settings; keep its shape and its weight_seed"
            )
    return experiment, parent


def start(experiment: Experiment, parent: Agent | None, out: Location | None, workers: Workers, **options: Any) -> Run:
    """`options` are those of `Driver.run`."""

    def refuse_unless_empty(path: Path) -> None:
        if not is_empty(path):
            hint = f"continue its run with `evosoma resume {Folder(path).quoted}`, or " * (path / CHECKPOINT).exists()
            raise InputError(f"{path} is not empty, and nothing is ever overwritten; {hint}choose another --out")

    name = f"{experiment.task.name}-{experiment.config.name}-{experiment.outline.seed}"
    path = unused_folder(name) if out is None else Path(out).expanduser()
    refuse_unless_empty(path)
    with locked(path), Folder(path) as folder:
        refuse_unless_empty(path)
        driver = Driver(folder, workers)
        trainer = Trainer(experiment, driver.play, parent.genome if parent else None)
        driver.checkpoint(trainer)
        if parent:
            parent.save(path / PARENT)
        return driver.run(trainer, **options)


def resume(
    run: Location,
    *,
    generations: int | None = None,
    episodes: int | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    callback: Callback | None = None,
    progress: bool = True,
    accept_edits: bool = False,
) -> Run:
    """Go on with a run exactly where it was. Limits are totals, and those that are given replace the stored ones."""
    with Workers(workers, cluster) as pool:
        limits = given(generations=generations, episodes=episodes, steps=steps, minutes=minutes)
        return go_on(Path(run).expanduser(), limits, pool, accept_edits, callback=callback, progress=progress)


def _refuse_edits(path: Path, shown: Table, *allowed: Table) -> None:
    """Only the limits of experiment.toml may differ from all of the allowed tables."""
    for key in (allowed[0] | shown).keys() - {"format", "limits"}:
        text = json.dumps(shown.get(key), sort_keys=True, default=str)
        if all(
            each.get(key) != shown.get(key) and json.dumps(each.get(key), sort_keys=True, default=str) != text
            for each in allowed
        ):
            raise InputError(
                f'{path}: "{key}" was edited, but only limits can change within a run; '
                "undo that, or give the file to `evosoma train`"
            )


def _refuse_low_limits(limits: Table, stored: Table, tally: Tally) -> None:
    """The experiment file would no longer repeat the run. A run may pass its own limits, to finish a generation."""
    used = {
        "generations": tally.generations,
        "episodes": tally.episodes,
        "steps": tally.steps,
        "minutes": tally.seconds / 60,
    }
    for name, limit in validated(Limits, limits, "limits").model_dump(exclude_none=True).items():
        if limit < used.get(name, 0) and limit != stored.get(name):
            raise InputError(f"it already has {round(used[name], 2):,} {name}, and --{name} is the total; give more")


def go_on(path: Path, limits: Table, workers: Workers, accept_edits: bool = False, **options: Any) -> Run:
    if not (path / CHECKPOINT).is_file():
        raise InputError(f"{path} has no {CHECKPOINT}; give the folder of a run, or start one with `evosoma train`")
    with locked(path), Folder(path) as folder:
        stored, arrays = folder.read_checkpoint()
        shown = read_experiment(path / EXPERIMENT) if (path / EXPERIMENT).exists() else stored.experiment
        table, driver = stored.experiment | {"limits": limits or shown.get("limits", {})}, Driver(folder, workers)
        with about(path):
            _refuse_low_limits(
                table["limits"], stored.experiment.get("limits", {}), validated(Tally, stored.tally, "tally")
            )
            experiment = Experiment(table, workers, within("frozen", arrays))
        # A resume that failed before its first checkpoint has written the settings that are new in its version.
        _refuse_edits(path / EXPERIMENT, shown, stored.experiment, experiment.table())
        with about(path):
            edited = code.check(stored.user_code, experiment.code, accept_edits)
            trainer = Trainer(experiment, driver.play)
            trainer.restore(stored.tally, arrays)
        del arrays
        driver.read_champion(trainer)
        lost_judge = table.get("judging", {}).get("share") != 0 and experiment.task.lacks_judge()
        if (edited or lost_judge) and (champion := driver.champion or trainer.champion(trainer.best)):
            trainer.adopt(champion.genome, champion.score.generation)
        if lost_judge:
            notice(lost_judge)
            driver.champion = None
        return driver.run(trainer, **options)
