"""Lane compaction for the solvers, where every lane of a pack pays for the contacts and iterations of the busiest.

Slots with similar work are queued, gathered into a spare pack, solved there and scattered back. No result changes.
"""

from evosoma.math import where
from evosoma.simd import Lanes, Pointer, in_lane, inline, routine
from evosoma.simd.words import lowest_bit
from evosoma.tasks.physics.model import PACKS, WIDTH

WORK_GROUPS = 7


@inline
def work_group(pack: Pointer) -> Lanes:
    """By contacts: 0 and 1 right foot, 2 both or another link, 3 and 4 left, 5 none, 6 none and joints at limits."""
    left, right = pack.link[pack.feet[0]].contacts, pack.link[pack.feet[1]].contacts
    others, rigid = pack.link[0].contacts - left - right, pack.joint[0].side != 0.0
    for j in range(pack.links - 1):
        others, rigid = others + pack.link[j + 1].contacts, rigid & (pack.joint[j].side != 0.0)
    alone = where(right > 0.0, where(right > 1.0, 1.0, 0.0), where(left > 1.0, 3.0, where(left > 0.0, 4.0, 5.0)))
    return where(left * right + others > 0.0, 2.0, where(rigid & (alone == 5.0), 6.0, alone))


@inline
def enqueue(world: Pointer, p: int, lanes: int) -> None:
    """Add the lanes of pack p whose bits are set."""
    while lanes:
        world.queue[world.queued] = p * WIDTH + lowest_bit(lanes)
        world.queued += 1
        lanes &= lanes - 1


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
def _copy_lane(to: Pointer, source: Pointer, links: int) -> None:
    """All that the solvers need and that differs between slots. Both pointers are to single lanes of a pack."""
    to.solved = source.solved
    for j in range(links - 1):
        _copy_joint(to.joint[j], source.joint[j])
    for i in range(links):
        copy, link = to.link[i], source.link[i]
        a, b, copy.contacts = copy.body, link.body, link.contacts
        a.x, a.y, a.angle, a.vx, a.vy, a.spin = b.x, b.y, b.angle, b.vx, b.vy, b.spin
        for k in range(int(link.contacts)):
            _copy_contact(copy.contact[k], link.contact[k])


@inline
def _queued(world: Pointer, place: int) -> Pointer:
    slot = world.queue[place]
    return in_lane(world.pack[slot // WIDTH], slot % WIDTH)


@routine
def gather(world: Pointer, first: int) -> int:
    """Fill the spare pack's lowest lanes from a place in the queue, and give their number."""
    spare, count = world.pack[PACKS], min(WIDTH, world.queued - first)
    for i in range(spare.links):
        spare.link[i].contacts = 0.0
    for lane in range(count):
        _copy_lane(in_lane(spare, lane), _queued(world, first + lane), spare.links)
    return count


@routine
def scatter(world: Pointer, first: int, count: int) -> None:
    """The inverse of `gather`."""
    for lane in range(count):
        _copy_lane(_queued(world, first + lane), in_lane(world.pack[PACKS], lane), world.pack.links)
