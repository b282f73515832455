"""Table 2 of Pedersen & Risi (2023): the best seed's mean and standard deviation over 100 episodes."""

from typing import NamedTuple

from evosoma.errors import InputError
from evosoma.reports.groups import Group
from evosoma.tasks.choice import task_from


class Published(NamedTuple):
    mean: int
    std: int


_BRAINS = ("simple", "recurrent", "small", "same")
_SCORES = {
    "swingup": ((892, 177), (916, 79), (805, 296), (922, 73)),
    "walker": ((239, 52), (295, 63), (240, 59), (318, 46)),
    "car": ((820, 118), (822, 74), (798, 172), (752, 171)),
}


def published(group: Group) -> Published | None:
    """The paper's score for this brain, if the task is as the paper had it."""
    if group.task not in _SCORES or group.brain not in _BRAINS:
        return None
    try:
        ours, theirs = (task_from(table) for table in (group.runs[0].outline.task, {"name": group.task}))
    except InputError:
        return None
    training_only = {"patience", "charge_rest", *(key for key, _ in ours if key.startswith("training_"))}
    if ours.model_dump(exclude=training_only) != theirs.model_dump(exclude=training_only):
        return None
    return Published(*_SCORES[group.task][_BRAINS.index(group.brain)])
