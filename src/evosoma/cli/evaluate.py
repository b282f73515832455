"""evosoma evaluate"""

from typing import Annotated, Any

from typer import Option

import evosoma
from evosoma.cli import options
from evosoma.common.figures import with_error


def _worded(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_worded(item)}" for key, item in value.items())
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def evaluate(
    agent: options.AgentSource,
    episodes: Annotated[int, Option(help="Fresh episodes to play.")] = 100,
    seed: Annotated[int, Option(help="Chooses the episodes. None of them was in training or validation.")] = 0,
    twin: Annotated[bool, Option("--twin", help="Play the compiled twin, and not real Gymnasium.")] = False,
    control: Annotated[str | None, Option(help="Play without a sense or without learning, such as no-stdp.")] = None,
    validation: Annotated[bool, Option("--validation", help="Play the episodes that chose it again.")] = False,
    changes: options.Changes = None,
    workers: options.WorkerCount = None,
    accept_edits: options.AcceptEdits = False,
    imports: options.Imports = None,
    as_json: options.AsJson = False,
) -> str:
    """Score an agent on fresh episodes."""
    result = evosoma.evaluate(
        agent,
        episodes=episodes,
        seed=seed,
        twin=twin,
        control=control,
        validation=validation,
        settings=options.parsed(changes),
        workers=workers,
        accept_edits=accept_edits,
    )
    if as_json:
        return options.to_json(
            {key: value for key, value in vars(result).items() if key != "findings"} | result.findings
        )
    summary = (
        f"{with_error(result.mean, result.std)} over {len(result.returns):,} episodes of {result.judge}, "
        f"standard error {result.error:.2g}{options.cut_note(result)}"
    )
    return "\n".join([summary, *(f"{key}: {_worded(value)}" for key, value in result.findings.items())])
