"""Continuous collision. A limb that would pass into the ground goes back to its time of impact, is stopped there, and
moves on for the rest of the step. Its joints take no part, so each limb of each lane is a problem of its own.
"""

from evosoma.simd import Mask, Pointer, any_lane, bits, inline, routine
from evosoma.simd.narrow import narrow
from evosoma.simd.words import lowest_bit
from evosoma.tasks.physics.approach import may_hit, pose_at, time_of_impact
from evosoma.tasks.physics.bodies import LINEAR_SLOP, drift, set_velocity, velocity
from evosoma.tasks.physics.contacts import correct_contacts, prepare_contacts, push_contacts
from evosoma.tasks.physics.features import remember
from evosoma.tasks.physics.limbs import MAX_PAIRS
from evosoma.tasks.physics.manifolds import touch
from evosoma.tasks.physics.pairs import pair_up, refit
from evosoma.tasks.physics.plane import rotation

MAX_IMPACTS = 9  # of one pair in one step
POSITION_ITERATIONS = 20
CORRECTION_RATE = 0.75
ALLOWED_DEPTH = 1.5 * LINEAR_SLOP
SETTLED = 1e-6  # m/s and rad/s of change in one velocity iteration
LATEST = 1 - 1.2e-6  # An impact later in the step than this is left to the next.


@inline
def set_out(limb: Pointer) -> None:
    """Begin a motion from the limb's present pose."""
    limb.last_x, limb.last_y, limb.last_angle = limb.body.x, limb.body.y, limb.body.angle


@inline
def _stop(limb: Pointer, iterations: int) -> None:
    moving = limb.contacts > 0.0
    for _ in range(POSITION_ITERATIONS):
        if not correct_contacts(limb, moving, CORRECTION_RATE, ALLOWED_DEPTH):
            break
    plan, v = prepare_contacts(limb, iterations < 0), velocity(limb.body)
    for _ in range(iterations):
        last, v = v, push_contacts(limb, plan, v)
        if abs(v.x - last.x) + abs(v.y - last.y) + abs(v.spin - last.spin) < SETTLED:
            break
    set_velocity(limb.body, v)


@routine
def _resolve(limb: Pointer, shape: Pointer, ground: Pointer, tick: float, iterations: int) -> None:
    """All the impacts of one lane's limb, in order of time."""
    body, yes = limb.body, limb.pairs > 0.0
    elapsed = 0.0 * limb.pairs
    for i in range(MAX_PAIRS):
        limb.pair[i].impacts = limb.pair[i].missed = 0.0
        if limb.pairs == i + 1:
            break
    for _ in range(MAX_PAIRS * MAX_IMPACTS):
        last_turn, turn, pairs = rotation(limb.last_angle), rotation(body.angle), int(limb.pairs[0])
        first, earliest = -1, 0.0 * elapsed + 1.0
        for i in range(pairs):
            pair = limb.pair[i]
            if may_hit(limb, pair, shape, last_turn, turn, (pair.missed == 0.0) & (pair.impacts < MAX_IMPACTS)):
                time = time_of_impact(limb, pair, shape)
                if time < earliest:
                    first, earliest = i, time
        now = elapsed + (1.0 - elapsed) * earliest
        if first < 0 or now > LATEST:
            return

        goal, pair = (body.x, body.y, body.angle), limb.pair[first]
        body.x, body.y, body.angle = pose_at(limb, earliest)
        turn, limb.contacts = rotation(body.angle), 0.0
        pair.impacts += 1.0
        touch(limb, pair, shape, turn, yes)
        if pair.touching == 0.0:  # A corner passed the end of an edge.
            body.x, body.y, body.angle = goal
            pair.missed = 1.0
            continue
        for i in range(pairs):
            if i != first:
                touch(limb, limb.pair[i], shape, turn, yes)
        remember(limb)
        _stop(limb, iterations)
        set_out(limb)
        drift(body, (1.0 - now) * tick)
        elapsed = now
        if refit(limb, shape):
            pair_up(limb, ground)
        for i in range(int(limb.pairs[0])):
            limb.pair[i].missed = 0.0


@inline
def sweep(limb: Pointer, shape: Pointer, grounds: Pointer, live: Mask, tick: float, iterations: int) -> None:
    """Finish a step of `tick` seconds, in which the limb has moved from its last pose."""
    lanes = bits(refit(limb, shape) & live)
    while lanes:
        lane = lowest_bit(lanes)
        pair_up(narrow(limb, lane), grounds[lane])
        lanes &= lanes - 1
    last_turn, turn, i = rotation(limb.last_angle), rotation(limb.body.angle), 0
    while any_lane(limb.pairs > i):
        lanes |= bits(may_hit(limb, limb.pair[i], shape, last_turn, turn, limb.pairs > i))
        i += 1
    while lanes:
        lane = lowest_bit(lanes)
        _resolve(narrow(limb, lane), shape, grounds[lane], tick, iterations)
        lanes &= lanes - 1
