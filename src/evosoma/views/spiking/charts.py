"""A report's figures of spiking brains."""

from collections.abc import Iterator
from typing import Any

from evosoma.reports.charts import Chart
from evosoma.reports.groups import Group
from evosoma.reports.sources import Sources
from evosoma.views.spiking.wiring import wiring


def charts(groups: list[Group], sources: Sources) -> Iterator[Chart]:
    for group in groups:
        best: Any = group.best
        if projections := best.agent.brain.wiring(best.agent.genome):
            yield wiring(group.label, best.name, best.agent.brain, projections)
