"""The keys of an experiment file, but for those of its task, its brain and its searches."""

from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, Field, field_validator, model_validator

from evosoma.common.settings import MAX_EPISODES, MAX_SEED, Settings
from evosoma.runs.recipes import dotted

TRAINING_STEPS, VALIDATION_STEPS = 32, 100_000  # of a candidate, and of a validation
TRAINING_EPISODES, VALIDATION_EPISODES = (1, 8), (32, 8192)  # the fewest and the most
Point = Annotated[list[int | float], Field(min_length=2, max_length=2)]


def _running_forward(points: list[Any]) -> list[Any]:
    if any(not isinstance(generation, int) or not 1 <= generation <= 2**53 for generation, _ in points):
        raise ValueError("each point starts with a generation, which is a whole number from 1")
    if any(later[0] <= earlier[0] for earlier, later in pairwise(points)):
        raise ValueError("its generations must rise")
    return points


class Training(Settings):
    episodes: int = Field(
        1, ge=0, le=MAX_EPISODES, description="Episodes that each candidate plays; 0 for more of short ones."
    )
    survival_discount: float = Field(
        0.0, ge=0, lt=1, description="The share of any reward for merely lasting that the search ignores."
    )
    combine: Literal["mean", "min"] = Field("mean", description="How their returns become its fitness.")
    same_start: bool = Field(True, description="Give candidates that the search compares the same episodes.")
    horizon: list[Annotated[list[Annotated[int, Field(ge=1, le=2**53)]], Field(min_length=2, max_length=2)]] = Field(
        [], description="[generation, steps] points: training episodes are cut short along the line through them."
    )
    curriculum: dict[str, Annotated[list[Point], AfterValidator(_running_forward)]] = Field(
        {}, description="For any numeric setting of the task: [generation, value] points that it follows in training."
    )
    replay: float = Field(
        0.0,
        ge=0,
        lt=1,
        description="The share of starts that repeat those on which candidates last differed most.",
    )

    @field_validator("horizon")
    @classmethod
    def _horizon_runs_forward(cls, points: list[list[int]]) -> list[list[int]]:
        return _running_forward(points)

    @field_validator("curriculum", mode="before")
    @classmethod
    def _with_dotted_keys(cls, schedules: Any) -> Any:
        return dict(dotted(schedules)) if isinstance(schedules, dict) else schedules

    @model_validator(mode="after")
    def _replay_can_compare(self) -> "Training":
        if self.replay and not self.same_start:
            raise ValueError("replay compares candidates on one start; set training.same_start=true")
        return self

    def horizon_at(self, generation: int) -> int | None:
        """After the last point, episodes are whole."""
        if not self.horizon or generation > self.horizon[-1][0]:
            return None
        generations, steps = zip(*self.horizon)
        return round(np.interp(generation, generations, steps))

    def effort(self, generations: int, whole: int | None) -> float:
        """About the steps of one episode in each of the first generations, if a whole one has `whole`."""
        knots, steps = np.array(self.horizon or [[0, 1]], float).T
        cut = np.minimum([0, *knots], generations)
        return np.trapezoid(np.interp(cut, knots, steps), cut) + (generations - cut[-1]) * (whole or steps[-1])


class Validation(Settings):
    every: int = Field(50, ge=1, description="Generations between validations. The last has one too.")
    first: bool = Field(True, description="Validate the first generation. If not, it is the champion without a score.")
    episodes: int = Field(
        64, ge=0, le=MAX_EPISODES, description="Episodes in one, always the same; 0 for more of short ones."
    )
    screening: float = Field(
        0.0, ge=0, lt=1, description="The share of them after which a clearly worse solution is dropped."
    )


class Judging(Settings):
    share: float = Field(0.15, ge=0, lt=1, description="For a twin: the part of a run spent in Gymnasium; 0 for none.")
    episodes: int = Field(16, ge=1, le=MAX_EPISODES, description="Real episodes that a candidate champion plays.")


class Limits(Settings):
    generations: int | None = Field(None, ge=1, le=MAX_SEED, description="Generations in all.")
    episodes: int | None = Field(None, ge=1, le=MAX_SEED, description="Training episodes; never exceeded.")
    steps: int | None = Field(None, ge=1, le=MAX_SEED, description="Training steps; the generation is finished.")
    minutes: float | None = Field(None, gt=0, description="Time in all; the generation is finished.")
    patience: int | None = Field(
        None,
        ge=1,
        le=MAX_SEED,
        description="Generations without a rise of 0.5%, once solved. It also lets `restarts` end.",
    )


class Outline(Settings):
    """The keys of an experiment file. Tasks, brains and searches each check their own table."""

    seed: int = Field(0, ge=0, le=MAX_SEED, description="The source of all randomness.")
    recipe: str = Field("default", description="The preset that gives every setting that is left out.")
    init_from: str | None = Field(None, description="An agent whose genes and frozen weights the search starts from.")
    imports: list[str] = Field([], description="Modules that it needs. They are named in errors, never imported.")
    task: dict[str, Any]
    brain: dict[str, Any]
    warmup: list[dict[str, Any]] = Field([], max_length=16, description="Searches to run first, with `generations`.")
    search: dict[str, Any]
    training: Training = Training()
    validation: Validation = Validation()
    judging: Judging = Judging()
    limits: Limits = Limits()

    def with_episodes_for(self, length: int) -> "Outline":
        """Replace each number of episodes that is 0. Short episodes are noisy and cheap, so they get more."""
        counts = {
            "training": np.clip(TRAINING_STEPS // length, *TRAINING_EPISODES),
            "validation": np.clip(VALIDATION_STEPS // length, *VALIDATION_EPISODES),
        }
        tables = {key: table for key in counts if not (table := getattr(self, key)).episodes}
        return self.model_copy(
            update={key: table.model_copy(update={"episodes": int(counts[key])}) for key, table in tables.items()}
        )
