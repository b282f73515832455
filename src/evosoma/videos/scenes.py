"""The environment that a network is filmed in, and a picture of it at any step."""

import contextlib
import os
from collections import deque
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
from evosoma.tasks.bridge import GymnasiumTask
from evosoma.tasks.environments import LaneEnv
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

    def see(self, observation: Any) -> None:
        self.observation = observation

    def picture(self, action: Any) -> Image.Image:
        raise NotImplementedError


class Rendered(Scene):
    """As the environment draws itself."""

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self.rate = env.metadata.get("render_fps") or self.rate

    def picture(self, action: Any) -> Image.Image:
        pixels = np.asarray(self.env.render())
        if pixels.ndim != 3 or pixels.shape[2] not in (3, 4):
            raise InputError(f"its render() gave the shape {pixels.shape}; make it give height × width × 3 bytes")
        return ImageOps.pad(Image.fromarray(pixels[..., :3].astype(np.uint8)), SIZE, color=TINT)


class Traces(Scene):
    """For an environment that cannot draw itself: its first observed values over the last steps."""

    SHOWN, STEPS, LEFT = 8, 200, 120

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self._history: deque[np.ndarray] = deque(maxlen=self.STEPS)

    def see(self, observation: Any) -> None:
        flat = np.asarray(gymnasium.spaces.flatten(self.env.observation_space, observation), float)
        self._history.append(np.nan_to_num(flat[: self.SHOWN], posinf=0, neginf=0))

    def picture(self, action: Any) -> Image.Image:
        canvas, traces = Canvas(*SIZE, TINT), np.transpose(self._history)
        pitch, x = (HEIGHT - 30) / len(traces), np.linspace(self.LEFT, WIDTH - 15, self.STEPS)[-traces.shape[1] :]
        for index, trace in enumerate(traces):
            middle, reach = (index + 0.5) * pitch + 5, abs(trace).max() or 1
            canvas.text(12, middle - 8, f"observation {index}")
            canvas.text(12, middle + 8, f"{trace[-1]:.3g}", INK)
            canvas.line([self.LEFT, middle, WIDTH - 15, middle], RULE)
            canvas.line(np.c_[x, middle - 0.42 * pitch * trace / reach], BLUE, 1.5)
        canvas.text((self.LEFT + WIDTH) / 2, HEIGHT - 14, f"the last {self.STEPS} steps", align="m")
        return canvas.picture()


class Cart(Scene):
    """The swing-up, with the force on the cart and the trail of the pole's tip."""

    rate = 1 / swingup.TICK
    METRE, RAIL, TRAIL = 110, 190, 24  # pixels, pixels from the top, steps
    POLE = 2 * swingup.LENGTH * METRE

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self._tips: deque[tuple[float, float]] = deque(maxlen=self.TRAIL)
        self._track = track = Canvas(*SIZE, TINT)
        ends = WIDTH / 2 + self.METRE * swingup.TRACK * np.array([-1, 1])
        track.line([ends[0], self.RAIL, ends[1], self.RAIL], GREY, 2)
        for end in ends:
            track.line([end, self.RAIL - 12, end, self.RAIL + 12], GREY, 3)
        for metres in range(-2, 3):
            x = WIDTH / 2 + self.METRE * metres
            track.line([x, HEIGHT - 40, x, HEIGHT - 32], GREY)
            track.text(x, HEIGHT - 20, f"{metres} m".replace("-", "−"), align="m")

    def see(self, observation: Any) -> None:
        position, _, cos, sin, _ = np.nan_to_num(observation).tolist()
        self._x = WIDTH / 2 + self.METRE * position
        self._tips.append((self._x - self.POLE * sin, self.RAIL - self.POLE * cos))

    def picture(self, action: Any) -> Image.Image:
        canvas, x, y, push = self._track.copy(), self._x, self.RAIL, float(np.nan_to_num(action[0]))
        canvas.line(self._tips, RULE, 3)
        side, tip = np.sign(push), x + np.sign(push) * 32 + 45 * push
        canvas.line([x, y, tip, y], ORANGE, 5)
        canvas.polygon([tip, y - 8, tip + 12 * side, y, tip, y + 8], ORANGE)
        canvas.box((x - 28, y - 14, 56, 28), INK, radius=6)
        canvas.line([(x, y), self._tips[-1]], BLUE, 8)
        canvas.disc(*self._tips[-1], 7, BLUE)
        canvas.disc(x, y, 7, BLUE)
        canvas.disc(x, y, 3, PAPER)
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
    return Rendered(TransformAction(env, lambda action: strength * action, None))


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
