"""The scene of the swing-up."""

from collections import deque

import numpy as np
from PIL import Image

from evosoma.common.palette import BLUE, GREY, INK, ORANGE, PAPER, RULE, TINT
from evosoma.loop.driver import Loop
from evosoma.tasks import swingup
from evosoma.tasks.task import Task
from evosoma.videos.canvas import Canvas
from evosoma.videos.scenes import HEIGHT, SIZE, WIDTH, Scene


class Cart(Scene):
    """The swing-up to scale, with the force on the cart and the trail of the pole's tip. The view follows halfway."""

    rate = 1 / swingup.TICK
    METRE, RAIL, TRAIL = 220, 185, 24  # pixels, pixels from the top, steps

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._tips: deque[tuple[float, float]] = deque(maxlen=self.TRAIL)

    def see(self, loop: Loop) -> None:
        self._position, _, cos, sin, _ = loop.policy.observations[0].tolist()
        self._push = float(loop.policy.actions[0, 0])
        self._tips.append((self._position - swingup.LENGTH * sin, -swingup.LENGTH * cos))

    def picture(self) -> Image.Image:
        canvas, zero, y = Canvas(*SIZE, TINT), (WIDTH - self.METRE * self._position) / 2, self.RAIL
        ends = zero + self.METRE * swingup.TRACK * np.array([-1, 1])
        canvas.line([ends[0], y, ends[1], y], GREY, 2)
        for end in ends:
            canvas.line([end, y - 14, end, y + 14], GREY, 4)
        for metres in range(-2, 3):
            mark = zero + self.METRE * metres
            canvas.line([mark, HEIGHT - 40, mark, HEIGHT - 32], GREY)
            canvas.text(mark, HEIGHT - 20, f"{metres} m".replace("-", "−"), align="m")
        x, tips = zero + self.METRE * self._position, self.METRE * np.array(self._tips) + [zero, y]
        canvas.line(tips, RULE, 3)
        side = np.sign(self._push)
        arrow = x + 32 * side + 45 * self._push
        canvas.line([x, y, arrow, y], ORANGE, 5)
        canvas.polygon([arrow, y - 8, arrow + 12 * side, y, arrow, y + 8], ORANGE)
        canvas.box((x - 30, y - 15, 60, 30), INK, radius=6)
        canvas.line([(x, y), tips[-1]], BLUE, 8)
        for (left, top), radius, colour in ((tips[-1], 4, BLUE), ((x, y), 7, BLUE), ((x, y), 3, PAPER)):
            canvas.disc(left, top, radius, colour)
        return canvas.picture()
