"""evosoma watch"""

from typing import Annotated

from typer import Option

import evosoma
from evosoma.cli import options
from evosoma.common.figures import rounded


def watch(
    agent: options.AgentSource,
    out: Annotated[str | None, Option(metavar="FILE", help="An .mp4 or .gif; by default a new TASK.mp4 here.")] = None,
    seed: Annotated[int, Option(help="Chooses the episode: the first that `evaluate` plays with this seed.")] = 0,
    steps: Annotated[int | None, Option(help="Show at most this many steps; by default the whole episode.")] = None,
    width: Annotated[int | None, Option(help="Scale the video to this many pixels across.")] = None,
    changes: options.Changes = None,
    accept_edits: options.AcceptEdits = False,
    imports: options.Imports = None,
    as_json: options.AsJson = False,
) -> str:
    """Film an agent, with its neurons beside the scene. It needs no display."""
    video = evosoma.watch(
        agent, out, seed=seed, steps=steps, width=width, settings=options.parsed(changes), accept_edits=accept_edits
    )
    if as_json:
        return options.to_json({"video": video.path, "steps": video.steps, "score": video.score})
    return f"{video.path}: a score of {rounded(video.score)} in {video.steps:,} steps"
