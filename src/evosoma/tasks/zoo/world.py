"""The rules of a life and of an arena trial."""

from evosoma.simd import Pointer, inline, routine
from evosoma.simd.words import scramble
from evosoma.tasks.zoo.senses import sense
from evosoma.tasks.zoo.state import (
    BOTH,
    CALL_NEURONS,
    EAST,
    EMPTY,
    FAILED,
    LEFT,
    PASSED,
    PIXELS,
    PLAYING,
    PREDATOR,
    PREY,
    RIGHT,
    WALL,
    below,
    chance,
    inside,
    offset,
    thing_at,
)

ARENA_COLUMNS, ARENA_ROWS, ARENA_DISTANCE = 9, 7, 3  # cells
ARENA_STARTS = ("facing", "aside", "random")
_ASIDE, _RANDOM = ARENA_STARTS.index("aside"), ARENA_STARTS.index("random")
_LOOKS, _SOUNDS, _LIFE, _ARENA = range(4)  # random streams of a life's seed
_FIXED_SEED = 0  # draws the looks and sounds that every life shares


@inline
def _shuffle(world: Pointer, order: Pointer, count: int, key: int) -> None:
    world.key, world.draws = key, 0
    for i in range(count):
        j = below(world, i + 1)
        order[i] = order[j]
        order[j] = i


@routine
def _clear(world: Pointer, seed: int, key: int, columns: int, rows: int, subject: int) -> None:
    """An empty field, with the looks and sounds of the life of this seed."""
    _shuffle(world, world.pixels, PIXELS, scramble(seed if world.fresh_looks else _FIXED_SEED, _LOOKS))
    _shuffle(world, world.voices, 3 * CALL_NEURONS, scramble(seed if world.fresh_sounds else _FIXED_SEED, _SOUNDS))
    world.key, world.draws, world.columns, world.rows, world.subject = key, 0, columns, rows, subject
    for cell in range(columns * rows):
        world.things[cell] = world.gums[cell] = 0
    world.points, world.verdict = world.start_points, PLAYING
    world.neck = world.age = world.hurt = world.gained = world.eating = world.advances = world.meals = world.bites = 0


@inline
def _is_free(world: Pointer, cell: int) -> bool:
    return world.things[cell] == EMPTY and cell != world.y * world.columns + world.x


@routine
def _release(world: Pointer, animal: int, kind: int) -> None:
    """Put an animal on a random free cell. The settings make sure that there is one."""
    cell = 0
    while not _is_free(world, cell):
        cell = below(world, world.columns * world.rows)
    world.things[cell], world.animals[animal] = kind, cell


@routine
def start_life(world: Pointer, seed: int) -> None:
    _clear(world, seed, scramble(seed, _LIFE), world.width, world.height, EMPTY)
    for y in range(world.rows):
        for x in range(world.columns):
            within = 0 < x < world.columns - 1 and 0 < y < world.rows - 1
            world.things[y * world.columns + x], world.gums[y * world.columns + x] = EMPTY if within else WALL, within
    world.x, world.y = 1 + below(world, world.columns - 2), 1 + below(world, world.rows - 2)
    world.heading, world.gums[world.y * world.columns + world.x] = below(world, 4), 0
    for animal in range(world.prey + world.predators + world.neutrals):
        _release(world, animal, PREY + int(animal >= world.prey) + int(animal >= world.prey + world.predators))
    sense(world)


@routine
def start_trial(world: Pointer, seed: int, subject: int, trial: int) -> None:
    """An open field with one animal. A trial starts alike for either animal, before and after the life of `seed`."""
    _clear(world, seed, scramble(scramble(seed, _ARENA), trial), ARENA_COLUMNS, ARENA_ROWS, subject)
    world.x, world.y = ARENA_COLUMNS // 2, ARENA_ROWS // 2
    world.heading = below(world, 4) if world.arena_start == _RANDOM else EAST
    right = 2 * (trial % 2) - 1 if world.arena_start == _ASIDE else 0
    x, y = offset(world.x, world.y, EAST, ARENA_DISTANCE, right)
    world.things[y * ARENA_COLUMNS + x] = subject
    sense(world)


@inline
def _advance_in_arena(world: Pointer, x: int, y: int) -> None:
    met = thing_at(world, x, y) != EMPTY
    if met or not inside(world, x, y):
        world.verdict = PASSED if met == (world.subject == PREY) else FAILED
    world.x, world.y = x, y


@inline
def _advance_in_zoo(world: Pointer, x: int, y: int) -> None:
    """Walls and predators stop the robot and hurt. It walks past neutral animals."""
    cell, thing = y * world.columns + x, thing_at(world, x, y)
    if thing == PREDATOR:
        world.points -= world.predator_cost
        world.bites += 1
    if thing in (WALL, PREDATOR):
        world.hurt = 1
        return
    world.x, world.y = x, y
    world.advances += 1
    world.gained, world.gums[cell] = world.gum_points * world.gums[cell], 0
    if thing == PREY:
        world.gained += world.prey_points
        world.meals += 1
        world.things[cell], world.eating, animal = EMPTY, 1, 0
        while world.animals[animal] != cell:
            animal += 1
        _release(world, animal, PREY)
    if chance(world, world.stumble):
        world.heading = (world.heading + 2 * below(world, 2) - 1) % 4


@inline
def _wander(world: Pointer) -> None:
    for animal in range(world.prey + world.predators + world.neutrals):
        if chance(world, world.wander):
            dx, dy = offset(0, 0, below(world, 4), 1, 0)
            old = world.animals[animal]
            new = old + dy * world.columns + dx
            if _is_free(world, new):
                world.things[new], world.things[old], world.animals[animal] = world.things[old], EMPTY, new


@routine
def step(world: Pointer, body: int, head: int) -> None:
    """One move of an episode whose verdict is still PLAYING. A life that reaches its last move has PASSED."""
    world.hurt = world.gained = world.eating = 0
    world.age += 1
    if world.head:
        world.neck = 0 if head == BOTH else min(max(world.neck + int(head == RIGHT) - int(head == LEFT), -1), 1)
    world.heading = (world.heading + int(body == RIGHT) - int(body == LEFT)) % 4
    x, y = offset(world.x, world.y, world.heading, 1, 0)
    if world.subject != EMPTY:
        if body == BOTH:
            _advance_in_arena(world, x, y)
        if world.verdict == PLAYING and world.age >= world.arena_moves:
            world.verdict = FAILED
    else:
        if body == BOTH:
            _advance_in_zoo(world, x, y)
        if world.wander > 0:
            _wander(world)
        world.points = max(world.points + world.gained - world.move_cost, 0)
        world.verdict = FAILED if world.points == 0 else PASSED if world.age >= world.moves else PLAYING
    sense(world)
