"""The walker's body: a hull and two legs of a thigh and a shin, and the records that hold them."""

from typing import NamedTuple

import numpy as np

from evosoma.simd import FLOAT, INT, lanes, record
from evosoma.tasks.physics.bodies import mass_of
from evosoma.tasks.physics.ground import GROUND
from evosoma.tasks.physics.joints import joint_record
from evosoma.tasks.physics.limbs import SHAPE, limb_record, shape_of
from evosoma.tasks.walker.terrain import LEVEL, SCALE, SPACING, START_PAD

WIDTH, PACKS = 16, 4  # lanes in a pack, and packs that step together
WALKERS = WIDTH * PACKS  # At most 64: a set of them is the bits of one word.

HULL, LEFT_THIGH, LEFT_SHIN, RIGHT_THIGH, RIGHT_SHIN = range(LIMBS := 5)
LEFT_HIP, LEFT_KNEE, RIGHT_HIP, RIGHT_KNEE = range(JOINTS := 4)
"""In the order of the actions. Joint j carries limb j + 1."""

LEG_WIDTH, LEG_LENGTH, HIP_DROP = 8 / SCALE, 34 / SCALE, 8 / SCALE  # m
SPLAY = 0.05  # rad: each leg starts this far from upright, and its hip counts its angle from there
GROUND_FRICTION = 2.5


class _Part(NamedTuple):
    corners: np.ndarray  # m
    density: float  # kg/m²
    friction: float


def _leg(width: float) -> _Part:
    return _Part(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, LEG_LENGTH / 2), 1.0, 0.2)


_HULL = _Part(np.array([(34, -8), (34, 1), (6, 9), (-30, 9), (-30, -8)]) / SCALE, 5.0, 0.1)
_PARTS = (_HULL, *2 * (_leg(LEG_WIDTH), _leg(0.8 * LEG_WIDTH)))
HULL_CENTRE = mass_of(_HULL.corners, density=_HULL.density).centre  # m from the point that the task follows

_X, _Y = SPACING * START_PAD / 2, LEVEL + 2 * LEG_LENGTH
SPAWN = (
    (_X + HULL_CENTRE[0], _Y + HULL_CENTRE[1], 0.0),
    *((_X, _Y + HIP_DROP - lengths * LEG_LENGTH, angle) for angle in (-SPLAY, SPLAY) for lengths in (0.5, 1.5)),
)
"""x, y and angle of each limb. The legs start two hip drops too high, and the first step pulls them into place."""

_LANES = lanes(WIDTH)
START = record(ground=GROUND, push=FLOAT, strength=(FLOAT, 2))
PACK = record(
    x=_LANES,
    y=_LANES,
    strength=(_LANES, 2),
    age=_LANES,
    joint=(joint_record(WIDTH), JOINTS),
    limb=(limb_record(WIDTH), LIMBS),
    limbs=INT,  # Loops over a constant would be unrolled, which triples the time to compile.
    shape=(SHAPE, LIMBS),
    ground=(GROUND, WIDTH),
)
STATE = record(
    pack=(PACK, PACKS + 1),  # The last is the solvers' bench.
    packs=INT,
    reward=(FLOAT, WALKERS),
    fall_reward=FLOAT,
    weak_after=FLOAT,
    queue=(INT, WALKERS),
    queued=INT,
)


def assemble(state: np.ndarray) -> None:
    """Write what never changes into an array of one state record."""

    def fill(records: np.ndarray, **values: float) -> None:
        for name, value in values.items():
            records[name]["lane"] = value

    packs = state["pack"][0]
    state["packs"], packs["limbs"] = PACKS, LIMBS
    for i, part in enumerate(_PARTS):
        mass = mass_of(part.corners, density=part.density)
        packs["shape"][:, i] = shape_of(part.corners - mass.centre)
        fill(packs["limb"][:, i], friction=np.sqrt(GROUND_FRICTION * part.friction))
        fill(packs["limb"]["body"][:, i], inverse_mass=1 / mass.mass, inverse_inertia=1 / mass.inertia)
    fill(packs["joint"], anchor_by=LEG_LENGTH / 2)
    for hip, knee, splay in ((LEFT_HIP, LEFT_KNEE, -SPLAY), (RIGHT_HIP, RIGHT_KNEE, SPLAY)):
        fill(packs["joint"][:, hip], anchor_ax=-HULL_CENTRE[0], anchor_ay=-HIP_DROP - HULL_CENTRE[1])
        fill(packs["joint"][:, hip], reference=splay, lower=-0.8, upper=1.1)
        fill(packs["joint"][:, knee], anchor_ay=-LEG_LENGTH / 2, lower=-1.6, upper=-0.1)
