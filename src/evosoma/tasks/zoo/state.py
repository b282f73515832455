"""The record that holds a zoo or an arena, and the small questions that can be asked of it."""

import numpy as np

from evosoma.simd import FLOAT, INT, Pointer, inline, record
from evosoma.simd.words import scramble

MAX_SIDE = 128  # cells
MAX_CELLS = MAX_SIDE**2

EMPTY, WALL, PREY, PREDATOR, NEUTRAL = range(5)
KINDS = 5
NORTH, EAST, SOUTH, WEST = range(4)  # y grows southwards
NEITHER, LEFT, RIGHT, BOTH = range(4)  # the body stays, turns or advances; the head holds, turns or centres
PLAYING, FAILED, PASSED = range(3)

COLUMNS, PIXELS, MAX_LOOK = 5, 100, 25
HUM_NEURONS, CALL_NEURONS = 25, 13
EAR = HUM_NEURONS + 3 * CALL_NEURONS  # each species has its own neurons
FEELING = 50
SENSES = {
    **dict.fromkeys(("sight_far_left", "sight_left", "sight_centre", "sight_right", "sight_far_right"), PIXELS),
    **dict.fromkeys(("ear_left", "ear_right"), EAR),
    **dict.fromkeys(("reward", "pain"), FEELING),
}
FIRST_EAR = COLUMNS * PIXELS
FIRST_REWARD = FIRST_EAR + 2 * EAR
FIRST_PAIN = FIRST_REWARD + FEELING
INPUTS = FIRST_PAIN + FEELING
SILENT = -1.0
_MARGIN = 64  # floats that a vector load may read beyond the inputs

_COPIED = (
    *("width", "height", "prey", "predators", "neutrals", "moves", "head", "sight_range", "hearing_range"),
    *("start_points", "move_cost", "gum_points", "prey_points", "predator_cost", "feedback_ms", "hum_ms"),
    *("reward", "pain", "calls", "hum", "arena_trials", "arena_moves"),
)

WORLD = record(
    # Settings, under their own names
    **dict.fromkeys(_COPIED, INT),
    wander=FLOAT,
    stumble=FLOAT,
    blur=FLOAT,
    look_pixels=(INT, KINDS),
    fresh_looks=INT,
    fresh_sounds=INT,
    arena_start=INT,
    # The species of this life: look k is pixels[MAX_LOOK·(k − WALL):], and a voice is its neurons by latency.
    pixels=(np.uint8, PIXELS),
    voices=(np.uint8, 3 * CALL_NEURONS),
    # The episode
    key=INT,
    draws=INT,
    subject=INT,  # the animal of an arena trial, or EMPTY in a life
    columns=INT,
    rows=INT,
    things=(np.uint8, MAX_CELLS),
    gums=(np.uint8, MAX_CELLS),
    animals=(np.int32, MAX_CELLS),  # their cells, the prey first
    x=INT,
    y=INT,
    heading=INT,
    neck=INT,  # quarter turns of the head to the right: -1, 0 or 1
    points=INT,
    age=INT,
    verdict=INT,
    hurt=INT,  # by the last move
    gained=INT,  # points, by the last move
    eating=INT,
    advances=INT,
    meals=INT,
    bites=INT,
    depths=(INT, COLUMNS),  # how far each column of sight reaches
    latencies=(FLOAT, INPUTS + _MARGIN),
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
