"""evosoma resume"""

from typing import Annotated

from typer import Argument

import evosoma
from evosoma.cli import options


def resume(
    folder: Annotated[str, Argument(metavar="DIR", help="A run's folder.")],
    generations: options.Generations = None,
    episodes: options.Episodes = None,
    steps: options.Steps = None,
    minutes: options.Minutes = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    accept_edits: options.AcceptEdits = False,
    imports: options.Imports = None,
    as_json: options.AsJson = False,
) -> str:
    """Go on with a run exactly where it stopped."""
    run = evosoma.resume(
        folder,
        generations=generations,
        episodes=episodes,
        steps=steps,
        minutes=minutes,
        workers=workers,
        cluster=cluster,
        accept_edits=accept_edits,
    )
    return options.run_results(run, as_json)
