"""The accelerations a that minimise MuJoCo's convex cost, ½·aᵀMa − aᵀf + Σ ½·weight·min(0, Ja − target)².

Once it is known which rows push, the cost is quadratic. Block principal pivoting (Júdice & Pires 1994) finds them:
solve, change every row that was guessed wrong, and repeat. The first guess is the last answer. The result is the
minimum itself, so it does not depend on how many more rounds the other lanes need.

A row against the world adds inertia to one link. A row between two moving links would break the tree, and enters by the
Sherman–Morrison formula.
"""

from evosoma.math import where
from evosoma.simd import Lanes, Mask, Pointer, bits, from_bits, inline, routine
from evosoma.tasks.planar.articulated import assign, factorise, set_own_inertia, substitute
from evosoma.tasks.planar.constraints import find_contacts, find_limits
from evosoma.tasks.planar.kinematics import add_fluid_forces, place_links
from evosoma.tasks.planar.records import EDGES, WIDTH

TIE = 1e-4  # m/s² or rad/s²: a row this near to its target may count as pushing or as slack
BLOCK_ROUNDS = 8  # Later rounds change only a lane's first wrong row, which cannot cycle (Murty 1974).
MOST_ROUNDS = 100  # Only rounding errors above TIE can last this long.
FORWARD, UPRIGHT, BACKWARD = range(EDGES)


@inline
def _lean(edge: int) -> int:
    """An edge of the pyramid is the normal plus this many tangents."""
    return UPRIGHT - edge


@inline
def _edge_weight(contact: Pointer, edge: int) -> Lanes:
    weight = where(from_bits(contact.engaged & ~contact.slack[edge], WIDTH), contact.weight, 0.0)
    return weight + weight if edge == UPRIGHT else weight


@inline
def limit_weight(limit: Pointer) -> Lanes:
    """Zero in the lanes where the limit does not push."""
    return where(from_bits(limit.engaged & ~limit.slack, WIDTH), limit.weight, 0.0)


@inline
def _load_links(robot: Pointer) -> None:
    for i in range(1, robot.links):
        link = robot.link[i]
        set_own_inertia(link)
        assign(link.load, link.force.turn, link.force.x, link.force.y)
        if link.limit.engaged:
            weight = limit_weight(link.limit)
            link.diagonal, link.joint_load = link.armature + weight, link.effort + weight * link.limit.target
        else:
            link.diagonal, link.joint_load = link.armature, link.effort


@inline
def _add_ground_contact(link: Pointer, contact: Pointer) -> None:
    """Add weight·JᵀJ to the link's inertia and weight·target·J to its load, for the three edges at once."""
    forward, backward = _edge_weight(contact, FORWARD), _edge_weight(contact, BACKWARD)
    tt, nt = forward + backward, forward - backward
    nn = tt + _edge_weight(contact, UPRIGHT)
    n, t, inertia = contact.normal.force, contact.tangent.force, link.apparent
    n_turn, n_x, n_y = nn * n.turn + nt * t.turn, nn * n.x + nt * t.x, nn * n.y + nt * t.y
    t_turn, t_x, t_y = nt * n.turn + tt * t.turn, nt * n.x + tt * t.x, nt * n.y + tt * t.y
    inertia.turn += n_turn * n.turn + t_turn * t.turn
    inertia.turn_x += n_turn * n.x + t_turn * t.x
    inertia.turn_y += n_turn * n.y + t_turn * t.y
    inertia.xx += n_x * n.x + t_x * t.x
    inertia.xy += n_x * n.y + t_x * t.y
    inertia.yy += n_y * n.y + t_y * t.y
    link.load.turn += n_turn * contact.normal.target + t_turn * contact.tangent.target
    link.load.x += n_x * contact.normal.target + t_x * contact.tangent.target
    link.load.y += n_y * contact.normal.target + t_y * contact.tangent.target


@inline
def _along(direction: Pointer, contact: Pointer, motion: Pointer) -> Lanes:
    """J·a for a contact's normal or tangent."""
    force, first, other = direction.force, motion[contact.first.link].link, motion[contact.other.link].link
    turning = force.turn * first.turn - direction.other_torque * other.turn
    return turning + force.x * (first.x - other.x) + force.y * (first.y - other.y)


@inline
def _along_edge(contact: Pointer, edge: int, motion: Pointer) -> Lanes:
    return _along(contact.normal, contact, motion) + _lean(edge) * _along(contact.tangent, contact, motion)


@inline
def _subtract(robot: Pointer, motion: Pointer, amount: Lanes, response: Pointer) -> None:
    for i in range(1, robot.links):
        own, part = motion[i].link, response[i].link
        motion[i].joint -= amount * response[i].joint
        assign(own, own.turn - amount * part.turn, own.x - amount * part.x, own.y - amount * part.y)


@routine
def _add_coupling_edge(robot: Pointer, c: int, edge: int, added: int) -> None:
    """Correct the motion for one more row between moving links, given the responses to the `added` rows before it."""
    contact, response, lean = robot.contact[c], robot.response[added], _lean(edge)
    normal, tangent = contact.normal, contact.tangent
    for i in range(1, robot.links):
        robot.link[i].joint_load = 0.0
        assign(robot.link[i].load, 0.0, 0.0, 0.0)
    x, y = normal.force.x + lean * tangent.force.x, normal.force.y + lean * tangent.force.y
    assign(robot.link[contact.first.link].load, normal.force.turn + lean * tangent.force.turn, x, y)
    assign(robot.link[contact.other.link].load, -(normal.other_torque + lean * tangent.other_torque), -x, -y)
    substitute(robot, response.motion)
    for r in range(added):
        earlier = robot.response[r]
        overlap = _along_edge(robot.contact[earlier.contact], earlier.edge, response.motion)
        _subtract(robot, response.motion, earlier.scale * overlap, earlier.motion)
    weight = _edge_weight(contact, edge)
    response.contact, response.edge = c, edge
    response.scale = weight / (1.0 + weight * _along_edge(contact, edge, response.motion))
    excess = _along_edge(contact, edge, robot.motion) - (normal.target + lean * tangent.target)
    _subtract(robot, robot.motion, response.scale * excess, response.motion)


@inline
def _solve_guess(robot: Pointer) -> None:
    _load_links(robot)
    for g in range(robot.grounded):
        contact = robot.contact[robot.ground[g]]
        _add_ground_contact(robot.link[contact.first.link], contact)
    factorise(robot)
    substitute(robot, robot.motion)
    added = 0
    for k in range(robot.coupled):
        contact = robot.contact[robot.couple[k]]
        for edge in range(EDGES):
            if contact.engaged & ~contact.slack[edge]:
                _add_coupling_edge(robot, robot.couple[k], edge, added)
                added += 1


@inline
def _wrong(slack: int, excess: Lanes) -> int:
    """The lanes where a slack row falls short of its target, or a pushing row exceeds it."""
    return (slack & bits(excess < -TIE)) | (~slack & bits(excess > TIE))


@inline
def _improve_guess(robot: Pointer, one_row: int) -> int:
    """Change the rows that were guessed wrong, only the first in the lanes `one_row`, and give the lanes changed."""
    changed = 0
    for i in range(1, robot.links):
        limit = robot.link[i].limit
        if limit.engaged:
            wrong = _wrong(limit.slack, limit.side * (robot.motion[i].joint - limit.target))
            wrong &= limit.engaged & ~(changed & one_row)
            limit.slack ^= wrong
            changed |= wrong
    for k in range(robot.grounded + robot.coupled):
        contact = robot.contact[robot.ground[k] if k < robot.grounded else robot.couple[k - robot.grounded]]
        normal = _along(contact.normal, contact, robot.motion) - contact.normal.target
        tangent = _along(contact.tangent, contact, robot.motion) - contact.tangent.target
        for edge in range(EDGES):
            wrong = _wrong(contact.slack[edge], normal + _lean(edge) * tangent) & contact.engaged & ~(changed & one_row)
            contact.slack[edge] ^= wrong
            changed |= wrong
    return changed


@inline
def accelerate(robot: Pointer, live: Mask) -> None:
    """MuJoCo's forward dynamics: write `robot.motion` for the joints' positions, velocities and drives."""
    place_links(robot)
    add_fluid_forces(robot)
    find_limits(robot, live)
    find_contacts(robot, live)
    for rounds in range(MOST_ROUNDS):
        _solve_guess(robot)
        if not _improve_guess(robot, 0 if rounds < BLOCK_ROUNDS else bits(live)):
            break


@inline
def forget(robot: Pointer, lane: int) -> None:
    """Make one lane's first guess independent of its last episode."""
    for i in range(1, robot.links):
        robot.link[i].limit.slack &= ~(1 << lane)
    for c in range(robot.contacts):
        for edge in range(EDGES):
            robot.contact[c].slack[edge] &= ~(1 << lane)
