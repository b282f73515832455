"""The environment that a network is filmed in, and a picture of it at any step."""

import contextlib
import itertools
import os
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.wrappers import TransformAction
from PIL import Image, ImageOps

from evosoma.errors import InputError
from evosoma.looks import BLUE, GREY, INK, ORANGE, PAPER, RULE, TINT
from evosoma.simd import allocate
from evosoma.tasks import swingup
from evosoma.tasks.environments import LaneEnv
from evosoma.tasks.gymnasium_task import GymnasiumTask
from evosoma.tasks.task import LaneTask, Task
from evosoma.tasks.walker import Walker
from evosoma.videos.canvas import Canvas

SIZE = WIDTH, HEIGHT = 600, 400  # pixels, as Gymnasium's own
_HEADLESS = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}


class Scene:
    """`rate` is in steps a second."""

    rate = 50.0

    def __init__(self, env: gymnasium.Env) -> None:
        self.env = env

    def see(self, observation: Any, action: Any) -> None:
        """Called at every step, and `picture` at some."""

    def picture(self) -> Image.Image:
        raise NotImplementedError


class Rendered(Scene):
    """As the environment draws itself."""

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self.rate = env.metadata.get("render_fps") or self.rate

    def picture(self) -> Image.Image:
        pixels = np.asarray(self.env.render())
        if pixels.ndim != 3 or pixels.shape[2] not in (3, 4):
            raise InputError(f"its render() gave the shape {pixels.shape}; make it give height × width × 3 bytes")
        return ImageOps.pad(Image.fromarray(pixels[..., :3].astype(np.uint8)), SIZE, color=TINT)


class Traces(Scene):
    """For an environment that cannot draw itself: its first observed values and actions over the last steps."""

    OBSERVED, ACTED, STEPS = 6, 3, 200
    LEFT, RIGHT = 120, WIDTH - 15  # pixels

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self._traces: dict[tuple[str, str], deque[float]] = defaultdict(lambda: deque(maxlen=self.STEPS))

    def see(self, observation: Any, action: Any) -> None:
        observed = np.asarray(gymnasium.spaces.flatten(self.env.observation_space, observation))[: self.OBSERVED]
        for kind, colour, values in (
            ("observation", BLUE, observed),
            ("action", ORANGE, np.ravel(action)[: self.ACTED]),
        ):
            for index, value in enumerate(np.nan_to_num(values.astype(float), posinf=0, neginf=0)):
                self._traces[f"{kind} {index}", colour].append(value)

    def picture(self) -> Image.Image:
        canvas, pitch = Canvas(*SIZE, TINT), (HEIGHT - 30) / len(self._traces)
        for row, ((name, colour), history) in enumerate(self._traces.items()):
            trace, middle = np.array(history), (row + 0.5) * pitch + 5
            canvas.text(12, middle - 8, name)
            canvas.text(12, middle + 8, f"{trace[-1]:.3g}", INK)
            canvas.line([self.LEFT, middle, self.RIGHT, middle], RULE)
            x = np.linspace(self.LEFT, self.RIGHT, self.STEPS)[-len(trace) :]
            canvas.line(np.c_[x, middle - 0.42 * pitch * trace / (abs(trace).max() or 1)], colour, 1.5)
        canvas.text((self.LEFT + self.RIGHT) / 2, HEIGHT - 14, f"the last {self.STEPS} steps", align="m")
        return canvas.picture()


class Cart(Scene):
    """The swing-up to scale, with the force on the cart and the trail of the pole's tip. The view follows halfway."""

    rate = 1 / swingup.TICK
    METRE, RAIL, TRAIL = 220, 185, 24  # pixels, pixels from the top, steps

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self._tips: deque[tuple[float, float]] = deque(maxlen=self.TRAIL)

    def see(self, observation: Any, action: Any) -> None:
        self._position, _, cos, sin, _ = observation.tolist()
        self._push = float(action[0])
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


def _drawn(task: GymnasiumTask) -> Scene:
    modes = getattr(task.spec.entry_point, "metadata", {}).get("render_modes", ())
    if "rgb_array" not in modes:
        with contextlib.closing(task.make()) as env:  # An entry point may be a function, which states no modes.
            modes = env.metadata.get("render_modes", ())
    return Rendered(task.make(render_mode="rgb_array")) if "rgb_array" in modes else Traces(task.make())


def _altered_walker(task: Walker, seed: int) -> Scene:
    """An action sets a motor's torque, so Gymnasium's walker gets a weak leg when that leg's actions are scaled."""
    start = allocate(task.kernels().start)
    task.draw_start(seeding.np_random(seed)[0], start)
    strength = start["strength"].repeat(2).astype(np.float32)
    env = GymnasiumTask(name=task.original, steps=task.steps).make(render_mode="rgb_array")
    ages = itertools.count()
    return Rendered(
        TransformAction(env, lambda action: action if next(ages) < task.weak_after else strength * action, None)
    )


def _scene(task: Task, seed: int) -> Scene:
    if isinstance(task, Walker):
        return _altered_walker(task, seed)
    if isinstance(task, GymnasiumTask):
        return _drawn(task)
    if not isinstance(task, LaneTask):
        raise InputError(f'"{task.name}" cannot be filmed: it is neither a compiled task nor a Gymnasium environment')
    env = LaneEnv(task.name, **task.model_dump(exclude={"name"}))
    return Cart(env) if isinstance(task, swingup.SwingUp) else Traces(env)


@contextlib.contextmanager
def scene_of(task: Task, seed: int) -> Iterator[Scene]:
    """While it is open, pygame looks for no screen and no speaker."""
    added = {name: value for name, value in _HEADLESS.items() if name not in os.environ}
    os.environ.update(added)
    try:
        scene = _scene(task, seed)
        with contextlib.closing(scene.env):
            yield scene
    finally:
        for name in added:
            del os.environ[name]
