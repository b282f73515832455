"""A robot's model, which all lanes share, beside its state in each lane.

A link is one joint and the mass that is fixed to it. Link 0 is the world, and link i + 1 is MuJoCo's joint i. A link's
origin is its joint's anchor. Its angle and its joint's coordinate are zero in the model's reference pose, and both grow
anticlockwise. Units are SI. A set of lanes is an integer with a bit for each.
"""

import functools

import numpy as np

from evosoma.simd import FLOAT, INT, lanes, record

WIDTH = 16
WORLD = 0
EDGES = 3
"""Of a friction pyramid's four edges, the two that lean out of the plane act as one."""

LANES = lanes(WIDTH)
VECTOR, POINT = (LANES, 2), (FLOAT, 2)
SPATIAL = record(turn=LANES, x=LANES, y=LANES)
"""A torque and a force, or an angular and a linear acceleration, at a link's origin and along the world's axes."""
INERTIA = record(turn=LANES, turn_x=LANES, turn_y=LANES, xx=LANES, xy=LANES, yy=LANES)
"""The symmetric matrix that takes a spatial acceleration to a spatial force."""
MOTION = record(link=SPATIAL, joint=LANES)
"""The acceleration that the joints' accelerations give a link, and that of its own joint."""

SOFTNESS = record(
    stiffness=FLOAT,
    damping=FLOAT,
    impedance=FLOAT,
    rise=FLOAT,
    give=FLOAT,
    per_width=FLOAT,
    midpoint=FLOAT,
    power=FLOAT,
    below=FLOAT,
    above=FLOAT,
    mass=FLOAT,
)
"""`solref` and `solimp`. The impedance starts at `impedance`, which is 1 − `give`, and grows by `rise`. `below` and
`above` scale its curve on each side of the midpoint. `mass` is the inverse of MuJoCo's approximate diagonal of A."""

LIMIT = record(side=LANES, weight=LANES, target=LANES, low=FLOAT, high=FLOAT, soft=SOFTNESS, engaged=INT, slack=INT)
"""`low` and `high` include the margin. `engaged` is the lanes beyond one, and `slack` those of them where the limit
does not push. `target` is the reference acceleration, and `side` is 1 at the low end and −1 at the high one."""

LINK = record(
    # The model. Vectors are those of the reference pose.
    parent=INT,
    hinged=INT,
    limited=INT,
    offset=POINT,  # from the parent's origin
    axis=POINT,  # of a slide
    mass=FLOAT,
    mass_moment=POINT,  # the mass times the centre of mass
    inertia=FLOAT,  # about the origin
    armature=FLOAT,
    damping=FLOAT,
    stiffness=FLOAT,
    rest=FLOAT,  # the spring's
    sign=FLOAT,  # MuJoCo's qpos is reference + sign · position
    reference=FLOAT,
    # The joint.
    position=LANES,
    velocity=LANES,
    drive=LANES,  # the motors' force
    effort=LANES,  # with the spring's and the damper's
    limit=LIMIT,
    # The integrator.
    origin=LANES,  # the position before the action
    moved=LANES,  # since then: a small sum keeps digits that the position would lose
    first_velocity=LANES,
    mean_velocity=LANES,
    mean_acceleration=LANES,
    # The link in the world.
    angle=LANES,
    spin=LANES,
    turn=VECTOR,  # the angle's cosine and sine
    place=VECTOR,
    reach=VECTOR,  # from the parent's origin
    slide=VECTOR,
    speed=VECTOR,
    drift=VECTOR,  # the origin's acceleration while no joint accelerates, less gravity
    moment=VECTOR,  # `mass_moment`, turned
    force=SPATIAL,  # all on this link but constraints, inertial forces included
    # The articulated-body algorithm.
    apparent=INERTIA,
    diagonal=LANES,
    gain=SPATIAL,
    compliance=LANES,
    load=SPATIAL,
    joint_load=LANES,
)

BOX = record(link=INT, centre=POINT, axis=POINT, drag=POINT, spin_drag=FLOAT, viscous=FLOAT, spin_viscous=FLOAT)
"""A body as the fluid sees it. `drag` is along the box's axis and across it."""

CAPSULE = record(link=INT, centre=POINT, axis=POINT, half_length=FLOAT, radius=FLOAT)
"""A sphere has no length. A plane is the world's, with its normal as the axis and the centre on its surface."""

DIRECTION = record(force=SPATIAL, other_torque=LANES, target=LANES)
"""A row of a contact's Jacobian, as the force on the first link and the torque whose opposite the other one gets."""

CONTACT = record(
    first=CAPSULE,
    other=CAPSULE,
    margin=FLOAT,
    friction=FLOAT,
    soft=SOFTNESS,
    engaged=INT,
    slack=(INT, EDGES),
    weight=LANES,
    normal=DIRECTION,
    tangent=DIRECTION,  # times the friction coefficient
)
"""Two shapes that may touch. `engaged` is the lanes where they do, and `slack` those where an edge does not push."""

LEAST_LINKS, LEAST_CONTACTS = 16, 32


def room(needed: int, least: int) -> int:
    """Capacities double, so that models of about the same size share their machine code."""
    return max(least, 1 << (needed - 1).bit_length())


@functools.cache
def robot_record(links: int, contacts: int) -> np.dtype:
    """A robot with room for so many links, bodies or motors, and so many contacts."""
    return record(
        links=INT,
        boxes=INT,
        motors=INT,
        plane_contacts=INT,  # These come first.
        contacts=INT,
        runge_kutta=INT,
        timestep=FLOAT,
        grounded=INT,
        coupled=INT,
        link=(LINK, links),
        motion=(MOTION, links),
        spare_motion=(MOTION, links),
        box=(BOX, links),
        motor=(record(link=INT, gear=FLOAT, low=FLOAT, high=FLOAT), links),
        ground=(INT, contacts),  # the `grounded` contacts with the world that are engaged in some lane
        couple=(INT, contacts),  # the `coupled` ones between two moving links
        contact=(CONTACT, contacts),
        response=(record(motion=(MOTION, links), scale=LANES, contact=INT, edge=INT), EDGES * contacts),
    )
