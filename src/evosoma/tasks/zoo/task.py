"""The zoo as a task: its settings, controls and tests."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from gymnasium import spaces
from pydantic import Field, model_validator

from evosoma.common.arrays import Arrays
from evosoma.common.settings import MAX_SEED, Settings
from evosoma.tasks.task import CompiledTask, Kernels, Tests
from evosoma.tasks.zoo import findings
from evosoma.tasks.zoo.kernels import KERNELS, METRICS, START, TESTS
from evosoma.tasks.zoo.senses import CALL_MS, look_room
from evosoma.tasks.zoo.state import (
    CALL_NEURONS,
    EMPTY,
    FEELING,
    FIRST_SPECIES,
    HUM_NEURONS,
    MAX_CELLS,
    MAX_LOOK,
    MAX_SIDE,
    MAX_SPECIES,
    NEUTRAL,
    PIXELS,
    PREDATOR,
    PREY,
    SETTINGS,
    SILENT,
    WALL,
)
from evosoma.tasks.zoo.world import ARENA_STARTS, NO_REVERSAL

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


_SIGHT = ("sight_far_left", "sight_left", "sight_centre", "sight_right", "sight_far_right")
_THREE_SPECIES = ("prey", "predators", "neutrals", "prey_points", "predator_cost")


class Species(Settings):
    name: str = Field("", description="For your own notes.")
    count: int = Field(ge=0, le=MAX_CELLS, description="Animals.")
    points: int = Field(ge=-MAX_POINTS, le=MAX_POINTS, description="Above 0 a prey's worth, below 0 a predator's bite.")
    pixels: int = Field(13, ge=0, le=MAX_LOOK, description="The size of its look.")


class Zoo(CompiledTask):
    """Stay alive among prey and predators, and learn within one life which is which."""

    preset: ClassVar[str] = "zoo"
    metrics: ClassVar[tuple[str, ...]] = METRICS
    controls: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        name: dict.fromkeys(keys, False) for name, keys in ABLATIONS.items()
    }
    film: ClassVar[str] = "evosoma.views.zoo.film:film"
    scene: ClassVar[str] = "evosoma.views.zoo.film:Map"
    charts: ClassVar[str | None] = "evosoma.views.zoo.charts:charts"

    width: int = Field(40, ge=3, le=MAX_SIDE, description="Cells from west to east, the walls included.")
    height: int = Field(22, ge=3, le=MAX_SIDE, description="Cells from north to south, the walls included.")
    prey: int = Field(35, ge=0, le=MAX_CELLS, description="Prey. One that is eaten reappears elsewhere.")
    predators: int = Field(35, ge=0, le=MAX_CELLS, description="Predators. They bite a robot that walks into them.")
    neutrals: int = Field(10, ge=0, le=MAX_CELLS, description="Animals that are seen and heard but do nothing.")
    species: list[Species] | None = Field(
        None,
        max_length=MAX_SPECIES,
        description="Tables of `name`, `count`, `points` and `pixels`, in place of those three.",
    )
    reverse_at: int | None = Field(
        None, ge=1, le=MAX_SEED, description="The move at which prey and predators swap looks and calls."
    )
    training_reverse_at: int | None = Field(
        None, ge=1, le=MAX_SEED, description="The same in half of the training lives."
    )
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
    hearing_range: int = Field(3, ge=0, le=16, description="Steps within which an ear hears the nearest animal.")
    wide_ears: bool = Field(True, description="Whether both ears hear the whole front quarter.")
    own_hum: bool = Field(True, description="Whether the hum is a sense of its own, and not part of each ear.")
    calls: bool = Field(True, description="Whether the ears hear the animals.")
    hum: bool = Field(True, description="Whether the robot hears a constant hum, which gives a brain a cause to move.")
    reward: bool = Field(True, description="Whether the robot feels what it eats.")
    pain: bool = Field(True, description="Whether the robot feels walls and bites.")
    head: bool = Field(True, description="Whether the head, with its eyes and ears, can turn.")
    move_ms: int = Field(50, ge=CALL_MS, le=128, description="The brain's time for a move. Sight and calls start it.")
    feedback_ms: int = Field(12, ge=0, le=127, description="When in a move pain and reward arrive.")
    hum_ms: int = Field(25, ge=0, le=127, description="When in a move the hum is heard.")

    arena_trials: int = Field(10, ge=1, le=1000, description="Trials of each test, before and after a life.")
    arena_moves: int = Field(20, ge=1, le=1000, description="Moves after which a trial has failed.")
    arena_start: Literal["facing", "aside", "random"] = Field(
        "facing", description="The animal is 3 cells ahead, or one column aside as well, or the heading is random."
    )
    arena_share: float = Field(
        1.0, ge=0, le=1, description="The share of training lives that take the arena test, which only feeds the log."
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.species is not None:
            self._check_species(self.species)
        animals, cells = sum(kind[1] for kind in self._kinds()), (self.width - 2) * (self.height - 2)
        if animals >= cells:
            raise ValueError(
                f"{animals:,} animals (prey + predators + neutrals) and the robot do not fit in the {cells:,} cells "
                f"inside the walls; use fewer animals or a larger width and height"
            )
        if max(self.feedback_ms, self.hum_ms) >= self.move_ms:
            raise ValueError(f"feedback_ms and hum_ms should be less than move_ms, which is {self.move_ms}")
        return self

    def _check_species(self, species: list[Species]) -> None:
        if given := [key for key in _THREE_SPECIES if getattr(self, key) != type(self).model_fields[key].default]:
            raise ValueError(f"species replaces {given[0]}; remove one of them")
        if not (any(each.points > 0 for each in species) and any(each.points < 0 for each in species)):
            raise ValueError(
                "the arena needs a species with points above 0 and one with points below; a count may be 0"
            )
        if max(self.look_pixels[0], *(each.pixels for each in species)) > (room := look_room(len(species))):
            raise ValueError(f"with {len(species)} species a look has at most {room} pixels")

    def _kinds(self) -> list[tuple[int, int, int, int]]:
        """The role, count, points and pixels of each kind."""
        wall, *pixels = self.look_pixels
        species = list(
            zip(
                (PREY, PREDATOR, NEUTRAL),
                (self.prey, self.predators, self.neutrals),
                (self.prey_points, -self.predator_cost, 0),
                pixels,
            )
        )
        if self.species is not None:
            species = [
                ((NEUTRAL, PREY, PREDATOR)[np.sign(s.points)], s.count, s.points, s.pixels) for s in self.species
            ]
        return [(EMPTY, 0, 0, 0), (WALL, 0, 0, wall), *species]

    def _senses(self) -> dict[str, int]:
        ear = CALL_NEURONS * (len(self._kinds()) - FIRST_SPECIES) + (0 if self.own_hum else HUM_NEURONS)
        sizes = dict.fromkeys(_SIGHT, PIXELS) | {"ear_left": ear, "ear_right": ear, "reward": FEELING, "pain": FEELING}
        return sizes | ({"hum": HUM_NEURONS} if self.own_hum else {})

    def spaces(self) -> tuple[spaces.Dict, spaces.Dict]:
        senses = [
            (name, spaces.Box(SILENT, self.move_ms - 1, (size,), np.float32)) for name, size in self._senses().items()
        ]
        return spaces.Dict(senses), spaces.Dict([(part, spaces.Discrete(4)) for part in ("body", "head")])

    def kernels(self) -> Kernels:
        return KERNELS

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        start["seed"] = rng.integers(MAX_SEED)

    def draw_starts(self, seeds: np.ndarray) -> np.ndarray:
        """A world draws its own random numbers from the episode's seed."""
        return seeds.view(START)

    def prepare(self, state: np.ndarray, training: bool) -> None:
        worlds = state["worlds"]
        for name in SETTINGS:
            worlds[name] = getattr(self, name)
        kinds, senses = self._kinds(), self._senses()
        prey, predators = ([i for i, kind in enumerate(kinds) if kind[0] == role] for role in (PREY, PREDATOR))
        partners = dict(zip(prey, predators)) | dict(zip(predators, prey))
        for index, kind in enumerate(kinds):
            worlds["kinds"][..., index] = *kind, partners.get(index, index)
        worlds["species"], worlds["population"] = len(kinds) - FIRST_SPECIES, sum(kind[1] for kind in kinds)
        worlds["meal_points"] = min(kinds[index][2] for index in prey)
        sometimes = training and self.training_reverse_at and not self.reverse_at
        worlds["reverse_at"] = self.training_reverse_at if sometimes else self.reverse_at or NO_REVERSAL
        worlds["reversed_share"] = 0.5 if sometimes else 1.0
        worlds["ear_size"], worlds["inputs"] = senses["ear_left"], sum(senses.values())
        worlds["arena_start"] = ARENA_STARTS.index(self.arena_start)
        worlds["fresh_looks"], worlds["fresh_sounds"] = self.looks == "fresh", self.sounds == "fresh"

    def longest(self) -> int:
        return self.moves

    def reward_unit(self) -> float:
        """A life's return is its life points summed over its moves, over the most moves allowed."""
        return self.moves

    def tests(self) -> Tests:
        return Tests(TESTS, self.arena_trials, self.arena_share)

    def log_columns(self, outcome: Arrays) -> dict[str, float]:
        return findings.log_columns(outcome)

    def findings(self, outcome: Arrays, brain_means: dict[str, float]) -> dict[str, Any]:
        return findings.findings(outcome, brain_means)
