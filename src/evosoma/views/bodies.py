"""The walker and the lander as their twins have them, for where Gymnasium cannot draw them."""

from typing import Any

import numpy as np
from PIL import Image

from evosoma.common.palette import BLUE, GREY, INK, ORANGE, RULE, TINT
from evosoma.loop.driver import Loop
from evosoma.tasks.physics.bodies import TICK
from evosoma.videos.canvas import Canvas
from evosoma.videos.scenes import HEIGHT, SIZE, WIDTH, Scene

METRE = 30  # pixels, as in Gymnasium


class LanderScene(Scene):
    rate = 1 / TICK

    def see(self, loop: Loop) -> None:
        batch: Any = loop.task
        self._pack = batch.state["world"]["pack"][0, 0]

    def left(self, x: float) -> float:
        """The left edge of the view, in m, while the first link is at x."""
        return 0.0

    def picture(self) -> Image.Image:
        canvas, ground, bodies = Canvas(*SIZE, TINT), self._pack["ground"][0], self._pack["link"]["body"]
        x, y, angle = (bodies[name]["lane"][:, 0] for name in ("x", "y", "angle"))

        def fill(corners: Any, colour: str) -> None:
            points = METRE * (np.asarray(corners) - self.left(x[0]))
            canvas.polygon(np.c_[points.real, HEIGHT - points.imag], colour)

        surface = (ground["x"] + 1j * ground["y"])[: ground["heights"]]
        fill([surface[0].real, *surface, surface[-1].real], RULE)
        for left, bottom, right, top in ground["box"][: ground["boxes"]].tolist():
            fill([complex(left, bottom), complex(right, bottom), complex(right, top), complex(left, top)], GREY)
        for i, shape in reversed(list(enumerate(self._pack["shape"]))):
            corners = (shape["corner"]["x"] + 1j * shape["corner"]["y"])[: shape["corners"]]
            colour = INK if i == 0 else BLUE if i <= len(x) // 2 else ORANGE
            fill(complex(x[i], y[i]) + corners * np.exp(1j * angle[i]), colour)
        return canvas.picture()


class WalkerScene(LanderScene):
    def left(self, x: float) -> float:
        return x - WIDTH / METRE / 5
