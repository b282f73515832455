"""A MuJoCo model in its reference pose, seen in the plane that it moves in."""

from typing import Any

import numpy as np

from evosoma.tasks.planar.records import WORLD

ALIGNED = 1e-9  # the most that a unit vector or a length in metres may stray, and still count as exact
PLANES = (np.eye(3)[[0, 2]], np.eye(3)[[0, 1]], np.eye(3)[[1, 2]])
"""The planes of the world's axes, each as its two axes. In any other, MuJoCo's friction pyramids would lie askew."""


class Unsupported(Exception):
    """The model uses something that the simulator lacks. The message completes "the twin cannot stand in, because"."""


class Geometry:
    """For a model whose joints are all hinges and slides."""

    def __init__(self, model: Any) -> None:
        import mujoco

        self.model, self.pose = model, mujoco.MjData(model)
        mujoco.mj_kinematics(model, self.pose)
        self.hinged = model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE
        for self.axes in PLANES:
            self.normal = np.cross(*self.axes)
            slides, hinges = self.pose.xaxis[~self.hinged], self.pose.xaxis[self.hinged]
            if self.in_plane(slides) and self.upright(hinges):
                break
        else:
            raise Unsupported("its joints do not keep the model in the xz, xy or yz plane")
        self.body_link = np.full(model.nbody, WORLD)
        for body in range(1, model.nbody):
            joints = model.body_jntnum[body]
            inherited = self.body_link[model.body_parentid[body]]
            self.body_link[body] = model.body_jntadr[body] + joints if joints else inherited
        # A slide's anchor has no effect, and may be far from its body.
        anchors = np.where(self.hinged[:, None], self.pose.xanchor, self.pose.xpos[model.jnt_bodyid])
        self.origins = self.flat(np.vstack([np.zeros(3), anchors]))
        self.signs = np.where(self.hinged, np.sign(self.pose.xaxis @ self.normal), 1.0)

    def flat(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.axes.T

    def in_plane(self, vectors: np.ndarray) -> bool:
        return bool(np.all(abs(vectors @ self.normal) < ALIGNED))

    def upright(self, vectors: np.ndarray) -> bool:
        """Whether they are all at right angles to the plane."""
        return bool(np.all(abs(self.flat(vectors)) < ALIGNED))

    def fixed_to(self, body: int, point: np.ndarray) -> tuple[int, np.ndarray]:
        """A body's link, and a point of the world as seen from that link's origin."""
        link = self.body_link[body]
        return link, self.flat(point) - self.origins[link]

    def named(self, kind: str, index: int) -> str:
        """For messages: 'geom "foot"', or 'geom 3' if it has no name."""
        name = getattr(self.model, kind)(index).name
        return f'{kind} "{name}"' if name else f"{kind} {index}"
