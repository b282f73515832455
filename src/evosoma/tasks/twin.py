"""The base of the compiled copies of Gymnasium environments that `evosoma train ID` uses by itself."""

from typing import Any, ClassVar, Literal

import gymnasium
from pydantic import Field, model_validator

from evosoma.tasks.gymnasium_task import GymnasiumTask
from evosoma.tasks.task import LaneTask, Task


class Twin(LaneTask):
    """Its name is the Gymnasium id, and it takes the settings of that id, so `task.twin` alone chooses between them."""

    judge_cost: ClassVar[float]
    """Steps of the twin, brain included, that take as long as one step in Gymnasium."""

    arguments: dict[str, Any] = Field({}, description="Keyword arguments, as for the real environment.")
    twin: Literal[True] = True

    @model_validator(mode="before")
    @classmethod
    def _default_steps(cls, table: Any) -> Any:
        return {"steps": gymnasium.spec(table["name"]).max_episode_steps, **table}

    @classmethod
    def unsupported(cls, name: str, arguments: dict[str, Any]) -> str | None:
        """Why the twin cannot stand in for the id with these arguments, as in 'it has no argument "wind"', or None."""
        return f'it has no argument "{next(iter(arguments))}"' if arguments else None

    def solved(self) -> float | None:
        return gymnasium.spec(self.name).reward_threshold

    def judge(self) -> tuple[Task, float]:
        return GymnasiumTask(name=self.name, arguments=self.arguments, steps=self.steps), self.judge_cost
