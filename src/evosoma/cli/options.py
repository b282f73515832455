"""Options and output that several commands share."""

import json
import math
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from evosoma.common.figures import rounded, with_error

if TYPE_CHECKING:
    from evosoma.runs.driver import Run
    from evosoma.runs.evaluation import Evaluation

AgentSource = Annotated[str, Argument(metavar="AGENT", help="A run's folder, an agent file, or pretrained:TASK.")]
Imports = Annotated[
    list[str] | None,
    Option("--import", metavar="MODULE", help="Load your environments, rules or tasks from a module or .py file."),
]
Changes = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one setting; repeatable.")]
Generations = Annotated[int | None, Option(help="Stop at this many generations in all.")]
Episodes = Annotated[int | None, Option(help="Stop within this many training episodes in all.")]
Steps = Annotated[int | None, Option(help="Stop once there are this many training steps in all.")]
AcceptEdits = Annotated[bool, Option("--accept-edits", help="Use your code although it was edited after the run.")]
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


def cut_note(result: "Evaluation") -> str:
    return f"; {result.cut:,} had not ended when evosoma cut them short (task.steps sets the limit)" * bool(result.cut)


def run_results(run: "Run", as_json: bool) -> str:
    fresh = run.evaluation
    assert fresh
    if as_json:
        results = {key: value for key, value in vars(run).items() if key not in ("path", "totals", "evaluation")}
        results |= {"fresh": fresh.mean, "fresh_error": fresh.error, "fresh_episodes": len(fresh.returns)}
        return to_json({"run": run.path, **results, "fresh_cut": fresh.cut, "judge": fresh.judge, **run.totals})
    chosen = "no finite score" if run.score is None else rounded(run.score)
    return (
        f"{run.path}: the champion scores {with_error(fresh.mean, fresh.error)} (standard error) on "
        f"{len(fresh.returns):,} fresh episodes of {fresh.judge}{cut_note(fresh)}\n"
        f"{run.generations:,} generations, {run.episodes:,} episodes and {run.steps:,} steps in {run.seconds:.1f} s, "
        f"ended by limits.{run.ended_by}; validation gave {chosen}"
    )
