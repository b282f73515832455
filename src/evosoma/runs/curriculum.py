"""The task that training plays in each generation, while some of its settings follow `training.curriculum`."""

from typing import Any

import numpy as np

from evosoma.common.settings import validated
from evosoma.errors import InputError, suggestion
from evosoma.runs.recipes import changed, dotted
from evosoma.tasks.task import Task

STAGE = 10  # generations for which values stay the same, since each change sets the task up again


class Curriculum:
    def __init__(self, task: Task, schedules: dict[str, list[list[float]]]) -> None:
        self.task, self.schedules = task, {key: points for key, points in schedules.items() if points}
        own = dict(dotted(task.model_dump()))
        numeric = [key for key, value in own.items() if type(value) in (int, float)]
        for key in self.schedules:
            if key not in numeric:
                fix = f"give task.{key} its final value" if key.startswith("arguments.") else suggestion(key, numeric)
                raise InputError(f'training.curriculum: "{key}" is not a number among the task\'s settings; {fix}')
        self._whole = {
            key: type(own[key]) is int and all(type(value) is int for _, value in points)
            for key, points in self.schedules.items()
        }

    def values(self, generation: int) -> dict[str, Any]:
        """Those of the settings whose schedules have not ended. A stage also begins at each point."""
        found = {}
        for key, points in self.schedules.items():
            generations, values = zip(*points)
            if generation <= generations[-1]:
                begun = max([generation - (generation - 1) % STAGE, *(g for g in generations if g <= generation)])
                value = float(np.interp(begun, generations, values))
                found[key] = round(value) if self._whole[key] else value
        return found

    def task_with(self, values: dict[str, Any]) -> Task:
        return validated(type(self.task), changed(self.task.model_dump(), values), "training.curriculum")

    def tasks(self) -> list[Task]:
        """The task at each point, checked."""
        generations = sorted({int(generation) for points in self.schedules.values() for generation, _ in points})
        return [self.task_with(self.values(generation)) for generation in generations]
