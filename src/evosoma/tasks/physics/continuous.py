"""Continuous collision. A link that would pass into the ground goes back to its time of impact, is stopped there, and
moves on for the rest of the step. Its joints take no part, so each link of each lane is a problem of its own.
"""

from evosoma.simd import Mask, Pointer, any_lane, bits, inline, routine
from evosoma.simd.narrow import narrow
from evosoma.simd.words import lowest_bit
from evosoma.tasks.physics.bodies import LINEAR_SLOP, TICK, VELOCITY_ITERATIONS, integrate_position, velocity
from evosoma.tasks.physics.broad_phase import update_bounds, update_pairs
from evosoma.tasks.physics.contacts import prepare_contacts, solve_contact_position, solve_contact_velocity
from evosoma.tasks.physics.links import MAX_PAIRS
from evosoma.tasks.physics.manifolds import collide
from evosoma.tasks.physics.plane import rotation
from evosoma.tasks.physics.time_of_impact import may_hit, pose_at, time_of_impact
from evosoma.tasks.physics.warm_start import store_impulses

MAX_IMPACTS = 9  # of one pair in one step
POSITION_ITERATIONS = 20
CORRECTION_RATE = 0.75
ALLOWED_DEPTH = 1.5 * LINEAR_SLOP
CONVERGED = 1e-6  # m/s and rad/s of change in one velocity iteration
LATEST = 1 - 1.2e-6  # An impact later in the step than this is left to the next.


@inline
def begin_sweep(link: Pointer) -> None:
    """Begin a sweep, the motion that is searched for impacts, at the link's present pose."""
    link.last_x, link.last_y, link.last_angle = link.body.x, link.body.y, link.body.angle


@inline
def _solve_substep(link: Pointer) -> None:
    active = link.contacts > 0.0
    for _ in range(POSITION_ITERATIONS):
        if not solve_contact_position(link, active, CORRECTION_RATE, ALLOWED_DEPTH):
            break
    counts, v = prepare_contacts(link, TICK < 0), velocity(link.body)
    for _ in range(VELOCITY_ITERATIONS):
        last, v = v, solve_contact_velocity(link, counts, v)
        if abs(v.x - last.x) + abs(v.y - last.y) + abs(v.spin - last.spin) < CONVERGED:
            break
    link.body.vx, link.body.vy, link.body.spin = v


@routine
def _solve_lane(link: Pointer, shape: Pointer, ground: Pointer) -> None:
    """All the impacts of one lane's link, in order of time."""
    body, yes = link.body, link.pairs > 0.0
    elapsed = 0.0 * link.pairs
    for i in range(MAX_PAIRS):
        link.pair[i].impacts = link.pair[i].missed = 0.0
        if link.pairs == i + 1:
            break
    for _ in range(MAX_PAIRS * MAX_IMPACTS):
        last_turn, turn, pairs = rotation(link.last_angle), rotation(body.angle), int(link.pairs[0])
        first, earliest = -1, 0.0 * elapsed + 1.0
        for i in range(pairs):
            pair = link.pair[i]
            if may_hit(link, pair, shape, last_turn, turn, (pair.missed == 0.0) & (pair.impacts < MAX_IMPACTS)):
                time = time_of_impact(link, pair, shape)
                if time < earliest:
                    first, earliest = i, time
        now = elapsed + (1.0 - elapsed) * earliest
        if first < 0 or now > LATEST:
            return

        goal, pair = (body.x, body.y, body.angle), link.pair[first]
        body.x, body.y, body.angle = pose_at(link, earliest)
        turn, link.contacts = rotation(body.angle), 0.0
        pair.impacts += 1.0
        collide(link, pair, shape, turn, yes)
        if pair.touching == 0.0:  # A corner passed the end of an edge.
            body.x, body.y, body.angle = goal
            pair.missed = 1.0
            continue
        for i in range(pairs):
            if i != first:
                collide(link, link.pair[i], shape, turn, yes)
        store_impulses(link)
        _solve_substep(link)
        begin_sweep(link)
        integrate_position(body, (1.0 - now) * TICK)
        elapsed = now
        if update_bounds(link, shape):
            update_pairs(link, ground)
        for i in range(int(link.pairs[0])):
            link.pair[i].missed = 0.0


@inline
def solve_time_of_impact(link: Pointer, shape: Pointer, grounds: Pointer, live: Mask) -> None:
    """Finish a step in which the link has moved from its last pose."""
    lanes = bits(update_bounds(link, shape) & live)
    while lanes:
        lane = lowest_bit(lanes)
        update_pairs(narrow(link, lane), grounds[lane])
        lanes &= lanes - 1
    last_turn, turn, i = rotation(link.last_angle), rotation(link.body.angle), 0
    while any_lane(link.pairs > i):
        lanes |= bits(may_hit(link, link.pair[i], shape, last_turn, turn, link.pairs > i))
        i += 1
    while lanes:
        lane = lowest_bit(lanes)
        _solve_lane(narrow(link, lane), shape, grounds[lane])
        lanes &= lanes - 1
