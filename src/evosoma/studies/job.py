"""One run of a study, trained and scored inside a worker, a stretch at a time."""

import json
import math
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from evosoma.common import plugins
from evosoma.rollout.workers import Workers
from evosoma.runs import code
from evosoma.runs.agent import Agent
from evosoma.runs.evaluation import evaluate
from evosoma.runs.experiment import Experiment
from evosoma.runs.files import replacing
from evosoma.runs.folder import CHECKPOINT
from evosoma.runs.recipes import dotted
from evosoma.runs.training import go_on, start
from evosoma.studies.results import RESULT, champion_hash

STRETCH_SECONDS = 120.0  # the most training that a lost Dask worker takes with it
Files = dict[str, bytes]


class Job(NamedTuple):
    experiment: Experiment
    parent: Agent | None
    episodes: int
    controls: tuple[str, ...]
    added: dict[str, dict[str, Any]]
    """The user's rules, tasks and optimisers among those that it names."""


def work(job: Job, path: Path, threads: int = 1, pause: float = math.inf) -> None:
    for name, entries in job.added.items():
        plugins.add(name, entries)
    experiment = job.experiment
    options: dict[str, Any] = {"callback": None, "progress": False, "pause": pause, "scored": False}
    loaded = [each for each in experiment.current_code() if not each.what.startswith(code.ENVIRONMENT)]
    code.check(experiment.code, loaded, False, "import it anew: workers read the file, and not the module in memory")
    with Workers(threads, inside=True) as workers:
        if (path / CHECKPOINT).exists():
            run = go_on(path, {}, workers, **options)
        else:
            run = start(experiment, job.parent, path, workers, **options)
        if run.ended_by == "pause":
            return
        measures: dict[str, float] = {}
        for control in (None, *job.controls):
            scored = evaluate(run.agent, episodes=job.episodes, control=control, workers=workers)
            named = {"score": scored.mean, **({"episodes cut short": scored.cut} if experiment.task.backstop() else {})}
            measures |= dict(dotted(named | scored.findings, f"{control}: " if control else ""))
    result: dict[str, Any] = {"scoring": [job.episodes, *job.controls], "champion": champion_hash(path)}
    result |= {"brain": experiment.config.name, "genes": experiment.model.genes, "judge": scored.judge}
    result |= {"episodes": run.episodes, "seconds": run.seconds, "measures": measures}
    with replacing(path / RESULT) as file:
        file.write(json.dumps(result, indent=2).encode())


def files_in(path: Path) -> Files:
    return {file.name: file.read_bytes() for file in path.glob("[!.]*") if file.is_file() and file.name != RESULT}


def put_files(path: Path, files: Files) -> None:
    """The log goes before the checkpoint, which it must never lag, and the result last."""
    path.mkdir(parents=True, exist_ok=True)
    first = not (path / CHECKPOINT).exists()  # With no checkpoint, anything else would only be in the way.
    for name in sorted(files, key=lambda name: (name == RESULT, (name == CHECKPOINT) != first)):
        with replacing(path / Path(name).name) as file:
            file.write(files[name])


def work_elsewhere(job: Job, files: Files) -> Files:
    """On a machine that shares no disk: the run's folder comes with the call, and goes back as its result."""
    with tempfile.TemporaryDirectory(prefix="evosoma-") as scratch:
        path = Path(scratch)
        put_files(path, files)
        work(job, path, pause=STRETCH_SECONDS)
        return files_in(path) | {file.name: file.read_bytes() for file in path.glob(RESULT)}
