"""The base of the compiled copies of Gymnasium environments that `evosoma train ID` uses by itself."""

from typing import Any, ClassVar, Literal, Self

import gymnasium
from pydantic import model_validator

from evosoma.tasks.gymnasium_task import GymnasiumSettings, GymnasiumTask
from evosoma.tasks.task import LaneTask, Task


class Twin(GymnasiumSettings, LaneTask):
    """Its name is the Gymnasium id, and it takes the settings of that id, so `task.twin` alone chooses between them."""

    judge_cost: ClassVar[float]
    """Steps of the twin, brain included, that take as long as one step in Gymnasium."""

    twin: Literal[True] = True

    @model_validator(mode="before")
    @classmethod
    def _default_steps(cls, table: Any) -> Any:
        return {"steps": gymnasium.spec(table["name"]).max_episode_steps, **table}

    @model_validator(mode="after")
    def _is_supported(self) -> Self:
        if reason := self.unsupported(self.name, self.keywords):
            raise ValueError(f'the twin of "{self.name}" cannot be used: {reason}')
        return self

    @classmethod
    def table_of(cls, name: str, keywords: dict[str, Any]) -> dict[str, Any]:
        """The [task] table for the keywords of `gymnasium.make`: those that are no setting are arguments."""
        settings = {key: value for key, value in keywords.items() if key in cls.model_fields}
        arguments = {key: value for key, value in keywords.items() if key not in settings}
        return {"name": name, **settings, "arguments": settings.get("arguments", {}) | arguments}

    @classmethod
    def unsupported(cls, name: str, arguments: dict[str, Any]) -> str | None:
        """Why the twin cannot stand in for the id with these arguments, as in 'it has no argument "wind"', or None."""
        return f'it has no argument "{next(iter(arguments))}"' if arguments else None

    @property
    def label(self) -> str:
        return f"the twin of {self.name}"

    def solved(self) -> float | None:
        return gymnasium.spec(self.name).reward_threshold

    def counterpart(self) -> tuple[Task, float]:
        return GymnasiumTask(**self.model_dump(include={*GymnasiumSettings.model_fields, "steps"})), self.judge_cost

    def notices(self) -> list[str]:
        if self.lacks_judge():
            return []
        return [f"{self.name} trains on its compiled twin, and Gymnasium judges; task.twin=false trains in Gymnasium"]
