"""Regroup walkers for the solvers, where every lane of a pack pays for the contacts and iterations of the busiest.

Walkers with like work are carried to a spare pack, the bench, solved there and carried home. No result changes.
"""

from evosoma.math import where
from evosoma.simd import Lanes, Pointer, in_lane, inline, routine
from evosoma.simd.words import lowest_bit
from evosoma.tasks.walker.robot import HULL, JOINTS, LEFT_SHIN, LEFT_THIGH, LIMBS, PACKS, RIGHT_SHIN, RIGHT_THIGH, WIDTH

BENCH = PACKS
STANCES = 6


@inline
def stance(pack: Pointer) -> Lanes:
    """A whole number below STANCES. Neighbours need like contacts: none, left light and heavy, both, right likewise."""
    limb = pack.limb
    left, right = limb[LEFT_SHIN].contacts, limb[RIGHT_SHIN].contacts
    others = limb[HULL].contacts + limb[LEFT_THIGH].contacts + limb[RIGHT_THIGH].contacts
    alone = where(right > 0.0, where(right > 1.0, 4.0, 5.0), where(left > 1.0, 2.0, left))
    return where(left * right + others > 0.0, 3.0, alone)


@inline
def enqueue(state: Pointer, p: int, lanes: int) -> None:
    """Add the walkers of a pack whose bits are set."""
    while lanes:
        state.queue[state.queued] = p * WIDTH + lowest_bit(lanes)
        state.queued += 1
        lanes &= lanes - 1


@inline
def _copy_motion(to: Pointer, body: Pointer) -> None:
    to.x, to.y, to.angle, to.vx, to.vy, to.spin = body.x, body.y, body.angle, body.vx, body.vy, body.spin


@inline
def _copy_joint(to: Pointer, joint: Pointer) -> None:
    to.motor_speed, to.max_torque, to.side = joint.motor_speed, joint.max_torque, joint.side
    to.impulse_x, to.impulse_y, to.motor_mass = joint.impulse_x, joint.impulse_y, joint.motor_mass
    to.limit_impulse, to.motor_impulse = joint.limit_impulse, joint.motor_impulse


@inline
def _copy_contact(to: Pointer, contact: Pointer) -> None:
    to.points, to.flipped, to.plane_x, to.plane_y = contact.points, contact.flipped, contact.plane_x, contact.plane_y
    to.plane_normal_x, to.plane_normal_y = contact.plane_normal_x, contact.plane_normal_y
    for j in range(2):
        copy, point = to.point[j], contact.point[j]
        copy.x, copy.y, copy.normal, copy.friction = point.x, point.y, point.normal, point.friction


@inline
def _carry(to: Pointer, walker: Pointer) -> None:
    """All that the solvers need and that differs between walkers. Both pointers are to single lanes."""
    for j in range(JOINTS):
        _copy_joint(to.joint[j], walker.joint[j])
    for i in range(LIMBS):
        copy, limb = to.limb[i], walker.limb[i]
        _copy_motion(copy.body, limb.body)
        copy.contacts = limb.contacts
        for k in range(int(limb.contacts)):
            _copy_contact(copy.contact[k], limb.contact[k])


@inline
def _queued(state: Pointer, place: int) -> Pointer:
    slot = state.queue[place]
    return in_lane(state.pack[slot // WIDTH], slot % WIDTH)


@routine
def seat(state: Pointer, first: int) -> int:
    """Fill the bench's lowest lanes from a place in the queue, and give their number."""
    bench, count = state.pack[BENCH], min(WIDTH, state.queued - first)
    for i in range(LIMBS):
        bench.limb[i].contacts = 0.0
    for lane in range(count):
        _carry(in_lane(bench, lane), _queued(state, first + lane))
    return count


@routine
def dismiss(state: Pointer, first: int, count: int) -> None:
    """The inverse of `seat`."""
    for lane in range(count):
        _carry(_queued(state, first + lane), in_lane(state.pack[BENCH], lane))
