"""One step of a world. Neither solver always converges, so Box2D's order and iterations are part of a task."""

from collections.abc import Callable

import numpy as np

from evosoma.math import where
from evosoma.simd import FLOAT, Mask, Pointer, any_lane, bits, from_bits, inline, routine, view
from evosoma.simd.narrow import narrow
from evosoma.tasks.physics.bodies import LINEAR_SLOP, POSITION_ITERATIONS, TICK, integrate_position, velocity
from evosoma.tasks.physics.broad_phase import update_bounds, update_pairs
from evosoma.tasks.physics.compaction import WORK_GROUPS, enqueue, gather, scatter, work_group
from evosoma.tasks.physics.contacts import solve_contact_position
from evosoma.tasks.physics.continuous import begin_sweep, solve_time_of_impact
from evosoma.tasks.physics.ground import GROUND
from evosoma.tasks.physics.joints import prepare_joint, reset_joint, solve_joint_position
from evosoma.tasks.physics.manifolds import collide
from evosoma.tasks.physics.model import PACKS, WIDTH
from evosoma.tasks.physics.plane import rotation
from evosoma.tasks.physics.warm_start import store_impulses

ITERATIONS_IN_PLACE = 3  # of positions: enough for four walkers in five, while the fifth mostly needs all
CORRECTION_RATE = 0.2
ALLOWED_DEPTH = 3 * LINEAR_SLOP  # m
SLEEP_SPEED, SLEEP_SPIN, TIME_TO_SLEEP = 0.01, np.radians(2.0), 0.5  # m/s, rad/s, s
_GROUND_WORDS = GROUND.itemsize // FLOAT.itemsize


@inline
def reset_world(world: Pointer, slot: int, ground: Pointer, poses: tuple) -> None:
    """Give a slot its ground, and put its links at rest. A pose is the centre of mass's x and y, and the angle."""
    pack, lane = world.pack[slot // WIDTH], slot % WIDTH
    own, words = narrow(pack, lane), view(pack.ground[lane], FLOAT)
    for i in range(_GROUND_WORDS):
        words[i] = view(ground, FLOAT)[i]
    own.rest_time = 0.0
    for j in range(pack.links - 1):
        reset_joint(own.joint[j])
    for i in range(pack.links):
        link, body = own.link[i], own.link[i].body
        body.x, body.y, body.angle = poses[i]
        body.vx = body.vy = body.spin = link.grounded = link.has_touched = link.pairs = link.stored_points = 0.0
        link.left = np.inf  # so that any pose is out of bounds
        begin_sweep(link)
        update_bounds(link, pack.shape[i])
        update_pairs(link, pack.ground[lane])


@inline
def _collide(pack: Pointer, live: Mask, gravity: float) -> None:
    for i in range(pack.links):
        link, k = pack.link[i], 0
        link.pairs, link.contacts = where(live, link.pairs, 0.0), 0.0
        turn = rotation(link.body.angle)
        while any_lane(link.pairs > k):
            collide(link, link.pair[k], pack.shape[i], turn, link.pairs > k)
            k += 1
        link.body.vy -= TICK * gravity
        begin_sweep(link)


@inline
def prepare_joints(pack: Pointer) -> None:
    for j in range(pack.links - 1):
        a, b = pack.link[pack.parent[j]].body, pack.link[j + 1].body
        (a.vx, a.vy, a.spin), (b.vx, b.vy, b.spin) = prepare_joint(pack.joint[j], a, b, velocity(a), velocity(b))


@routine
def _solve_position(pack: Pointer, active: Mask, iterations: int) -> None:
    for _ in range(iterations):
        wrong = active & False
        for i in range(pack.links):
            wrong |= solve_contact_position(pack.link[i], active, CORRECTION_RATE, ALLOWED_DEPTH)
        for n in range(pack.links - 1):
            j = pack.joint_order[n]
            wrong |= solve_joint_position(pack.joint[j], pack.link[pack.parent[j]].body, pack.link[j + 1].body, active)
        active &= wrong
        if not any_lane(active):
            break
    pack.solved = where(active, 0.0, 1.0)


@inline
def _fall_asleep(pack: Pointer, live: Mask) -> Mask:
    """Stop the lanes whose links have all been slow for long enough, and give those lanes."""
    slow = live
    for i in range(pack.links):
        x, y, spin = velocity(pack.link[i].body)
        slow &= (x * x + y * y <= SLEEP_SPEED**2) & (abs(spin) <= SLEEP_SPIN)
    pack.rest_time = where(slow, pack.rest_time + TICK, 0.0)
    asleep = (pack.rest_time >= TIME_TO_SLEEP) & (pack.solved > 0.0)
    for i in range(pack.links):
        body, kept = pack.link[i].body, where(asleep, 0.0, 1.0)
        body.vx, body.vy, body.spin = kept * body.vx, kept * body.vy, kept * body.spin
    return asleep


@inline
def lanes_of(slots: int, p: int) -> Mask:
    """One pack's part of a set of slots."""
    return from_bits(slots >> p * WIDTH, WIDTH)


@inline
def step_world(world: Pointer, slots: int, gravity: float, solve_velocity: Callable[..., None]) -> int:
    """Step a set of slots under a downward `gravity` in m/s², and give the set of those that have fallen asleep.

    `solve_velocity(pack, used)` prepares the contacts and joints, and iterates on the lanes in use. Each model has its
    own, because only code that names every link can keep their velocities in registers.
    """
    spare, world.queued, asleep = world.pack[PACKS], 0, 0
    for p in range(world.packs):
        if any_lane(lanes_of(slots, p)):
            _collide(world.pack[p], lanes_of(slots, p), gravity)

    for group in range(WORK_GROUPS):
        for p in range(world.packs):
            enqueue(world, p, bits(lanes_of(slots, p) & (work_group(world.pack[p]) == group)))
    for first in range(0, world.queued, WIDTH):
        count = gather(world, first)
        solve_velocity(spare, lanes_of((1 << count) - 1, 0))
        scatter(world, first, count)

    world.queued = 0
    for p in range(world.packs):
        pack, live = world.pack[p], lanes_of(slots, p)
        if any_lane(live):
            for i in range(pack.links):
                store_impulses(pack.link[i])
                integrate_position(pack.link[i].body, TICK)
            _solve_position(pack, live, ITERATIONS_IN_PLACE)
            enqueue(world, p, bits(pack.solved == 0.0))
    for first in range(0, world.queued, WIDTH):
        count = gather(world, first)
        _solve_position(spare, lanes_of((1 << count) - 1, 0), POSITION_ITERATIONS - ITERATIONS_IN_PLACE)
        scatter(world, first, count)

    for p in range(world.packs):
        pack, live = world.pack[p], lanes_of(slots, p)
        if any_lane(live):
            if world.sleeps:
                asleep |= bits(_fall_asleep(pack, live)) << p * WIDTH
            for i in range(pack.links):
                solve_time_of_impact(pack.link[i], pack.shape[i], pack.ground, lanes_of(slots & ~asleep, p))
    return asleep
