"""From a [task] table to its task: one of evosoma's, the twin of a Gymnasium id, or that id itself."""

from typing import Any

import gymnasium

from evosoma.common.settings import look_up, validated
from evosoma.tasks import TASKS, TWINS, WITHOUT_TWIN
from evosoma.tasks.gymnasium_task import GymnasiumTask
from evosoma.tasks.task import Task


def _real(table: dict[str, Any]) -> GymnasiumTask:
    """Without the settings that only the id's twin has."""
    name = str(table.get("name"))
    if table.keys() - GymnasiumTask.model_fields and name not in TWINS:
        GymnasiumTask(name=name).registered  # noqa: B018 - a misspelt name is the cause of its unknown keys
    own = look_up("twin", TWINS, name).model_fields.keys() - GymnasiumTask.model_fields if name in TWINS else ()
    return validated(GymnasiumTask, {key: value for key, value in table.items() if key not in own}, "task")


def why_no_twin(table: dict[str, Any]) -> str | None:
    """Why an id whose twin is wanted cannot have it. None if it can, or if there is none to want."""
    if str(table.get("name")) in WITHOUT_TWIN and table.get("twin") is not False:
        return WITHOUT_TWIN[table["name"]]
    if str(table.get("name")) not in TWINS or table.get("twin") is not True:
        return None
    real = _real(table)
    if real.wrappers:
        return "it has no wrappers"
    if not str(gymnasium.spec(real.name).entry_point).startswith("gymnasium.envs."):
        return "another environment has been registered under that id"
    return look_up("twin", TWINS, real.name).unsupported(real.name, real.keywords)


def task_kind(table: dict[str, Any]) -> type[Task]:
    name = str(table.get("name"))
    if name in TASKS:
        return look_up("task", TASKS, name)
    if name in TWINS and table.get("twin") is True and not why_no_twin(table):
        return look_up("twin", TWINS, name)
    return GymnasiumTask


def task_from(table: dict[str, Any]) -> Task:
    if (kind := task_kind(table)) is GymnasiumTask:
        return _real(table).model_copy(update={"twin": False})
    unused = GymnasiumTask.model_fields.keys() - kind.model_fields if "twin" in kind.model_fields else ()
    return validated(kind, {key: value for key, value in table.items() if key not in unused}, "task")
