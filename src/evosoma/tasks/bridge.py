"""Any Gymnasium environment as a task."""

from typing import Any, ClassVar

from pydantic import Field

from evosoma.tasks.task import Task


class GymnasiumTask(Task):
    """Any Gymnasium environment, by its id."""

    player: ClassVar[str] = "gymnasium"
    arguments: dict[str, Any] = Field({}, description="Keyword arguments for `gymnasium.make`.")
