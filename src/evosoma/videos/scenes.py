"""A picture of a task at any step of an episode."""

import contextlib
import functools
from collections import defaultdict, deque

import numpy as np
from PIL import Image, ImageOps

from evosoma.common.palette import BLUE, INK, ORANGE, RULE, TINT
from evosoma.common.watchdog import Watchdog
from evosoma.errors import InputError
from evosoma.loop.driver import Loop
from evosoma.loop.task_batch import TaskBatch
from evosoma.tasks.gymnasium_batch import GymnasiumBatch
from evosoma.tasks.gymnasium_task import GymnasiumTask
from evosoma.tasks.task import Task
from evosoma.videos.canvas import Canvas

SIZE = WIDTH, HEIGHT = 600, 400  # pixels, as Gymnasium's own


class Scene:
    """`rate` is in steps a second. `batch` is one to play in place of the task's usual one."""

    rate = 50.0
    batch: TaskBatch | None = None

    def __init__(self, task: Task) -> None:
        pass

    def see(self, loop: Loop) -> None:
        """Called at every step, once the brain has acted, and `picture` at some."""

    def picture(self) -> Image.Image:
        raise NotImplementedError


class Rendered(Scene):
    """As the environment draws itself."""

    batch: GymnasiumBatch

    def __init__(self, task: GymnasiumTask, rate: float | None) -> None:
        self.rate = rate or self.rate
        self.batch = GymnasiumBatch(task, functools.partial(task.make, render_mode="rgb_array"))

    def picture(self) -> Image.Image:
        pixels = np.asarray(self.batch.env.render())
        if pixels.ndim != 3 or pixels.shape[2] not in (3, 4):
            raise InputError(f"its render() gave the shape {pixels.shape}; make it give height × width × 3 bytes")
        return ImageOps.pad(Image.fromarray(pixels[..., :3].astype(np.uint8)), SIZE, color=TINT)


class Camera(Scene):
    """The picture that the brain sees."""

    def __init__(self, task: Task) -> None:
        self._shape = task.spaces()[0].shape or ()

    def see(self, loop: Loop) -> None:
        self._pixels = loop.policy.observations[0].reshape(self._shape).copy()

    def picture(self) -> Image.Image:
        return ImageOps.pad(Image.fromarray(self._pixels), SIZE, color=TINT)


class Traces(Scene):
    """For an environment that cannot draw itself: its first observed values and actions over the last steps."""

    OBSERVED, ACTED, STEPS = 6, 3, 200
    LEFT, RIGHT = 120, WIDTH - 15  # pixels

    def __init__(self, task: Task) -> None:
        self._traces: dict[tuple[str, str], deque[float]] = defaultdict(lambda: deque(maxlen=self.STEPS))

    def see(self, loop: Loop) -> None:
        observed, acted = loop.policy.observations[0, : self.OBSERVED], loop.policy.actions[0, : self.ACTED]
        for kind, colour, values in (("observation", BLUE, observed), ("action", ORANGE, acted)):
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


def environment_scene(task: GymnasiumTask) -> Scene:
    metadata = getattr(task.spec.entry_point, "metadata", {})
    if "rgb_array" not in metadata.get("render_modes", ()) or not metadata.get("render_fps"):
        with Watchdog(task.timeout), contextlib.closing(task.make()) as env:  # An entry point may be a function.
            metadata = env.metadata
    return (
        Rendered(task, metadata.get("render_fps")) if "rgb_array" in metadata.get("render_modes", ()) else Traces(task)
    )
