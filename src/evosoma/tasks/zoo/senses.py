"""What the robot sees, hears and feels: for each input neuron, the ms of the move at which it fires."""

from evosoma.simd import Pointer, inline, routine
from evosoma.tasks.zoo.state import (
    CALL_NEURONS,
    COLUMNS,
    EMPTY,
    FEELING,
    FIRST_EAR,
    FIRST_SPECIES,
    HUM_NEURONS,
    MAX_LOOK,
    PIXELS,
    SILENT,
    WALL,
    chance,
    offset,
    thing_at,
)

CALL_MS = 8  # a call's latencies spread over this


@inline
def look_room(species: int) -> int:
    """The pixels that are set aside for the look of the walls and of each species."""
    return min(MAX_LOOK, PIXELS // (1 + species))


@inline
def _appearance(world: Pointer, kind: int) -> int:
    return world.kinds[kind].partner if world.age >= world.reversal else kind


@inline
def _see(world: Pointer, gaze: int, column: int) -> None:
    """The nearest thing in a column. A prey stays in view while it is eaten, as a predator does while it bites."""
    right, distance = column - COLUMNS // 2, 0
    thing = world.eating if right == 0 else EMPTY
    while thing == EMPTY and distance < world.sight_range:
        distance += 1
        x, y = offset(world.x, world.y, gaze, distance, right)
        thing = thing_at(world, x, y)
    world.depths[column], look = distance, _appearance(world, thing)
    for i in range(world.kinds[look].pixels):
        pixel = column * PIXELS + world.pixels[look_room(world.species) * (look - WALL) + i]
        world.latencies[pixel] = SILENT if chance(world, world.blur * distance) else 0.0


@inline
def _nearest_animal(world: Pointer, gaze: int, side: int) -> int:
    """Counted in steps, on one side of the head or straight ahead or behind; of two as near, the one further ahead.

    Wide ears both hear the whole front quarter, and only the left one hears straight behind.
    """
    for distance in range(1, world.hearing_range + 1):
        for ahead in range(distance, -distance - 1 + int(world.wide_ears != 0 and side > 0), -1):
            aside = distance - abs(ahead)
            for other in range(1 + int(world.wide_ears != 0 and aside <= ahead)):
                x, y = offset(world.x, world.y, gaze, ahead, side * aside * (1 - 2 * other))
                thing = thing_at(world, x, y)
                if thing >= FIRST_SPECIES:
                    return thing
    return EMPTY


@inline
def _volley(world: Pointer, first: int, count: int, ms: int) -> None:
    for neuron in range(first, first + count):
        world.latencies[neuron] = ms


@routine
def sense(world: Pointer) -> None:
    _volley(world, 0, world.inputs, int(SILENT))
    gaze, first_reward = (world.heading + world.neck) % 4, FIRST_EAR + 2 * world.ear_size
    for column in range(COLUMNS):
        _see(world, gaze, column)
    for ear in range(2):
        first = FIRST_EAR + ear * world.ear_size
        if world.hum:
            _volley(world, first_reward + 2 * FEELING if world.own_hum else first, HUM_NEURONS, world.hum_ms)
        # A prey is heard while it is eaten, or no reward would ever meet its call.
        animal = world.eating if world.eating else _nearest_animal(world, gaze, 2 * ear - 1)
        if animal != EMPTY and world.calls:
            voice = world.voices + CALL_NEURONS * (_appearance(world, animal) - FIRST_SPECIES)
            for i in range(CALL_NEURONS):
                world.latencies[first + (0 if world.own_hum else HUM_NEURONS) + voice[i]] = i * CALL_MS // CALL_NEURONS
    if world.gained and world.reward:  # A prey fires all the neurons, and a gum its share, rounded up.
        _volley(
            world, first_reward, -(-FEELING * world.gained // max(world.meal_points, world.gained)), world.feedback_ms
        )
    if world.hurt and world.pain:
        _volley(world, first_reward + FEELING, FEELING, world.feedback_ms)
