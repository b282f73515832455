"""evosoma train"""

from typing import Annotated

from typer import Argument, Option

import evosoma
from evosoma.cli import options


def train(
    task: Annotated[str, Argument(metavar="TASK", help="A task, a Gymnasium id, or an experiment's FILE.toml.")],
    brain: Annotated[str | None, Option(help="See `evosoma list`; by default recurrent, or the task's own.")] = None,
    recipe: Annotated[str | None, Option(help="default, the best we know, or paper, the published one.")] = None,
    seed: Annotated[int | None, Option(help="The source of all randomness; by default 0.")] = None,
    changes: options.Changes = None,
    generations: options.Generations = None,
    episodes: options.Episodes = None,
    steps: options.Steps = None,
    minutes: options.Minutes = None,
    init_from: Annotated[str | None, Option(metavar="AGENT", help="Start at its genes and frozen weights.")] = None,
    out: Annotated[str | None, Option(metavar="DIR", help="A new folder; by default one under runs/.")] = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    imports: options.Imports = None,
    as_json: options.AsJson = False,
) -> str:
    """Evolve an agent.

    Limits that you give replace the recipe's, and the first one reached ends the run.
    """
    run = evosoma.train(
        task,
        brain=brain,
        recipe=recipe,
        seed=seed,
        settings=options.parsed(changes),
        generations=generations,
        episodes=episodes,
        steps=steps,
        minutes=minutes,
        init_from=init_from,
        out=out,
        workers=workers,
        cluster=cluster,
    )
    return options.run_results(run, as_json)
