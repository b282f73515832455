"""Options and output that several commands share."""

import json
import math
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from evosoma.runs.session import Run

AgentSource = Annotated[str, Argument(metavar="AGENT", help="A run's folder, an agent file, or pretrained:TASK.")]
Imports = Annotated[
    list[str] | None,
    Option("--import", metavar="MODULE", help="Load your environments, rules or tasks from a module or .py file."),
]
Changes = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one setting; repeatable.")]
Generations = Annotated[int | None, Option(help="Stop at this many generations in all.")]
Episodes = Annotated[int | None, Option(help="Stop within this many training episodes in all.")]
Minutes = Annotated[float | None, Option(help="Stop after this many minutes in all.")]
WorkerCount = Annotated[int | None, Option(help="Cores to use; by default all. It never changes a result.")]
ClusterAddress = Annotated[str | None, Option(metavar="FILE", help="A scheduler's cluster file, or a Dask address.")]
AsJson = Annotated[bool, Option("--json", help="Print the results as one JSON object.")]


def parsed(changes: list[str] | None) -> dict[str, Any]:
    from evosoma.runs.recipes import parse_setting

    return dict(map(parse_setting, changes or []))


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def to_json(results: dict[str, Any]) -> str:
    """JSON has no NaN, so that is null."""
    return json.dumps(_finite(results), default=str)


def run_results(run: "Run", as_json: bool) -> str:
    if as_json:
        results = {key: value for key, value in vars(run).items() if key not in ("path", "totals")}
        return to_json({"run": run.path, **results, **run.totals})
    score = "no finite score" if run.score is None else f"a score of {run.score:.1f}"
    return (
        f"{run.path}: the champion has {score} on validation episodes\n"
        f"{run.generations:,} generations, {run.episodes:,} episodes and {run.steps:,} steps in {run.seconds:.1f} s, "
        f"ended by limits.{run.ended_by}"
    )
