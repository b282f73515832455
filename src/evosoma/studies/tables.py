"""A study's results as rows, CSV and Markdown."""

import csv
import io
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evosoma.common.figures import rounded
from evosoma.studies.plan import Cell
from evosoma.studies.results import current_result, unlike
from evosoma.studies.statistics import Estimate, difference, interquartile_mean, mean

HEADINGS = (
    "task",
    "brain",
    "recipe",
    "settings",
    "measure",
    "seeds",
    "mean",
    "IQM",
    "genes",
    "episodes",
    "seconds",
    "judge",
)


class Row(NamedTuple):
    """One measure of one cell. `episodes` and `seconds` are those of training, as means over the seeds."""

    task: str
    brain: str
    recipe: str
    settings: str
    measure: str
    seeds: dict[int, float]
    mean: Estimate
    iqm: Estimate
    genes: int
    episodes: int
    seconds: float
    varied: Mapping[str, Any] = {}
    """`settings` as values."""
    judge: str = ""
    """What gave the scores, if the results name it."""

    def plain(self) -> dict[str, Any]:
        """Flat, with a column for each seed."""
        columns: dict[str, Any] = {}
        for name, value in self._asdict().items():
            if isinstance(value, Estimate):
                columns |= dict(zip((name, f"{name}_low", f"{name}_high"), value))
            elif name not in ("seeds", "varied") and (value or name != "judge"):
                columns[name] = value
        return columns | {f"seed_{seed}": score for seed, score in self.seeds.items()}

    def worded(self) -> list[str]:
        digits = len(rounded(max(map(abs, self.seeds.values()))).partition(".")[2])
        estimates = [
            f"{value:.{digits}f}" + f" [{low:.{digits}f}, {high:.{digits}f}]" * (len(self.seeds) > 1)
            for value, low, high in (self.mean, self.iqm)
        ]
        seeds = " ".join(f"{score:.{digits}f}" for score in self.seeds.values())
        return [
            *self[:5],
            seeds,
            *estimates,
            f"{self.genes:,}",
            f"{self.episodes:,}",
            f"{self.seconds:.0f}",
            self.judge,
        ]


def result(cell: Cell, seed: int, study: Path) -> dict[str, Any] | None:
    """A run's stored result, if it was scored as the cell asks."""
    stored = current_result(study / cell.folder(seed))
    return stored if stored and stored.get("scoring") == [cell.episodes, *cell.controls] else None


def rows(plan: list[Cell], study: Path) -> list[Row]:
    """Of the runs that have a result so far. A line whose runs are unlike is left out."""
    found = []
    for cell in (cell for cell in plan if not unlike(cell, study)):
        results = {seed: stored for seed in cell.seeds if (stored := result(cell, seed, study))}
        first = next(iter(results.values()), None)
        if first is None:
            continue
        settings = " ".join(f"{key}={json.dumps(value, default=str)}" for key, value in cell.shown.items())
        episodes, seconds = (float(np.mean([run[key] for run in results.values()])) for key in ("episodes", "seconds"))
        judges = " and ".join(sorted({str(run["judge"]) for run in results.values() if "judge" in run}))
        for measure in first["measures"]:
            scores = {seed: run["measures"][measure] for seed, run in results.items()}
            estimates = (statistic(list(scores.values())) for statistic in (mean, interquartile_mean))
            names = cell.task, first["brain"], cell.recipe, settings, measure
            costs = first["genes"], round(episodes), seconds
            found.append(Row(*names, scores, next(estimates), next(estimates), *costs, cell.shown, judges))
    return found


def as_csv(table: list[Row]) -> str:
    def inert(value: Any) -> Any:
        """A spreadsheet takes text that starts like a formula for one."""
        return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value

    records, text = [row.plain() for row in table], io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for record in records for key in record)), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: inert(value) for key, value in record.items()} for record in records)
    return text.getvalue()


def _trimmed(lines: list[list[str]]) -> list[list[str]]:
    """Headings and then rows of words, without the columns that say nothing."""
    kept = [i for i in range(len(lines[0])) if any(line[i] not in ("", "score") for line in lines[1:])]
    return [[line[i] for i in kept] for line in lines]


class Difference(NamedTuple):
    """The mean score of one brain less that of another, where all else is equal."""

    task: str
    recipe: str
    settings: str
    brain: str
    other: str
    mean: Estimate


def differences(table: list[Row]) -> list[Difference]:
    """Each brain against the first."""
    firsts: dict[tuple[str, str, str], Row] = {}
    found = []
    for row in table:
        if (
            row.measure == "score"
            and (first := firsts.setdefault(key := (row.task, row.recipe, row.settings), row)).brain != row.brain
        ):
            estimate = difference(*(list(each.seeds.values()) for each in (row, first)))
            found.append(Difference(*key, row.brain, first.brain, estimate))
    return found


def grids(table: list[Row]) -> list[list[list[str]]]:
    """That of the rows and, if there are several brains, that of their differences."""
    lines = [["task", "recipe", "settings", "brains", "difference [95% interval]"]]
    for *names, brain, other, (value, low, high) in differences(table):
        interval = f" [{rounded(low)}, {rounded(high)}]" * (low != high)
        lines.append([*names, f"{brain} - {other}", rounded(value) + interval])
    return [_trimmed(each) for each in ([list(HEADINGS), *(row.worded() for row in table)], lines) if each[1:]]


def as_text(table: list[Row]) -> str:
    def aligned(lines: list[list[str]]) -> str:
        widths = [max(map(len, column)) for column in zip(*lines)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    return "\n\n".join(map(aligned, grids(table)))


def as_markdown(table: list[Row]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_<>|&~!]|\](?=[(\[])", r"\\\g<0>", " ".join(text.split()))

    ruled = ([headings, ["---"] * len(headings), *lines] for headings, *lines in grids(table))
    return "\n".join("".join(f"| {' | '.join(map(escaped, line))} |\n" for line in lines) for lines in ruled)
