"""One step of the walker's physics. Joints and contacts go in Box2D's order, from the right shin to the left.

Neither solver converges within its iterations, so that order and those counts are part of the task.
"""

from evosoma.math import where
from evosoma.simd import Mask, Pointer, any_lane, inline, routine
from evosoma.tasks.physics.bodies import LINEAR_SLOP, drift, set_velocity, velocity
from evosoma.tasks.physics.contacts import correct_contacts, prepare_contacts, push_contacts
from evosoma.tasks.physics.features import remember
from evosoma.tasks.physics.impacts import set_out, sweep
from evosoma.tasks.physics.joints import correct_joint, prepare_joint, push_joint
from evosoma.tasks.physics.manifolds import touch
from evosoma.tasks.physics.plane import rotation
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
)

TICK = 0.02  # s
GRAVITY = 10.0  # m/s²
VELOCITY_ITERATIONS, POSITION_ITERATIONS = 180, 60
CORRECTION_RATE = 0.2
ALLOWED_DEPTH = 3 * LINEAR_SLOP


@inline
def joined(state: Pointer, j: int) -> tuple[Pointer, Pointer, Pointer]:
    """A joint and its two bodies."""
    return state.joint[j], state.limb[j if j & 1 else HULL].body, state.limb[j + 1].body


@inline
def _in_order(n: int) -> int:
    """The right knee, the right hip, the left hip, the left knee."""
    return RIGHT_KNEE - n if n < 2 else n - 2


@routine
def _solve_velocities(state: Pointer) -> None:
    limb, joint, warm = state.limb, state.joint, TICK > 0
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
        pin, a, b = joined(state, j)
        va, vb = prepare_joint(pin, a, b, velocity(a), velocity(b), TICK)
        set_velocity(a, va)
        set_velocity(b, vb)

    # The velocities are values, not fields, so that they can stay in registers.
    h, lt, ls = velocity(hull.body), velocity(left_thigh.body), velocity(left_shin.body)
    rt, rs = velocity(right_thigh.body), velocity(right_shin.body)
    for _ in range(VELOCITY_ITERATIONS):
        rt, rs = push_joint(joint[RIGHT_KNEE], right_thigh.body, right_shin.body, rt, rs)
        h, rt = push_joint(joint[RIGHT_HIP], hull.body, right_thigh.body, h, rt)
        rs = push_contacts(right_shin, plans[RIGHT_SHIN], rs)
        h, lt = push_joint(joint[LEFT_HIP], hull.body, left_thigh.body, h, lt)
        rt = push_contacts(right_thigh, plans[RIGHT_THIGH], rt)
        lt, ls = push_joint(joint[LEFT_KNEE], left_thigh.body, left_shin.body, lt, ls)
        h = push_contacts(hull, plans[HULL], h)
        lt = push_contacts(left_thigh, plans[LEFT_THIGH], lt)
        ls = push_contacts(left_shin, plans[LEFT_SHIN], ls)
    set_velocity(hull.body, h)
    set_velocity(left_thigh.body, lt)
    set_velocity(left_shin.body, ls)
    set_velocity(right_thigh.body, rt)
    set_velocity(right_shin.body, rs)


@routine
def _solve_positions(state: Pointer, moving: Mask) -> None:
    for _ in range(POSITION_ITERATIONS):
        wrong = moving & False
        for i in range(state.limbs):
            wrong |= correct_contacts(state.limb[i], moving, CORRECTION_RATE, ALLOWED_DEPTH)
        for n in range(JOINTS):
            joint, a, b = joined(state, _in_order(n))
            wrong |= correct_joint(joint, a, b, moving)
        moving &= wrong
        if not any_lane(moving):
            break


@inline
def advance(state: Pointer, live: Mask) -> None:
    for i in range(state.limbs):
        limb, k = state.limb[i], 0
        limb.pairs, limb.contacts = where(live, limb.pairs, 0.0), 0.0
        turn = rotation(limb.body.angle)
        while any_lane(limb.pairs > k):
            touch(limb, limb.pair[k], state.shape[i], turn, limb.pairs > k)
            k += 1
        limb.body.vy -= TICK * GRAVITY
        set_out(limb)
    _solve_velocities(state)
    for i in range(state.limbs):
        remember(state.limb[i])
        drift(state.limb[i].body, TICK)
    _solve_positions(state, live)
    for i in range(state.limbs):
        sweep(state.limb[i], state.shape[i], state.ground, live, TICK, VELOCITY_ITERATIONS)
