"""The zoo's settings."""

from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from gymnasium import spaces
from pydantic import Field, model_validator

from evosoma.simd import allocate
from evosoma.tasks.task import Task
from evosoma.tasks.zoo.senses import CALL_MS
from evosoma.tasks.zoo.state import MAX_CELLS, MAX_LOOK, MAX_SIDE, SENSES, SILENT, WORLD
from evosoma.tasks.zoo.world import ARENA_STARTS

MAX_POINTS = 1_000_000
Renewal = Literal["fresh", "fixed"]

ABLATIONS = {
    "no-feedback": ("reward", "pain"),
    "no-reward": ("reward",),
    "no-pain": ("pain",),
    "no-calls": ("calls",),
    "no-hearing": ("calls", "hum"),
    "no-head": ("head",),
}
"""The settings that each control turns off. Life points are won and lost as ever."""


class Zoo(Task):
    """Stay alive among prey and predators, and learn within one life which is which."""

    player: ClassVar[str] = "life"

    width: int = Field(40, ge=3, le=MAX_SIDE, description="Cells from west to east, the walls included.")
    height: int = Field(22, ge=3, le=MAX_SIDE, description="Cells from north to south, the walls included.")
    prey: int = Field(35, ge=0, le=MAX_CELLS, description="Prey. One that is eaten reappears elsewhere.")
    predators: int = Field(35, ge=0, le=MAX_CELLS, description="Predators. They bite a robot that walks into them.")
    neutrals: int = Field(10, ge=0, le=MAX_CELLS, description="Animals that are seen and heard but do nothing.")
    wander: float = Field(0.0, ge=0, le=1, description="The chance that an animal tries a step in a move.")
    stumble: float = Field(0.05, ge=0, le=1, description="The chance of a random turn after an advance.")

    moves: int = Field(500, ge=1, le=100_000, description="The longest life.")
    start_points: int = Field(1000, ge=1, le=MAX_POINTS, description="Life points at birth. At 0 the robot dies.")
    move_cost: int = Field(5, ge=0, le=MAX_POINTS, description="Points lost in every move.")
    gum_points: int = Field(10, ge=0, le=MAX_POINTS, description="Points for a gum. Each cell starts with one.")
    prey_points: int = Field(200, ge=0, le=MAX_POINTS, description="Points for a prey.")
    predator_cost: int = Field(150, ge=0, le=MAX_POINTS, description="Points lost to a bite.")

    looks: Renewal = Field("fresh", description="Draw each species' look anew for each life, or keep it for all.")
    sounds: Renewal = Field("fresh", description="Draw each species' call anew for each life, or keep it for all.")
    look_pixels: list[Annotated[int, Field(ge=0, le=MAX_LOOK)]] = Field(
        [13, 13, 13, 13],
        min_length=4,
        max_length=4,
        description="The pixels in the look of a wall, a prey, a predator and a neutral animal.",
    )
    blur: float = Field(0.05, ge=0, le=1, description="The share of a look's pixels lost with each cell of distance.")
    sight_range: int = Field(4, ge=0, le=MAX_SIDE, description="Cells that the robot sees ahead.")
    hearing_range: int = Field(2, ge=0, le=16, description="Steps within which an ear hears the nearest animal.")
    calls: bool = Field(True, description="Whether the ears hear the animals.")
    hum: bool = Field(True, description="Whether the ears hear a constant hum, which gives a brain a cause to move.")
    reward: bool = Field(True, description="Whether the robot feels what it eats.")
    pain: bool = Field(True, description="Whether the robot feels walls and bites.")
    head: bool = Field(True, description="Whether the head, with its eyes and ears, can turn.")
    move_ms: int = Field(50, ge=CALL_MS, le=128, description="The brain's time for a move. Sight and calls start it.")
    feedback_ms: int = Field(12, ge=0, le=127, description="When in a move pain and reward arrive.")
    hum_ms: int = Field(25, ge=0, le=127, description="When in a move both ears hear the hum.")

    arena_trials: int = Field(10, ge=1, le=1000, description="Trials with each animal, before and after a life.")
    arena_moves: int = Field(20, ge=1, le=1000, description="Moves after which a trial has failed.")
    arena_start: Literal["facing", "aside", "random"] = Field(
        "facing", description="The animal is 3 cells ahead, or one column aside as well, or the heading is random."
    )
    arena_share: float = Field(
        1.0, ge=0, le=1, description="The share of training lives that take the arena test, which only feeds the log."
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        animals, cells = self.prey + self.predators + self.neutrals, (self.width - 2) * (self.height - 2)
        if animals >= cells:
            raise ValueError(
                f"{animals:,} animals (prey + predators + neutrals) and the robot do not fit in the {cells:,} cells "
                f"inside the walls; use fewer animals or a larger width and height"
            )
        if max(self.feedback_ms, self.hum_ms) >= self.move_ms:
            raise ValueError(f"feedback_ms and hum_ms should be less than move_ms, which is {self.move_ms}")
        return self

    def spaces(self) -> tuple[spaces.Dict, spaces.Dict]:
        senses = [(name, spaces.Box(SILENT, self.move_ms - 1, (size,), np.float32)) for name, size in SENSES.items()]
        return spaces.Dict(senses), spaces.Dict([(part, spaces.Discrete(4)) for part in ("body", "head")])

    def world(self, ablation: str | None = None) -> np.ndarray:
        """One WORLD record that holds these settings, ready for `start_life` or `start_trial`."""
        values: dict[str, Any] = self.model_dump() | {
            "look_pixels": [0, *self.look_pixels],
            "fresh_looks": self.looks == "fresh",
            "fresh_sounds": self.sounds == "fresh",
            "arena_start": ARENA_STARTS.index(self.arena_start),
            **dict.fromkeys(ABLATIONS[ablation] if ablation else (), False),
        }
        world = allocate(WORLD)
        for name in values.keys() & set(WORLD.names or ()):
            world[name] = values[name]
        return world
