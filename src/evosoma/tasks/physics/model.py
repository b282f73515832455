"""The description of a jointed body with two feet, and the record of a world that simulates 64 copies of it."""

from typing import NamedTuple

import numpy as np

from evosoma.simd import INT, lanes, record
from evosoma.tasks.physics.bodies import VELOCITY_ITERATIONS, mass_of
from evosoma.tasks.physics.ground import GROUND
from evosoma.tasks.physics.joints import joint_record
from evosoma.tasks.physics.links import SHAPE, link_record, shape_of

WIDTH, PACKS = 16, 4  # lanes in a pack, and packs that step together
SLOTS = WIDTH * PACKS  # At most 64: a set of slots is the bits of one word.
LANES = lanes(WIDTH)


class Link(NamedTuple):
    corners: np.ndarray  # m, anticlockwise
    density: float  # kg/m²
    friction: float


class Joint(NamedTuple):
    """Joint j holds link j + 1 to the link `parent`. Each anchor is in the frame of its link's corners."""

    parent: int
    parent_anchor: tuple[float, float]  # m
    anchor: tuple[float, float]  # m
    reference: float  # rad: the angle between the links that counts as zero
    limits: tuple[float, float]  # rad


class Model(NamedTuple):
    links: tuple[Link, ...]
    joints: tuple[Joint, ...]
    joint_order: tuple[int, ...]  # in which Box2D solves them: its search of the island from the last link
    feet: tuple[int, int]  # the links that touch the ground most often
    ground_friction: float
    sleeps: bool = False

    def world_record(self) -> np.dtype:
        links, joints = len(self.links), len(self.joints)
        pack = record(
            joint=(joint_record(WIDTH), joints),
            link=(link_record(WIDTH), links),
            solved=LANES,  # 1 where the position solver has converged
            rest_time=LANES,  # s for which every link has been slow enough to sleep
            links=INT,  # Loops over a constant would be unrolled, which triples the time to compile.
            velocity_iterations=INT,
            parent=(INT, joints),
            joint_order=(INT, joints),
            feet=(INT, 2),
            shape=(SHAPE, links),
            ground=(GROUND, WIDTH),
        )
        # The last pack is spare, for lane compaction.
        return record(pack=(pack, PACKS + 1), packs=INT, sleeps=INT, queue=(INT, SLOTS), queued=INT)

    def write(self, world: np.ndarray, iterations: float = 1.0) -> None:
        """Write what never changes into an array of one world record, with that share of the velocity iterations.

        The position iterations stay whole: with fewer, the first step would leave the legs in another pose.
        """

        def fill(records: np.ndarray, **values: float) -> None:
            for name, value in values.items():
                records[name]["lane"] = value

        packs, masses = world["pack"][0], [mass_of(link.corners, density=link.density) for link in self.links]
        world["packs"], world["sleeps"] = PACKS, self.sleeps
        packs["links"], packs["joint_order"], packs["feet"] = len(self.links), self.joint_order, self.feet
        packs["velocity_iterations"] = np.ceil(iterations * VELOCITY_ITERATIONS)
        for i, (link, mass) in enumerate(zip(self.links, masses)):
            packs["shape"][:, i] = shape_of(link.corners - mass.centre)
            fill(packs["link"][:, i], friction=np.sqrt(self.ground_friction * link.friction))
            fill(packs["link"]["body"][:, i], inverse_mass=1 / mass.mass, inverse_inertia=1 / mass.inertia)
        for j, (parent, a, b, reference, (lower, upper)) in enumerate(self.joints):
            (ax, ay), (bx, by) = np.subtract(a, masses[parent].centre), np.subtract(b, masses[j + 1].centre)
            packs["parent"][:, j] = parent
            fill(packs["joint"][:, j], anchor_ax=ax, anchor_ay=ay, anchor_bx=bx, anchor_by=by)
            fill(packs["joint"][:, j], reference=reference, lower=lower, upper=upper)
