"""What a zoo or an arena looks like at one moment."""

from typing import NamedTuple

import numpy as np

from evosoma.tasks.zoo.state import COLUMNS, offset


class Snapshot(NamedTuple):
    """Maps are indexed [y, x], with y growing southwards."""

    things: np.ndarray
    """0 nothing, 1 wall, 2 prey, 3 predator, 4 neutral animal, whatever the species."""
    gums: np.ndarray
    visible: np.ndarray
    """The field of view: each column up to the first thing in it."""
    x: int
    y: int
    """At the end of an arena trial the robot may stand just outside the map."""
    heading: int
    gaze: int
    """Of the body and of the head: 0 north, 1 east, 2 south, 3 west."""
    points: int
    hurt: bool
    gained: int
    """What the last move brought: pain, and points from a gum or a prey."""


def snapshot(world: np.void) -> Snapshot:
    """Of a WORLD record."""
    x, y, heading, rows, columns = (int(world[name]) for name in ("x", "y", "heading", "rows", "columns"))
    things, gums = (world[name][: rows * columns].reshape(rows, columns) for name in ("things", "gums"))
    gaze, visible = (heading + int(world["neck"])) % 4, np.zeros((rows, columns), bool)
    for column, depth in enumerate(world["depths"]):
        for ahead in range(1, depth + 1):
            seen_x, seen_y = offset(x, y, gaze, ahead, column - COLUMNS // 2)
            if 0 <= seen_x < columns and 0 <= seen_y < rows:
                visible[seen_y, seen_x] = True
    feelings = int(world["points"]), bool(world["hurt"]), int(world["gained"])
    return Snapshot(world["kinds"]["role"][things], gums.astype(bool), visible, x, y, heading, gaze, *feelings)
