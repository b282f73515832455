"""The frames of one episode of a network."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from PIL import Image

from evosoma.errors import EvosomaError
from evosoma.looks import layer_names
from evosoma.runs.agent import Agent
from evosoma.usercode import explain
from evosoma.videos import scenes
from evosoma.videos.canvas import HEADER, MARGIN, Box, Canvas
from evosoma.videos.neurons import NeuronPanel

MOST_FRAMES = 30  # a second
PANEL = 320  # pixels across


class NetworkFilm:
    """It plays in real time. `steps` and `score` count what has been filmed so far."""

    def __init__(self, agent: Agent, scene: scenes.Scene, name: str, seed: int, limit: int | None) -> None:
        self._agent, self._scene, self._name, self._seed, self._limit = agent, scene, name, seed, limit
        self._stride = math.ceil(scene.rate / MOST_FRAMES)
        self.rate, self.steps, self.score = scene.rate / self._stride, 0, 0.0
        sizes = agent.brain.sizes  # type: ignore[attr-defined]
        self._panel = panel = NeuronPanel(sizes, Box(scenes.WIDTH + 2 * MARGIN, HEADER, PANEL, scenes.HEIGHT))
        self._backdrop = Canvas(panel.box.right + MARGIN, (panel.box.bottom + MARGIN) // 2 * 2)
        self._backdrop.heading(f"{name} · {agent.design.name} brain")
        panel.label(self._backdrop, layer_names(len(sizes)))

    def frames(self) -> Iterator[Image.Image]:
        try:
            yield from self._play()
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, EvosomaError) else f"it raised {explain(error)}"
            raise EvosomaError(f'"{self._name}" could not be filmed at step {self.steps}: {cause}') from None

    def _play(self) -> Iterator[Image.Image]:
        mind: Any = self._agent.mind
        self._agent.reset()
        observation, reward = self._scene.env.reset(seed=self._seed)[0], None
        for step in itertools.count():
            action = self._agent.act(observation, reward)
            if not mind.sound:
                raise EvosomaError("the agent's action is NaN; check the environment's observations and the rule")
            self._scene.see(observation, action)
            if step % self._stride == 0:
                yield self._frame(mind)
            observation, earned, terminated, truncated, _ = self._scene.env.step(action)
            reward = float(earned)
            self.steps, self.score = step + 1, self.score + reward
            if terminated or truncated or self.steps == self._limit:
                break
        self._scene.see(observation, action)
        yield from itertools.repeat(self._frame(mind), math.ceil(self.rate / 2))

    def _frame(self, mind: Any) -> Image.Image:
        canvas = self._backdrop.copy()
        canvas.status(f"step {self.steps:,} · score {self.score:,.1f}")
        frame = canvas.picture()
        frame.paste(self._scene.picture(), (MARGIN, HEADER))
        self._panel.paint(frame, [outputs for outputs, _ in mind.activity()])
        return frame
