"""Runs that differ only in their seed and length belong together, under a label that tells them from the others."""

import functools
import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from evosoma.reports.sources import StoredRun, printable
from evosoma.runs.recipes import dotted

MOST_SETTINGS = 2  # in a label


@dataclass(eq=False)
class Group:
    runs: list[StoredRun]
    label: str = ""

    @functools.cached_property
    def settings(self) -> dict[str, Any]:
        return _settings(self.runs[0])

    @property
    def task(self) -> str:
        return printable(self.settings.get("task.name"))

    @property
    def brain(self) -> str:
        return printable(self.settings.get("brain.name"))

    @property
    def recipe(self) -> str:
        return printable(self.settings["recipe"])

    @property
    def best(self) -> StoredRun | None:
        """The run whose champion scored highest on validation episodes."""
        crowned = [run for run in self.runs if run.agent]
        return max(crowned, key=lambda run: np.nan_to_num(run.validation, nan=-np.inf), default=None)


def _settings(run: StoredRun) -> dict[str, Any]:
    table = run.outline.model_dump(exclude={"seed", "limits", "imports"})
    return {key: value for key, value in dotted(table) if key != "brain.weight_seed"}


def by_task(runs: list[StoredRun]) -> dict[str, list[Group]]:
    alike: dict[str, list[StoredRun]] = defaultdict(list)
    for run in runs:
        alike[json.dumps(_settings(run), sort_keys=True, default=str)].append(run)
    tasks: dict[str, list[Group]] = defaultdict(list)
    for members in alike.values():
        group = Group(sorted(members, key=lambda run: run.outline.seed))
        tasks[group.task].append(group)
    for groups in tasks.values():
        labels, seen = [_label(group, groups) for group in groups], Counter[str]()
        for group, label in zip(groups, labels):
            seen[label] += 1
            group.label = f"{label} ({seen[label]})" if labels.count(label) > 1 else label
    return tasks


def _label(group: Group, groups: list[Group]) -> str:
    """Its brain, its recipe if there are several, and the settings in which it differs from its kin."""
    kin = [other for other in groups if (other.brain, other.recipe) == (group.brain, group.recipe)]
    varied = [
        f"{key.partition('.')[2] or key}={json.dumps(value, default=str, ensure_ascii=False)}"
        for key, value in group.settings.items()
        if any(other.settings.get(key) != value for other in (groups if key.startswith("task.") else kin))
    ]
    recipe = [group.recipe] if any(other.recipe != group.recipe for other in groups) else []
    brief = len(varied) <= MOST_SETTINGS and len("".join(varied)) <= 60
    return printable(", ".join([group.brain, *recipe, *(varied if brief else [group.runs[0].name])]))
