"""Static ground: a chain of thin edges over evenly spaced heights, and upright boxes. Each lane has its own."""

from evosoma.math import minimum, where
from evosoma.simd import FLOAT, INT, Lanes, Pointer, inline, record
from evosoma.tasks.physics.plane import Vector, cross

MAX_HEIGHTS, MAX_BOXES = 200, 48

BOUNDS = record(left=FLOAT, bottom=FLOAT, right=FLOAT, top=FLOAT)
_HEIGHTS = (FLOAT, MAX_HEIGHTS)
GROUND = record(spacing=FLOAT, heights=INT, boxes=INT, x=_HEIGHTS, y=_HEIGHTS, box=(BOUNDS, MAX_BOXES))
"""x[i] is i·spacing. Boxes go from left to right."""


@inline
def edges_between(ground: Pointer, left: float, right: float) -> tuple[int, int]:
    """The range of edges that reach between two x. It is empty for a NaN."""
    if not (left <= ground.x[ground.heights - 1] and right >= 0):
        return 0, 0
    first, last = max(left / ground.spacing - 1e-3, 0.0), min(right / ground.spacing + 1e-3, ground.heights - 2.0)
    return int(first), int(last) + 1


@inline
def _nearer(fraction: Lanes, rays: Vector, a: Vector, b: Vector) -> Lanes:
    """`fraction`, or less where a ray from the origin crosses the segment from a to b."""
    side_a, side_b = cross(rays, a), cross(rays, b)
    reach = cross(a, b) / (side_b - side_a)
    return where((side_a * side_b <= 0.0) & (reach >= 0.0), minimum(fraction, reach), fraction)


@inline
def cast(ground: Pointer, x: float, y: float, rays: Vector, reach: float) -> Lanes:
    """The share of each ray from (x, y) that is clear. Rays point down and to the right, by at most `reach`."""
    fraction = 0.0 * rays[0] + 1.0
    first, end = edges_between(ground, x, x + reach)
    for i in range(first, end):
        a, b = (ground.x[i] - x, ground.y[i] - y), (ground.x[i + 1] - x, ground.y[i + 1] - y)
        fraction = _nearer(fraction, rays, a, b)
    for i in range(ground.boxes):
        box = ground.box[i]
        if box.right >= x and box.left <= x + reach:
            corner = box.left - x, box.top - y
            fraction = _nearer(fraction, rays, corner, (box.right - x, corner[1]))
            fraction = _nearer(fraction, rays, corner, (corner[0], box.bottom - y))
    return fraction
