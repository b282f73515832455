"""The broad phase: which pieces of ground are near a link.

Box2D's rule for its fat bounds is kept exactly, because it orders the pairs: newest first. That is the order in
which contacts are solved, and in which they begin and end.
"""

import numpy as np

from evosoma.math import maximum, minimum, sqrt, where
from evosoma.simd import Lanes, Mask, Pointer, inline, routine
from evosoma.tasks.physics.ground import MAX_BOXES, edges_between
from evosoma.tasks.physics.links import MAX_PAIRS, SKIN, corner
from evosoma.tasks.physics.plane import Vector, rotated, rotation

MARGIN = 0.1  # m added to every side of fat bounds
PREDICTION = 2.0  # steps of motion that they also hold
_REACH = np.float32(MARGIN + SKIN)  # m: the ground's bounds are fat too


@inline
def extent(shape: Pointer, centre: Vector, turn: Vector) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The left, bottom, right and top of a shape."""
    left, bottom = right, top = rotated(turn, corner(shape, 0))
    for i in range(1, shape.corners):
        x, y = rotated(turn, corner(shape, i))
        left, bottom, right, top = minimum(left, x), minimum(bottom, y), maximum(right, x), maximum(top, y)
    return centre[0] + left, centre[1] + bottom, centre[0] + right, centre[1] + top


@routine
def update_bounds(link: Pointer, shape: Pointer) -> Mask:
    """Make the fat bounds hold the link's sweep. Gives the lanes where they changed."""
    body = link.body
    before = extent(shape, (link.last_x, link.last_y), rotation(link.last_angle))
    after = extent(shape, (body.x, body.y), rotation(body.angle))
    left, bottom = minimum(before[0], after[0]) - SKIN, minimum(before[1], after[1]) - SKIN
    right, top = maximum(before[2], after[2]) + SKIN, maximum(before[3], after[3]) + SKIN
    escaped = (left < link.left) | (bottom < link.bottom) | (right > link.right) | (top > link.top)
    x, y = PREDICTION * (body.x - link.last_x), PREDICTION * (body.y - link.last_y)
    link.left = where(escaped, left - MARGIN + minimum(x, 0.0), link.left)
    link.bottom = where(escaped, bottom - MARGIN + minimum(y, 0.0), link.bottom)
    link.right = where(escaped, right + MARGIN + maximum(x, 0.0), link.right)
    link.top = where(escaped, top + MARGIN + maximum(y, 0.0), link.top)
    return escaped


@inline
def _overlaps(link: Pointer, ground: Pointer, piece: int) -> bool:
    """Pieces are numbered in Box2D's order of creation: the boxes, then from MAX_BOXES the edges."""
    if piece < MAX_BOXES:
        box = ground.box[piece]
        left, bottom, right, top = box.left, box.bottom, box.right, box.top
    else:
        x, y = ground.x + (piece - MAX_BOXES), ground.y + (piece - MAX_BOXES)
        left, bottom, right, top = x[0], minimum(y[0], y[1]), x[1], maximum(y[0], y[1])
    across = (left - _REACH <= link.right) & (right + _REACH >= link.left)
    return bool(across & (bottom - _REACH <= link.top) & (top + _REACH >= link.bottom))


@inline
def _copy_pair(to: Pointer, pair: Pointer) -> None:
    to.piece, to.x, to.y, to.cos, to.sin = pair.piece, pair.x, pair.y, pair.cos, pair.sin
    to.length, to.thickness, to.touching, to.impacts = pair.length, pair.thickness, pair.touching, pair.impacts


@inline
def _create(pair: Pointer, ground: Pointer, piece: int) -> None:
    pair.piece = piece
    pair.touching = pair.impacts = 0.0
    if piece < MAX_BOXES:
        box = ground.box[piece]
        pair.x, pair.y, pair.cos, pair.sin = box.right, box.bottom, 0.0, 1.0
        pair.length, pair.thickness = box.top - box.bottom, box.right - box.left
    else:
        x, y = ground.x + (piece - MAX_BOXES), ground.y + (piece - MAX_BOXES)
        run, rise = x[1] - x[0], y[1] - y[0]
        length = sqrt(run * run + rise * rise)
        pair.x, pair.y, pair.cos, pair.sin = x[0], y[0], run / length, rise / length
        pair.length, pair.thickness = length, 0.0


@routine
def update_pairs(link: Pointer, ground: Pointer) -> None:
    """Bring one lane's pairs up to date with its fat bounds."""
    count = 0
    for i in range(int(link.pairs[0])):
        if _overlaps(link, ground, int(link.pair[i].piece[0])):
            if count < i:
                _copy_pair(link.pair[count], link.pair[i])
            count += 1
    first, end = edges_between(ground, link.left[0] - _REACH, link.right[0] + _REACH)
    for n in range(ground.boxes + end - first):
        piece = n if n < ground.boxes else MAX_BOXES + first + n - ground.boxes
        if count < MAX_PAIRS and _overlaps(link, ground, piece):
            known = False
            for i in range(count):
                known |= bool(link.pair[i].piece == piece)
            if not known:
                for i in range(count, 0, -1):
                    _copy_pair(link.pair[i], link.pair[i - 1])
                _create(link.pair[0], ground, piece)
                count += 1
    link.pairs = count
