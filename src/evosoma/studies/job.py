"""One run of a study, trained and scored inside a worker, a stretch at a time."""

import json
import math
import tempfile
from pathlib import Path
from typing import NamedTuple

from evosoma.rollout.workers import Workers
from evosoma.runs.agent import Agent
from evosoma.runs.evaluation import evaluate
from evosoma.runs.experiment import Experiment
from evosoma.runs.files import replacing
from evosoma.runs.folder import CHECKPOINT
from evosoma.runs.training import go_on, start
from evosoma.studies.additions import Additions
from evosoma.studies.plan import dotted
from evosoma.studies.tables import RESULT

STRETCH_SECONDS = 120.0  # the most training that a lost Dask worker takes with it
Files = dict[str, bytes]


class Job(NamedTuple):
    experiment: Experiment
    parent: Agent | None
    episodes: int
    controls: tuple[str, ...]
    additions: Additions


def work(job: Job, path: Path, threads: int = 1, pause: float = math.inf) -> None:
    job.additions.install()
    Workers.here_only = True
    with Workers(threads) as workers:
        if (path / CHECKPOINT).exists():
            run = go_on(path, {}, workers, pause=pause)
        else:
            run = start(job.experiment, job.parent, path, workers, pause=pause)
    if run.ended_by == "pause":
        return
    measures: dict[str, float] = {}
    for control in (None, *job.controls):
        scored = evaluate(run.agent, episodes=job.episodes, control=control, workers=threads)
        named = {"score": scored.mean, **scored.findings}
        measures |= dict(dotted(named, f"{control}: " if control else ""))
    counts = {
        "brain": job.experiment.design.name,
        "genes": job.experiment.brain.genes,
        "episodes": run.episodes,
        "seconds": run.seconds,
    }
    with replacing(path / RESULT) as file:
        file.write(
            json.dumps({"scoring": [job.episodes, *job.controls], **counts, "measures": measures}, indent=2).encode()
        )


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
