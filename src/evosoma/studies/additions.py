"""What a user has added to evosoma's tables and Gymnasium's, packed for a worker that cannot import their files."""

from typing import Any, NamedTuple

import gymnasium

from evosoma import plugins
from evosoma.brains import BRAINS
from evosoma.brains.rules import RULES
from evosoma.runs.experiment import Experiment
from evosoma.search import SEARCHES
from evosoma.tasks import TASKS
from evosoma.tasks.custom import FORMULAS
from evosoma.tasks.gymnasium_task import GymnasiumTask


def _tables() -> list[dict[str, Any]]:
    return [TASKS, FORMULAS, BRAINS, RULES, SEARCHES, gymnasium.registry]


class Additions(NamedTuple):
    entries: list[dict[str, Any]]
    imported: list[str]

    @classmethod
    def of(cls, experiment: Experiment) -> "Additions":
        task, design = experiment.task, experiment.design
        methods = [stage.method for stage in experiment.stages]
        names = [[task.name], [task.name], [design.name], [getattr(design, "rule", "")], methods]
        entries = [{name: table[name] for name in used if name in table} for table, used in zip(_tables(), names)]
        environment = {task.spec.id: task.registered} if isinstance(task, GymnasiumTask) else {}
        return cls([*entries, environment], plugins.imported)

    def install(self) -> None:
        for table, entries in zip(_tables(), self.entries):
            table.update(entries)
        plugins.imported.extend(name for name in self.imported if name not in plugins.imported)
