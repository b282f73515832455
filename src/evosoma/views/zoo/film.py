"""The frames of a life in the zoo, between its arena tests."""

import itertools
from collections import deque
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from PIL import Image

from evosoma.brains.spiking.model import SpikingModel
from evosoma.common.palette import BLUE, GREY, INK, RULE, TINT, VERMILION, spoken
from evosoma.loop.driver import Loop
from evosoma.rollout.recording import Episode, record_life
from evosoma.runs.agent import Agent
from evosoma.tasks.task import Task
from evosoma.tasks.zoo.snapshot import Snapshot, snapshot
from evosoma.videos.canvas import HEADER, MARGIN, Box, Canvas
from evosoma.videos.film import Film
from evosoma.videos.scenes import SIZE, Scene
from evosoma.views.spiking.raster import Raster
from evosoma.views.zoo.maps import draw_legend, draw_map

FRAME = 980, 560  # pixels
MAP, POINTS, SPIKES = Box(MARGIN, HEADER, 600, 330), Box(70, 446, 550, 74), Box(730, HEADER + 20, 230, 440)
TRIALS = 4  # shown of each animal
SHOWN = ("prey_anywhere", "predator")
RIM = 6  # pixels by which a drawing may pass its box
TRAIL = 30  # moves
SLOWDOWN, PAUSE = 4, 30  # frames for a move in the arena, and after each part


def _with_rim(box: Box) -> Box:
    return Box(box.left - RIM, box.top - RIM, box.width + 2 * RIM, box.height + 2 * RIM)


def film(agent: Agent, task: Task, seed: int, limit: int | None) -> Any:
    if not isinstance(agent.brain, SpikingModel):
        return Film(agent, task, seed, limit)
    return ZooFilm(SimpleNamespace(brain=agent.brain, genome=agent.genome, task=task), seed, limit)


class Map(Scene):
    """The zoo beside a network."""

    rate = 20.0

    def __init__(self, task: Task) -> None:
        self._past: deque[Snapshot] = deque(maxlen=TRAIL)

    def see(self, loop: Loop) -> None:
        self._past.append(snapshot(loop.task.state["worlds"][0, 0]))  # type: ignore[attr-defined]

    def picture(self) -> Image.Image:
        canvas = Canvas(*SIZE, TINT)
        draw_legend(canvas, 0, draw_map(canvas, list(self._past), MAP._replace(left=0, top=MARGIN)).bottom + 24)
        return canvas.picture()


class ZooFilm:
    """A spiking brain's life. A frame a move, which is real time for moves of 50 ms."""

    rate = 20.0

    def __init__(self, agent: Any, seed: int, limit: int | None) -> None:
        self._recording = record_life(agent, seed, weights_every=agent.task.moves, neurons=[])
        self._scenes = self._recording.life.scenes[: limit and limit + 1]
        self._move_ms, self._raster = agent.brain.move_ms, Raster(agent.brain, SPIKES)
        self._points = np.array([scene.points for scene in self._scenes])
        self.steps, self.score = len(self._scenes) - 1, float(self._points[1:].sum() / agent.task.moves)

    def frames(self) -> Iterator[Image.Image]:
        for part in (self._arena("before"), self._life(), self._arena("after")):
            for frame in part:
                yield frame
            yield from itertools.repeat(frame, PAUSE)

    def _backdrop(self, title: str, spikes: str) -> Canvas:
        canvas = Canvas(*FRAME)
        canvas.heading(title)
        canvas.text(SPIKES.right, SPIKES.top - 14, spikes, INK, align="r")
        self._raster.label(canvas)
        draw_legend(canvas, MARGIN, MAP.bottom + 18)
        return canvas

    def _finished(self, frame: Image.Image, maps: Canvas, episode: Episode, move: int) -> Image.Image:
        maps.onto(frame)
        self._raster.paint(frame, episode.inputs, episode.spikes, min(move, len(episode.scenes) - 1) * self._move_ms)
        return frame

    def _life(self) -> Iterator[Image.Image]:
        backdrop, most = self._backdrop("Life in the zoo", "spikes"), self._points.max()
        backdrop.line([POINTS.left, POINTS.top, POINTS.left, POINTS.bottom, POINTS.right, POINTS.bottom], GREY)
        backdrop.text(POINTS.left, POINTS.top - 12, "life points", INK)
        for y, text in ((POINTS.top, f"{most:,}"), (POINTS.bottom, "0")):
            backdrop.text(POINTS.left - 6, y, text, size=12, align="r")
        for share, text, align in ((0, "0", "l"), (0.5, "move", "m"), (1, f"{self.steps:,}", "r")):
            backdrop.text(POINTS.left + share * POINTS.width, POINTS.bottom + 13, text, size=12, align=align)
        x = np.linspace(POINTS.left, POINTS.right, len(self._points))
        curve = np.c_[x, POINTS.bottom - POINTS.height * self._points / most]
        still, plot = backdrop.picture(), backdrop.part(_with_rim(POINTS))
        for move, points in enumerate(self._points):
            frame, canvas = still.copy(), backdrop.part(_with_rim(MAP))
            plot.line(curve[max(move - 1, 0) : move + 1], BLUE, 2)
            plot.onto(frame)
            backdrop.status(f"move {move:,} · {points:,} life points", frame)
            draw_map(canvas, self._scenes[max(move - TRAIL, 0) : move + 1], MAP)
            yield self._finished(frame, canvas, self._recording.life, move)

    def _arena(self, when: str) -> Iterator[Image.Image]:
        trials = {name: getattr(self._recording, when)[name] for name in SHOWN}
        backdrop = self._backdrop(f"Arena {when} life · weights frozen", "spikes in the first trial")
        self._scoreboard(backdrop, ("before", "after")[: 1 + (when == "after")])
        for row, task in enumerate(("A prey anywhere near: eat it", "A predator ahead: leave the field")):
            backdrop.text(MAP.left, MAP.top + 165 * row + 8, task, INK, 14)
        still = backdrop.picture()
        for move in range(max(len(trial.scenes) for each in trials.values() for trial in each[:TRIALS])):
            frame, canvas = still.copy(), backdrop.part(_with_rim(MAP))
            backdrop.status(f"move {move:,}", frame)
            for row, each in enumerate(trials.values()):
                for column, trial in enumerate(each[:TRIALS]):
                    room = Box(MAP.left + 152 * column, MAP.top + 165 * row + 24, 144, 112)
                    box = draw_map(canvas, trial.scenes[: move + 1], room)
                    canvas.box(box, None, RULE)
                    if move >= len(trial.scenes) - 1:
                        verdict, colour = ("✓ passed", BLUE) if trial.passed else ("✗ failed", VERMILION)
                        canvas.text(box.left + box.width / 2, box.bottom + 12, verdict, colour, align="m", bold=True)
            yield from itertools.repeat(self._finished(frame, canvas, trials[SHOWN[0]][0], move), SLOWDOWN)

    def _scoreboard(self, canvas: Canvas, tests: tuple[str, ...]) -> None:
        canvas.text(MAP.left, POINTS.top + 6, "Passed", INK, 15, bold=True)
        for row, when in enumerate(tests):
            y = POINTS.top + 36 + 28 * row
            canvas.text(MAP.left, y, f"{when} life", INK, 15)
            for column, (animal, trials) in enumerate(getattr(self._recording, when).items()):
                passed = sum(trial.passed for trial in trials)
                canvas.text(MAP.left + 110 + 125 * column, y, f"{passed} of {len(trials)}", INK, 15)
                if not row:
                    canvas.text(MAP.left + 110 + 125 * column, POINTS.top + 6, spoken(animal), GREY, 12)
