"""The record that holds a zoo or an arena, and its random numbers and geometry."""

import numpy as np

from evosoma.simd import FLOAT, INT, Pointer, inline, record
from evosoma.simd.words import scramble

MAX_SIDE = 128  # cells
MAX_CELLS = MAX_SIDE**2

EMPTY, WALL, PREY, PREDATOR, NEUTRAL = range(5)
"""The roles of what a cell can hold. A *kind* is EMPTY, WALL, or FIRST_SPECIES plus the index of a species."""
FIRST_SPECIES, MAX_SPECIES = 2, 6
KINDS = FIRST_SPECIES + MAX_SPECIES
NORTH, EAST, SOUTH, WEST = range(4)  # y grows southwards
NEITHER, LEFT, RIGHT, BOTH = range(4)  # the body stays, turns or advances; the head holds, turns or centres
PLAYING, FAILED, PASSED = range(3)

COLUMNS, PIXELS, MAX_LOOK = 5, 100, 25
HUM_NEURONS, CALL_NEURONS = 25, 13  # each species has its own call neurons in an ear
FEELING = 50  # neurons for reward, and for pain
FIRST_EAR = COLUMNS * PIXELS
MAX_INPUTS = FIRST_EAR + 2 * (HUM_NEURONS + MAX_SPECIES * CALL_NEURONS) + 2 * FEELING
SILENT = -1.0

SETTINGS = {
    **dict.fromkeys(("width", "height", "moves", "sight_range", "hearing_range", "arena_moves"), INT),
    **dict.fromkeys(("start_points", "move_cost", "gum_points", "feedback_ms", "hum_ms"), INT),
    **dict.fromkeys(("head", "reward", "pain", "calls", "hum", "own_hum", "wide_ears"), INT),
    **dict.fromkeys(("wander", "stumble", "blur"), FLOAT),
}
"""Those of the task's settings that a world holds as they are."""

KIND = record(role=INT, count=INT, points=INT, pixels=INT, partner=INT)
"""`partner` is the kind whose look and call it has after a reversal."""

WORLD = record(
    **SETTINGS,
    kinds=(KIND, KINDS),
    species=INT,
    population=INT,
    meal_points=INT,  # those that fire all the reward neurons
    reverse_at=INT,
    reversed_share=FLOAT,  # of the lives, those that have a reversal
    fresh_looks=INT,
    fresh_sounds=INT,
    arena_start=INT,
    ear_size=INT,
    inputs=INT,
    # The looks and calls of this life: each kind has a stretch of the pixels, and each species of the voices.
    pixels=(np.uint8, PIXELS),
    voices=(np.uint8, MAX_SPECIES * CALL_NEURONS),
    # The episode
    key=INT,
    draws=INT,
    subject=INT,  # the kind of an arena trial's animal, or EMPTY in a life
    reversal=INT,  # the move from which looks and calls are swapped
    columns=INT,
    rows=INT,
    things=(np.uint8, MAX_CELLS),
    gums=(np.uint8, MAX_CELLS),
    animals=(np.int32, MAX_CELLS),  # their cells, by species
    x=INT,
    y=INT,
    heading=INT,
    neck=INT,  # quarter turns of the head to the right: -1, 0 or 1
    points=INT,
    age=INT,
    verdict=INT,
    hurt=INT,  # by the last move
    gained=INT,  # points, by the last move
    eating=INT,  # the kind of the prey that the last move caught, or EMPTY
    advances=INT,
    meals=INT,
    bites=INT,
    depths=(INT, COLUMNS),  # how far each column of sight reaches
    latencies=(FLOAT, MAX_INPUTS),
)


@inline
def below(world: Pointer, count: int) -> int:
    """The next random whole number from 0 to count − 1."""
    world.draws += 1
    return (scramble(world.key, world.draws) >> 31) * count >> 32


@inline
def chance(world: Pointer, probability: float) -> bool:
    return below(world, 2**24) < probability * 2**24


@inline
def offset(x: int, y: int, direction: int, ahead: int, right: int) -> tuple[int, int]:
    """The cell so far ahead and to the right of one who faces `direction`."""
    dx, dy = int(direction == EAST) - int(direction == WEST), int(direction == SOUTH) - int(direction == NORTH)
    return x + ahead * dx - right * dy, y + ahead * dy + right * dx


@inline
def inside(world: Pointer, x: int, y: int) -> bool:
    return 0 <= x < world.columns and 0 <= y < world.rows


@inline
def thing_at(world: Pointer, x: int, y: int) -> int:
    return np.int64(world.things[y * world.columns + x]) if inside(world, x, y) else EMPTY  # type: ignore[return-value]
