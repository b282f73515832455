"""A task's spaces, read without risk: a stranger's constructor may crash its process, or hang."""

import functools

import cloudpickle
from gymnasium import Space

from evosoma.errors import InputError
from evosoma.rollout.watchdog import Watchdog
from evosoma.rollout.workers import Workers
from evosoma.tasks.gymnasium_task import GymnasiumTask
from evosoma.tasks.task import Task


def _read(parcel: bytes) -> tuple[Space, Space]:
    task = cloudpickle.loads(parcel)
    with Watchdog(task.timeout):
        return task.spaces()


@functools.lru_cache(maxsize=64)
def _read_elsewhere(parcel: bytes) -> tuple[Space, Space]:
    with Workers(1) as pool:
        return pool.remote.result(pool.remote.submit(_read, parcel))


def spaces_of(task: Task) -> tuple[Space, Space]:
    """Gymnasium's own environments are spared the second that a process takes to start."""
    if not isinstance(task, GymnasiumTask) or Workers.here_only:
        return task.spaces()
    if getattr(task.spec.entry_point, "__module__", "").startswith("gymnasium."):
        return task.spaces()
    return _read_elsewhere(cloudpickle.dumps(task))


def installed_judge(task: Task, otherwise: str) -> Task | None:
    """A twin's real task. `otherwise` tells a user who lacks it how to do without."""
    if not (judge := task.judge()):
        return None
    try:
        spaces_of(judge[0])
    except InputError:
        raise InputError(
            f'"{task.name}" is judged in {judge[0].name}, which needs the package box2d. It has wheels for Python 3.11 '
            f"to 3.13, except on Linux on Arm; install it, or {otherwise}"
        ) from None
    return judge[0]
