"""Find out what only making an environment shows. A worker does it, since a constructor may crash or hang."""

from gymnasium import Space

from evosoma.common.watchdog import Watchdog
from evosoma.rollout.workers import Workers
from evosoma.tasks.gymnasium_task import BACKSTOP, GymnasiumTask, Survey
from evosoma.tasks.task import Task

LEAST_TRAINING_STEPS, TRAINING_MARGIN = 1000, 10  # the margin is a factor on the length of a trial episode


def _survey(task: GymnasiumTask) -> Survey:
    with Watchdog(task.timeout):
        return task.survey


def spaces_of(task: Task, workers: Workers) -> tuple[Space, Space]:
    """After this, the task knows its spaces. Gymnasium's own environments are spared the start of a process."""
    if isinstance(task, GymnasiumTask) and "survey" not in vars(task) and not task.family:
        vars(task)["survey"] = workers.call(_survey, task)
    return task.spaces()


def with_training_limit(task: Task, workers: Workers) -> tuple[Task, int]:
    """The task, with `training_steps` if it states no time limit, and the steps to expect of an episode."""
    if not (isinstance(task, GymnasiumTask) and task.unlimited and task.training_steps is None):
        return task, task.training_limit() or task.longest()
    expected = TRAINING_MARGIN * (workers.call(GymnasiumTask.trial_length, task) or 0)
    limit = min(max(LEAST_TRAINING_STEPS, expected), BACKSTOP)
    return task.model_copy(update={"training_steps": limit}), min(expected or limit, limit)
