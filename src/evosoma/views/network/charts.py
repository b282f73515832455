"""A report's figures of networks."""

from collections.abc import Iterator

import numpy as np

from evosoma.reports.charts import Chart
from evosoma.reports.groups import Group
from evosoma.reports.sources import Sources
from evosoma.views.network import activations, shapes


def charts(groups: list[Group], sources: Sources) -> Iterator[Chart]:
    counts, grids = {}, []
    for group in groups:
        layers = {run: shapes.curves(run.agent) for run in group.runs if run.agent}
        counts[group.label] = np.sum(
            [[list(layer.counts().values()) for layer in each] for each in layers.values()], axis=1
        )
        if group.best and group.settings.get("brain.rule") != "plain":  # Its curves are all one tanh, shifted.
            grids.append((group.label, group.best.name, layers[group.best]))
    yield activations.diversity(counts)
    yield from (activations.activations(*grid) for grid in grids)
