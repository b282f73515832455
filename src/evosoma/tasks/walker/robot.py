"""The walker's body, a hull and two legs of a thigh and a shin, and its velocity solver."""

import numpy as np

from evosoma.simd import Mask, Pointer, routine
from evosoma.tasks.physics.bodies import TICK, mass_of, set_velocity, velocity
from evosoma.tasks.physics.contacts import prepare_contacts, solve_contact_velocity
from evosoma.tasks.physics.joints import solve_joint_velocity
from evosoma.tasks.physics.links import box
from evosoma.tasks.physics.model import Joint, Link, Model
from evosoma.tasks.physics.world import prepare_joints
from evosoma.tasks.walker.terrain import LEVEL, SCALE, SPACING, START_PAD

HULL, LEFT_THIGH, LEFT_SHIN, RIGHT_THIGH, RIGHT_SHIN = range(5)
LEFT_HIP, LEFT_KNEE, RIGHT_HIP, RIGHT_KNEE = range(JOINTS := 4)  # in the order of the actions

LEG_WIDTH, LEG_LENGTH, HIP_DROP = 8 / SCALE, 34 / SCALE, 8 / SCALE  # m
SPLAY = 0.05  # rad: each leg starts this far from upright, and its hip counts its angle from there

_HULL = Link(np.array([(34, -8), (34, 1), (6, 9), (-30, 9), (-30, -8)]) / SCALE, density=5.0, friction=0.1)
_LEG = [Link(box(share * LEG_WIDTH, LEG_LENGTH), density=1.0, friction=0.2) for share in (1, 0.8)]
_TOP, _BOTTOM = (0, LEG_LENGTH / 2), (0, -LEG_LENGTH / 2)
_HIPS = [Joint(HULL, (0, -HIP_DROP), _TOP, splay, limits=(-0.8, 1.1)) for splay in (-SPLAY, SPLAY)]
_KNEES = [Joint(thigh, _BOTTOM, _TOP, 0.0, limits=(-1.6, -0.1)) for thigh in (LEFT_THIGH, RIGHT_THIGH)]
MODEL = Model(
    links=(_HULL, *_LEG, *_LEG),
    joints=(_HIPS[0], _KNEES[0], _HIPS[1], _KNEES[1]),
    joint_order=(RIGHT_KNEE, RIGHT_HIP, LEFT_HIP, LEFT_KNEE),
    feet=(LEFT_SHIN, RIGHT_SHIN),
    ground_friction=2.5,
)
HULL_CENTRE = mass_of(_HULL.corners, density=_HULL.density).centre  # m from the point that the task follows

_X, _Y = SPACING * START_PAD / 2, LEVEL + 2 * LEG_LENGTH
SPAWN = (
    (_X + HULL_CENTRE[0], _Y + HULL_CENTRE[1], 0.0),
    *((_X, _Y + HIP_DROP - lengths * LEG_LENGTH, angle) for angle in (-SPLAY, SPLAY) for lengths in (0.5, 1.5)),
)
"""x, y and angle of each link. The legs start two hip drops too high, and the first step pulls them into place."""


@routine
def solve_velocity(pack: Pointer, used: Mask) -> None:
    link, joint, warm = pack.link, pack.joint, TICK > 0
    hull, left_thigh, left_shin = link[HULL], link[LEFT_THIGH], link[LEFT_SHIN]
    right_thigh, right_shin = link[RIGHT_THIGH], link[RIGHT_SHIN]
    on_hull = prepare_contacts(hull, warm)
    on_lt, on_ls = prepare_contacts(left_thigh, warm), prepare_contacts(left_shin, warm)
    on_rt, on_rs = prepare_contacts(right_thigh, warm), prepare_contacts(right_shin, warm)
    prepare_joints(pack)

    # The velocities are values, not fields, so that they can stay in registers.
    h, lt, ls = velocity(hull.body), velocity(left_thigh.body), velocity(left_shin.body)
    rt, rs = velocity(right_thigh.body), velocity(right_shin.body)
    # The left leg runs one iteration behind the right. No result changes, but neighbouring lines need not wait.
    iterations = pack.velocity_iterations
    for n in range(iterations + 1):
        right, left = n < iterations, n > 0
        if left:
            h, lt = solve_joint_velocity(joint[LEFT_HIP], hull.body, left_thigh.body, h, lt)
        if right:
            rt, rs = solve_joint_velocity(joint[RIGHT_KNEE], right_thigh.body, right_shin.body, rt, rs)
        if left:
            h = solve_contact_velocity(hull, on_hull, h)
            lt, ls = solve_joint_velocity(joint[LEFT_KNEE], left_thigh.body, left_shin.body, lt, ls)
        if right:
            rs = solve_contact_velocity(right_shin, on_rs, rs)
            h, rt = solve_joint_velocity(joint[RIGHT_HIP], hull.body, right_thigh.body, h, rt)
            rt = solve_contact_velocity(right_thigh, on_rt, rt)
        if left:
            lt = solve_contact_velocity(left_thigh, on_lt, lt)
            ls = solve_contact_velocity(left_shin, on_ls, ls)
    set_velocity(hull.body, h)
    set_velocity(left_thigh.body, lt)
    set_velocity(left_shin.body, ls)
    set_velocity(right_thigh.body, rt)
    set_velocity(right_shin.body, rs)
