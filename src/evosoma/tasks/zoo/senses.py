"""What the robot sees, hears and feels: for each input neuron, the ms of the move at which it fires."""

from evosoma.simd import Pointer, inline, routine
from evosoma.tasks.zoo.state import (
    CALL_NEURONS,
    COLUMNS,
    EAR,
    EMPTY,
    FEELING,
    FIRST_EAR,
    FIRST_PAIN,
    FIRST_REWARD,
    HUM_NEURONS,
    INPUTS,
    MAX_LOOK,
    PIXELS,
    PREY,
    SILENT,
    WALL,
    chance,
    offset,
    thing_at,
)

CALL_MS = 8  # a call's latencies spread over this


@inline
def _see(world: Pointer, gaze: int, column: int) -> None:
    """The nearest thing in a column. A prey stays in view while it is eaten, as a predator does while it bites."""
    right, distance = column - COLUMNS // 2, 0
    thing = PREY if world.eating and right == 0 else EMPTY
    while thing == EMPTY and distance < world.sight_range:
        distance += 1
        x, y = offset(world.x, world.y, gaze, distance, right)
        thing = thing_at(world, x, y)
    world.depths[column] = distance
    for i in range(world.look_pixels[thing]):
        pixel = column * PIXELS + world.pixels[MAX_LOOK * (thing - WALL) + i]
        world.latencies[pixel] = SILENT if chance(world, world.blur * distance) else 0.0


@inline
def _nearest_animal(world: Pointer, gaze: int, side: int) -> int:
    """Counted in steps, on one side of the head or straight ahead or behind; of two as near, the one further ahead."""
    for distance in range(1, world.hearing_range + 1):
        for ahead in range(distance, -distance - 1, -1):
            x, y = offset(world.x, world.y, gaze, ahead, side * (distance - abs(ahead)))
            thing = thing_at(world, x, y)
            if thing >= PREY:
                return thing
    return EMPTY


@inline
def _volley(world: Pointer, first: int, count: int, ms: int) -> None:
    for neuron in range(first, first + count):
        world.latencies[neuron] = ms


@routine
def sense(world: Pointer) -> None:
    _volley(world, 0, INPUTS, int(SILENT))
    gaze = (world.heading + world.neck) % 4
    for column in range(COLUMNS):
        _see(world, gaze, column)
    for ear in range(2):
        first = FIRST_EAR + ear * EAR
        if world.hum:
            _volley(world, first, HUM_NEURONS, world.hum_ms)
        # A prey is heard while it is eaten, or no reward would ever meet its call.
        animal = PREY if world.eating else _nearest_animal(world, gaze, 2 * ear - 1)
        if animal != EMPTY and world.calls:
            for i in range(CALL_NEURONS):
                neuron = first + HUM_NEURONS + world.voices[CALL_NEURONS * (animal - PREY) + i]
                world.latencies[neuron] = i * CALL_MS // CALL_NEURONS
    if world.gained and world.reward:  # A prey fires all the neurons, and a gum its share, rounded up.
        share = -(-FEELING * world.gained // max(world.prey_points, world.gained))
        _volley(world, FIRST_REWARD, share, world.feedback_ms)
    if world.hurt and world.pain:
        _volley(world, FIRST_PAIN, FEELING, world.feedback_ms)
