"""The records of a link: a convex body together with its pairs and contacts with the ground."""

import numpy as np
from numpy.typing import ArrayLike

from evosoma.simd import FLOAT, INT, Pointer, inline, lanes, record
from evosoma.tasks.physics.bodies import LINEAR_SLOP, body_record
from evosoma.tasks.physics.plane import Vector

SKIN = 2 * LINEAR_SLOP  # m around every shape
MAX_CORNERS = 6
MAX_PAIRS = 16  # pieces of ground near one link; further ones are ignored
MAX_CONTACTS = 8  # pieces that push on one link; likewise

_CORNER = record(x=FLOAT, y=FLOAT, normal_x=FLOAT, normal_y=FLOAT)
SHAPE = record(corners=INT, radius=FLOAT, corner=(_CORNER, MAX_CORNERS + 1))
"""Anticlockwise about the centre of mass, the first corner repeated at the end. A normal is the next face's."""


def box(width: float, height: float) -> np.ndarray:
    return np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, height / 2)


def shape_of(corners: ArrayLike) -> np.ndarray:
    points = np.asarray(corners, float)
    along = np.roll(points, -1, axis=0) - points
    normals = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
    shape = np.zeros((), SHAPE)
    shape["corners"], shape["radius"] = len(points), np.linalg.norm(points, axis=1).max()
    shape["corner"] = [(*points[i % len(points)], *normals[i % len(points)]) for i in range(MAX_CORNERS + 1)]
    return shape


@inline
def corner(shape: Pointer, i: int) -> Vector:
    return shape.corner[i].x, shape.corner[i].y


@inline
def face_normal(shape: Pointer, i: int) -> Vector:
    return shape.corner[i].normal_x, shape.corner[i].normal_y


def link_record(width: int) -> np.dtype:
    """Counts, indices and flags are lanes too, of whole numbers."""

    def fields(names: str) -> dict[str, np.dtype]:
        return dict.fromkeys(names.split(), lanes(width))

    # A piece of ground near the link. In its own frame, which has its origin at (x, y) and its first axis along
    # (cos, sin), it is the rectangle from (0, 0) to (length, thickness). An edge has no thickness.
    pair = record(**fields("piece x y cos sin length thickness touching impacts missed"))
    # Impulses along the normal and the tangent, which the next step starts from if it finds the same feature.
    impulse = fields("feature normal friction")
    point = record(**impulse, **fields("x y normal_arm friction_arm friction_mass"))
    # Up to two points against a plane. The plane is the ground's and the points are in the link's frame or, if
    # `flipped`, the plane is in the link's frame and the points are the ground's.
    contact = record(
        **fields("points flipped plane_x plane_y plane_normal_x plane_normal_y"),
        **fields("normal_x normal_y first_mass second_mass first_coupling second_coupling block_first block_second"),
        point=(point, 2),
    )
    return record(
        body=body_record(width),
        **fields("friction grounded has_touched"),
        **fields("last_x last_y last_angle"),  # where its sweep began
        **fields("left bottom right top"),  # its fat bounding box, which changes only when it is left
        **fields("pairs contacts stored_points"),
        pair=(pair, MAX_PAIRS),
        contact=(contact, MAX_CONTACTS),
        stored=(record(**impulse), 2 * MAX_CONTACTS),
    )
