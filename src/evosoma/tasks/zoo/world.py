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
    FIRST_SPECIES,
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
NEAREST = 2  # steps to an animal that is placed anywhere
ARENA_STARTS = ("facing", "aside", "random")
_ASIDE, _RANDOM = ARENA_STARTS.index("aside"), ARENA_STARTS.index("random")
NO_REVERSAL = 2**62  # moves
_LOOKS, _SOUNDS, _LIFE, _ARENA, _ANYWHERE, _REVERSAL = range(6)  # random streams of a life's seed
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
    _shuffle(
        world,
        world.voices,
        world.species * CALL_NEURONS,
        scramble(seed if world.fresh_sounds else _FIXED_SEED, _SOUNDS),
    )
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
    animal = 0
    for kind in range(FIRST_SPECIES, FIRST_SPECIES + world.species):
        for _ in range(world.kinds[kind].count):
            _release(world, animal, kind)
            animal += 1
    world.reversal = world.reverse_at if scramble(seed, _REVERSAL) * 2.0**-63 <= world.reversed_share else NO_REVERSAL
    sense(world)


@inline
def _subject(world: Pointer, role: int, trial: int) -> int:
    """The species of a role take turns."""
    count = 0
    for kind in range(FIRST_SPECIES, FIRST_SPECIES + world.species):
        count += world.kinds[kind].role == role
    kind, turn = FIRST_SPECIES - 1, trial % count
    while turn >= 0:
        kind += 1
        turn -= world.kinds[kind].role == role
    return kind


@routine
def start_trial(world: Pointer, seed: int, role: int, anywhere: bool, trial: int, after: bool) -> None:
    """An open field with one animal. A trial starts alike for either role, before and after the life of `seed`."""
    key, subject = scramble(scramble(seed, _ANYWHERE if anywhere else _ARENA), trial), _subject(world, role, trial)
    _clear(world, seed, key, ARENA_COLUMNS, ARENA_ROWS, subject)
    world.x, world.y = ARENA_COLUMNS // 2, ARENA_ROWS // 2
    world.heading = below(world, 4) if anywhere or world.arena_start == _RANDOM else EAST
    ahead, right = ARENA_DISTANCE, 2 * (trial % 2) - 1 if world.arena_start == _ASIDE else 0
    while anywhere:
        ahead = below(world, 2 * ARENA_DISTANCE + 1) - ARENA_DISTANCE
        right = below(world, 2 * ARENA_DISTANCE + 1) - ARENA_DISTANCE
        anywhere = not NEAREST <= abs(ahead) + abs(right) <= ARENA_DISTANCE
    x, y = offset(world.x, world.y, EAST, ahead, right)
    world.things[y * ARENA_COLUMNS + x] = subject
    world.reversal = 0 if after and world.reverse_at <= world.moves and world.reversed_share >= 1 else NO_REVERSAL
    sense(world)


@inline
def _advance_in_arena(world: Pointer, x: int, y: int) -> None:
    met = thing_at(world, x, y) != EMPTY
    if met or not inside(world, x, y):
        world.verdict = PASSED if met == (world.kinds[world.subject].role == PREY) else FAILED
    world.x, world.y = x, y


@inline
def _advance_in_zoo(world: Pointer, x: int, y: int) -> None:
    """Walls and predators stop the robot and hurt. It walks past neutral animals."""
    cell, thing = y * world.columns + x, thing_at(world, x, y)
    kind = world.kinds[thing]
    if kind.role == PREDATOR:
        world.points += kind.points
        world.bites += 1
    if kind.role == WALL or kind.role == PREDATOR:
        world.hurt = 1
        return
    world.x, world.y = x, y
    world.advances += 1
    world.gained, world.gums[cell] = world.gum_points * world.gums[cell], 0
    if kind.role == PREY:
        world.gained += kind.points
        world.meals += 1
        world.things[cell], world.eating, animal = EMPTY, thing, 0
        while world.animals[animal] != cell:
            animal += 1
        _release(world, animal, thing)
    if chance(world, world.stumble):
        world.heading = (world.heading + 2 * below(world, 2) - 1) % 4


@inline
def _wander(world: Pointer) -> None:
    for animal in range(world.population):
        if chance(world, world.wander):
            dx, dy = offset(0, 0, below(world, 4), 1, 0)
            old = world.animals[animal]
            new = old + dy * world.columns + dx
            if _is_free(world, new):
                world.things[new], world.things[old], world.animals[animal] = world.things[old], EMPTY, new


@routine
def move(world: Pointer, body: int, head: int) -> None:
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
