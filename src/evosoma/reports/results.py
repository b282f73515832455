"""The page's tables, as words."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from evosoma.common.figures import rounded
from evosoma.reports.groups import Group
from evosoma.reports.published import published
from evosoma.reports.sources import StoredRun
from evosoma.studies import tables

NOTHING = "–"


class Table(NamedTuple):
    title: str
    caption: str
    headings: list[str]
    rows: list[list[str]]


def _score(value: float) -> str:
    return NOTHING if math.isnan(value) else rounded(value)


def _scores(values: Iterable[float]) -> str:
    words = list(map(_score, values))
    return NOTHING if set(words) == {NOTHING} else " · ".join(words)


def _table(title: str, caption: str, records: list[dict[str, str]]) -> Table:
    """Without the columns that say nothing."""
    kept = [key for key in records[0] if any(record[key] != NOTHING for record in records)]
    return Table(title, caption, kept, [[record[key] for key in kept] for record in records])


def results(groups: list[Group]) -> Table:
    records = []
    for group in groups:
        best, paper = group.best, published(group)
        records.append(
            {
                "task": group.task,
                "brain": group.label,
                "recipe": group.recipe,
                "genes": f"{best.agent.brain.genes:,}" if best and best.agent else NOTHING,
                "validation, by seed": _scores(run.validation for run in group.runs),
                "fresh, by seed": _scores(run.measures.get("score", math.nan) for run in group.runs),
                "fresh, best seed": _score(best.measures.get("score", math.nan) if best else math.nan),
                "published": f"{paper.mean} ± {paper.std}" if paper else NOTHING,
            }
        )
    caption = (
        "Validation episodes chose each champion and the best seed, so those scores run high. Fresh scores come from "
        "a study; for a single run, evosoma evaluate gives one."
    )
    if any(record["published"] != NOTHING for record in records):
        caption += (
            " Published: the best seed of Pedersen & Risi (2023), as mean ± standard deviation over 100 episodes, "
            "with their own recipe and budget, and for the car in CarRacing-v0."
        )
    return _table("Results", caption, records)


def study(name: str, rows: list[tables.Row]) -> list[Table]:
    titles = f"The study {name}", f"Differences between brains in {name}"
    captions = (
        "On fresh episodes. Brackets hold 95% bootstrap intervals over the seeds; IQM is the interquartile mean.",
        "Of the mean scores, with the seeds of each brain resampled apart.",
    )
    return [
        Table(title, caption, lines[0], lines[1:])
        for title, caption, lines in zip(titles, captions, tables.grids(rows))
    ]


def _total(run: StoredRun, column: str) -> str:
    values = run.column(column)
    return NOTHING if np.isnan(values).all() else f"{np.nanmax(values):,.0f}"


def runs(groups: list[Group]) -> Table:
    records = [
        {
            "run": run.name,
            "task": group.task,
            "brain": group.label,
            "seed": str(run.outline.seed),
            "generations": _total(run, "generation"),
            **{column: _total(run, column) for column in ("episodes", "seconds")},
            "validation": _score(run.validation),
            "scored in": run.agent.score.judge if run.agent else NOTHING,
        }
        for group in groups
        for run in group.runs
    ]
    return _table("Runs", "Training so far, as each run's log has it.", records)
