"""One step of the walker's physics. Joints and contacts go in Box2D's order, from the right shin to the left.

Neither solver converges within its iterations, so that order and those counts are part of the task.
"""

from evosoma.math import where
from evosoma.simd import Mask, Pointer, any_lane, bits, from_bits, inline, routine
from evosoma.tasks.physics.bodies import LINEAR_SLOP, drift, set_velocity, velocity
from evosoma.tasks.physics.contacts import correct_contacts, prepare_contacts, push_contacts
from evosoma.tasks.physics.features import remember
from evosoma.tasks.physics.impacts import set_out, sweep
from evosoma.tasks.physics.joints import correct_joint, prepare_joint, push_joint
from evosoma.tasks.physics.manifolds import touch
from evosoma.tasks.physics.plane import rotation
from evosoma.tasks.walker.bench import BENCH, STANCES, dismiss, enqueue, seat, stance
from evosoma.tasks.walker.robot import (
    HULL,
    JOINTS,
    LEFT_HIP,
    LEFT_KNEE,
    LEFT_SHIN,
    LEFT_THIGH,
    RIGHT_HIP,
    RIGHT_KNEE,
    RIGHT_SHIN,
    RIGHT_THIGH,
    WIDTH,
)

TICK = 0.02  # s
GRAVITY = 10.0  # m/s²
VELOCITY_ITERATIONS, POSITION_ITERATIONS = 180, 60
ITERATIONS_AT_HOME = 3  # of positions: enough for four walkers in five, while the fifth mostly needs all
CORRECTION_RATE = 0.2
ALLOWED_DEPTH = 3 * LINEAR_SLOP


@inline
def joined(pack: Pointer, j: int) -> tuple[Pointer, Pointer, Pointer]:
    """A joint and its two bodies."""
    return pack.joint[j], pack.limb[j if j & 1 else HULL].body, pack.limb[j + 1].body


@inline
def _in_order(n: int) -> int:
    """The right knee, the right hip, the left hip, the left knee."""
    return RIGHT_KNEE - n if n < 2 else n - 2


@routine
def _solve_velocities(pack: Pointer) -> None:
    limb, joint, warm = pack.limb, pack.joint, TICK > 0
    hull, left_thigh, left_shin = limb[HULL], limb[LEFT_THIGH], limb[LEFT_SHIN]
    right_thigh, right_shin = limb[RIGHT_THIGH], limb[RIGHT_SHIN]
    plans = (
        prepare_contacts(hull, warm),
        prepare_contacts(left_thigh, warm),
        prepare_contacts(left_shin, warm),
        prepare_contacts(right_thigh, warm),
        prepare_contacts(right_shin, warm),
    )
    for j in range(JOINTS):
        pin, a, b = joined(pack, j)
        va, vb = prepare_joint(pin, a, b, velocity(a), velocity(b), TICK)
        set_velocity(a, va)
        set_velocity(b, vb)

    # The velocities are values, not fields, so that they can stay in registers.
    h, lt, ls = velocity(hull.body), velocity(left_thigh.body), velocity(left_shin.body)
    rt, rs = velocity(right_thigh.body), velocity(right_shin.body)
    # The left leg runs one iteration behind the right. No result changes, but neighbouring lines need not wait.
    for n in range(VELOCITY_ITERATIONS + 1):
        right, left = n < VELOCITY_ITERATIONS, n > 0
        if left:
            h, lt = push_joint(joint[LEFT_HIP], hull.body, left_thigh.body, h, lt)
        if right:
            rt, rs = push_joint(joint[RIGHT_KNEE], right_thigh.body, right_shin.body, rt, rs)
        if left:
            h = push_contacts(hull, plans[HULL], h)
            lt, ls = push_joint(joint[LEFT_KNEE], left_thigh.body, left_shin.body, lt, ls)
        if right:
            rs = push_contacts(right_shin, plans[RIGHT_SHIN], rs)
            h, rt = push_joint(joint[RIGHT_HIP], hull.body, right_thigh.body, h, rt)
            rt = push_contacts(right_thigh, plans[RIGHT_THIGH], rt)
        if left:
            lt = push_contacts(left_thigh, plans[LEFT_THIGH], lt)
            ls = push_contacts(left_shin, plans[LEFT_SHIN], ls)
    set_velocity(hull.body, h)
    set_velocity(left_thigh.body, lt)
    set_velocity(left_shin.body, ls)
    set_velocity(right_thigh.body, rt)
    set_velocity(right_shin.body, rs)


@routine
def _solve_positions(pack: Pointer, moving: Mask, iterations: int) -> Mask:
    """Gives the lanes that are not yet within the slop."""
    for _ in range(iterations):
        wrong = moving & False
        for i in range(pack.limbs):
            wrong |= correct_contacts(pack.limb[i], moving, CORRECTION_RATE, ALLOWED_DEPTH)
        for n in range(JOINTS):
            joint, a, b = joined(pack, _in_order(n))
            wrong |= correct_joint(joint, a, b, moving)
        moving &= wrong
        if not any_lane(moving):
            break
    return moving


@inline
def _lanes_of(walkers: int, p: int) -> Mask:
    """One pack's part of a set of walkers."""
    return from_bits(walkers >> p * WIDTH, WIDTH)


@inline
def _collide(pack: Pointer, live: Mask) -> None:
    for i in range(pack.limbs):
        limb, k = pack.limb[i], 0
        limb.pairs, limb.contacts = where(live, limb.pairs, 0.0), 0.0
        turn = rotation(limb.body.angle)
        while any_lane(limb.pairs > k):
            touch(limb, limb.pair[k], pack.shape[i], turn, limb.pairs > k)
            k += 1
        limb.body.vy -= TICK * GRAVITY
        set_out(limb)


@inline
def advance(state: Pointer, walkers: int) -> None:
    """Step the walkers whose bits are set."""
    bench = state.pack[BENCH]
    for p in range(state.packs):
        if any_lane(_lanes_of(walkers, p)):
            _collide(state.pack[p], _lanes_of(walkers, p))

    state.queued = 0
    for kind in range(STANCES):
        for p in range(state.packs):
            enqueue(state, p, bits(_lanes_of(walkers, p) & (stance(state.pack[p]) == kind)))
    for first in range(0, state.queued, WIDTH):
        count = seat(state, first)
        _solve_velocities(bench)
        dismiss(state, first, count)

    state.queued = 0
    for p in range(state.packs):
        if any_lane(_lanes_of(walkers, p)):
            pack = state.pack[p]
            for i in range(pack.limbs):
                remember(pack.limb[i])
                drift(pack.limb[i].body, TICK)
            enqueue(state, p, bits(_solve_positions(pack, _lanes_of(walkers, p), ITERATIONS_AT_HOME)))
    for first in range(0, state.queued, WIDTH):
        count = seat(state, first)
        _solve_positions(bench, from_bits((1 << count) - 1, WIDTH), POSITION_ITERATIONS - ITERATIONS_AT_HOME)
        dismiss(state, first, count)

    for p in range(state.packs):
        if any_lane(_lanes_of(walkers, p)):
            pack = state.pack[p]
            for i in range(pack.limbs):
                sweep(pack.limb[i], pack.shape[i], pack.ground, _lanes_of(walkers, p), TICK, VELOCITY_ITERATIONS)
