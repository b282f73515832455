"""A study's results as rows, CSV and Markdown."""

import csv
import io
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evosoma.studies.plan import Cell
from evosoma.studies.statistics import Estimate, bootstrap, interquartile_mean, mean

RESULT = "result.json"
HEADINGS = ("task", "brain", "recipe", "settings", "measure", "seeds", "mean", "IQM", "genes", "episodes", "seconds")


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

    def plain(self) -> dict[str, Any]:
        """Flat, with a column for each seed."""
        columns: dict[str, Any] = {}
        for name, value in self._asdict().items():
            if isinstance(value, Estimate):
                columns |= dict(zip((name, f"{name}_low", f"{name}_high"), value))
            elif name != "seeds":
                columns[name] = value
        return columns | {f"seed_{seed}": score for seed, score in self.seeds.items()}

    def worded(self) -> list[str]:
        digits = 2 if max(map(abs, self.seeds.values())) < 10 else 0 if abs(self.mean.value) >= 1000 else 1
        estimates = [
            f"{value:.{digits}f}" + f" [{low:.{digits}f}, {high:.{digits}f}]" * (len(self.seeds) > 1)
            for value, low, high in (self.mean, self.iqm)
        ]
        seeds = " ".join(f"{score:.{digits}f}" for score in self.seeds.values())
        return [*self[:5], seeds, *estimates, f"{self.genes:,}", f"{self.episodes:,}", f"{self.seconds:.0f}"]


def result(cell: Cell, seed: int, study: Path) -> dict[str, Any] | None:
    """A run's stored result, if it was scored as the cell asks."""
    try:
        stored = json.loads((study / cell.folder(seed) / RESULT).read_bytes())
        return stored if stored["scoring"] == [cell.episodes, *cell.controls] else None
    except (FileNotFoundError, ValueError, KeyError, TypeError):  # It can always be made again.
        return None


def rows(plan: list[Cell], study: Path) -> list[Row]:
    """Of the runs that have a result so far."""
    found = []
    for cell in plan:
        results = {seed: stored for seed in cell.seeds if (stored := result(cell, seed, study))}
        first = next(iter(results.values()), None)
        if first is None:
            continue
        settings = " ".join(f"{key}={json.dumps(value, default=str)}" for key, value in cell.shown.items())
        episodes, seconds = (float(np.mean([run[key] for run in results.values()])) for key in ("episodes", "seconds"))
        for measure in first["measures"]:
            scores = {seed: run["measures"][measure] for seed, run in results.items()}
            estimates = (bootstrap(statistic, list(scores.values())) for statistic in (mean, interquartile_mean))
            names = cell.task, first["brain"], cell.recipe, settings, measure
            found.append(
                Row(*names, scores, next(estimates), next(estimates), first["genes"], round(episodes), seconds)
            )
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


def grid(table: list[Row]) -> list[list[str]]:
    """Headings and then rows of words, without the columns that say nothing."""
    lines = [list(HEADINGS), *(row.worded() for row in table)]
    kept = [i for i in range(len(HEADINGS)) if any(line[i] not in ("", "score") for line in lines[1:])]
    return [[line[i] for i in kept] for line in lines]


def as_text(table: list[Row]) -> str:
    lines = grid(table)
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def as_markdown(table: list[Row]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_<>|&~!]|\](?=[(\[])", r"\\\g<0>", " ".join(text.split()))

    headings, *lines = grid(table)
    return "".join(f"| {' | '.join(map(escaped, line))} |\n" for line in (headings, ["---"] * len(headings), *lines))
