"""A study's score against each number that it varies."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from evosoma.common.palette import SERIES
from evosoma.reports.charts import Chart, legend_below, panels, wrapped
from evosoma.reports.sources import printable
from evosoma.studies.tables import Row

LOG_RANGE = 20  # positive values that span this factor get a logarithmic axis


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def sweeps(study: str, rows: list[Row]) -> Iterator[Chart]:
    """`rows` are those of one task."""
    scores = [row for row in rows if row.measure == "score"]
    for key in dict.fromkeys(key for row in scores for key in row.varied):
        lines: dict[str, list[Row]] = defaultdict(list)
        for row in (row for row in scores if _is_number(row.varied.get(key))):
            others = (f"{name}={value}" for name, value in row.varied.items() if name != key)
            lines[printable(", ".join([row.brain, row.recipe, *others]))].append(row)
        values = {row.varied[key] for line in lines.values() for row in line}
        if len(values) < 2:
            continue
        figure, (axes,) = panels(1, 1, 3.6)
        for (label, line), colour in zip(lines.items(), itertools.cycle(SERIES)):
            line.sort(key=lambda row: row.varied[key])
            x, (mean, low, high) = [row.varied[key] for row in line], np.transpose([row.mean for row in line])
            axes.fill_between(x, low, high, color=colour, alpha=0.16, linewidth=0)
            axes.plot(x, mean, "o-", color=colour, label=wrapped(label, 40))
            for value, row in zip(x, line):
                axes.plot([value] * len(row.seeds), list(row.seeds.values()), ".", color=colour, alpha=0.5)
        wide = min(values) > 0 and max(values) >= LOG_RANGE * min(values)
        axes.set(xlabel=printable(key), ylabel="score on fresh episodes", xscale="log" if wide else "linear")
        legend_below(figure, 3)
        caption = f"The study {study}: each seed, their mean, and its 95% bootstrap interval."
        yield Chart(f"score by {key}", f"Score by {printable(key)}", caption, figure)
