"""The frames of one episode: the task's scene, and the brain's activity beside it."""

import itertools
import math
import pkgutil
from collections.abc import Iterator

from PIL import Image

from evosoma.errors import EvosomaError
from evosoma.loop.driver import Loop
from evosoma.loop.episodes import ACTED, ACTED_NAN
from evosoma.rollout.rollout import Rollout
from evosoma.runs.agent import Agent
from evosoma.tasks.task import Task
from evosoma.videos import scenes
from evosoma.videos.canvas import HEADER, MARGIN, Box, Canvas

MOST_FRAMES = 30  # a second
PANEL = 320  # pixels across


class Film:
    """It plays in real time, at `rate` frames a second. Once its frames are drawn, it has its `steps` and `score`."""

    def __init__(self, agent: Agent, task: Task, seed: int, limit: int | None) -> None:
        self._rollout, self._episode = Rollout(task, agent.brain), (agent.genome, seed, limit)
        self._scene: scenes.Scene = pkgutil.resolve_name(task.scene)(task)
        self._stride = math.ceil(self._scene.rate / MOST_FRAMES)
        self.rate, self.steps, self.score = self._scene.rate / self._stride, 0, 0.0
        room = Box(scenes.WIDTH + 2 * MARGIN, HEADER, PANEL, scenes.HEIGHT)
        self._panel = panel = pkgutil.resolve_name(agent.config.panel)(agent.brain, room)
        self._backdrop = Canvas(room.right + MARGIN, (panel.box.bottom + MARGIN) // 2 * 2)
        self._backdrop.heading(f"{task.name} · {agent.config.name} brain")
        panel.label(self._backdrop)
        self._still = self._backdrop.picture()

    def frames(self) -> Iterator[Image.Image]:
        with self._rollout.watched(*self._episode, tested=False, task_batch=self._scene.batch) as loop:
            for pause in loop.run(ACTED):
                if pause == ACTED_NAN:
                    raise EvosomaError("the agent's action is NaN; check the environment's observations and the rule")
                if (age := loop.slots["age"][0]) >= 0:
                    self._scene.see(loop)
                    self._panel.see(loop.policy)
                    if age % self._stride == 0:
                        yield self._frame(loop)
            yield from itertools.repeat(self._frame(loop), math.ceil(self.rate / 2))

    def _frame(self, loop: Loop) -> Image.Image:
        slot, frame = loop.slots[0], self._still.copy()
        self.steps, self.score = int(slot["age"]), float(slot["earned"]) / self._rollout.task.reward_unit()
        self._backdrop.status(f"step {self.steps:,} · score {self.score:,.1f}", frame)
        frame.paste(self._scene.picture(), (MARGIN, HEADER))
        self._panel.paint(frame)
        return frame
