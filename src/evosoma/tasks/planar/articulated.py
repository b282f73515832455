"""The articulated-body algorithm (Featherstone 1983) in the plane: accelerations from loads, in linear time.

It solves (M + K)·a = load, where K is any inertia added to links or to the diagonal of their joints. Everything is
taken at each link's own origin, which keeps float32 from cancelling.
"""

from evosoma.simd import Lanes, Pointer, inline, routine
from evosoma.tasks.planar.kinematics import vector
from evosoma.tasks.planar.records import WORLD


@inline
def assign(spatial: Pointer, turn: Lanes, x: Lanes, y: Lanes) -> None:
    spatial.turn, spatial.x, spatial.y = turn, x, y


@inline
def set_own_inertia(link: Pointer) -> None:
    inertia = link.apparent
    inertia.turn, inertia.turn_x, inertia.turn_y = link.inertia, -link.moment[1], link.moment[0]
    inertia.xx, inertia.xy, inertia.yy = link.mass, 0.0, link.mass


@routine
def factorise(robot: Pointer) -> None:
    """From the leaves inward, add to each parent the inertia that it feels through the free joint."""
    for i in range(robot.links - 1, WORLD, -1):
        link = robot.link[i]
        own, parent = link.apparent, robot.link[link.parent].apparent
        turn, x, y = own.turn, own.turn_x, own.turn_y
        pivot = turn
        if not link.hinged:
            sx, sy = vector(link.slide)
            turn, x, y = x * sx + y * sy, own.xx * sx + own.xy * sy, own.xy * sx + own.yy * sy
            pivot = x * sx + y * sy
        compliance = 1.0 / (pivot + link.diagonal)
        gain_turn, gain_x, gain_y = compliance * turn, compliance * x, compliance * y
        link.compliance = compliance
        assign(link.gain, gain_turn, gain_x, gain_y)
        if link.parent == WORLD:
            continue
        xx, xy, yy = own.xx - gain_x * x, own.xy - gain_x * y, own.yy - gain_y * y
        turn_x, turn_y = own.turn_x - gain_turn * x, own.turn_y - gain_turn * y
        rx, ry = vector(link.reach)
        shifted_x, shifted_y = turn_x - ry * xx + rx * xy, turn_y - ry * xy + rx * yy
        parent.turn += own.turn - gain_turn * turn - ry * (turn_x + shifted_x) + rx * (turn_y + shifted_y)
        parent.turn_x += shifted_x
        parent.turn_y += shifted_y
        parent.xx += xx
        parent.xy += xy
        parent.yy += yy


@routine
def substitute(robot: Pointer, motion: Pointer) -> None:
    """Write the motion that the loads on links and joints cause. The loads are used up."""
    for i in range(robot.links - 1, WORLD, -1):
        link = robot.link[i]
        load, gain, parent = link.load, link.gain, robot.link[link.parent].load
        free = link.joint_load + (load.turn if link.hinged else load.x * link.slide[0] + load.y * link.slide[1])
        link.joint_load = free
        if link.parent != WORLD:
            x, y = load.x - gain.x * free, load.y - gain.y * free
            parent.turn += load.turn - gain.turn * free + link.reach[0] * y - link.reach[1] * x
            parent.x += x
            parent.y += y
    for i in range(1, robot.links):
        link = robot.link[i]
        gain, carried = link.gain, motion[link.parent].link
        turn = carried.turn
        x, y = carried.x - turn * link.reach[1], carried.y + turn * link.reach[0]
        joint = link.compliance * link.joint_load - gain.turn * turn - gain.x * x - gain.y * y
        if link.hinged:
            turn += joint
        else:
            x, y = x + joint * link.slide[0], y + joint * link.slide[1]
        motion[i].joint = joint
        assign(motion[i].link, turn, x, y)
