"""Film an agent."""

import contextlib
import copy
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from evosoma.outputs import destination
from evosoma.runs.agent import Agent, load
from evosoma.runs.evaluation import stage_for
from evosoma.seeds import Purpose, episode_seeds
from evosoma.settings import MAX_SEED, Settings, validated
from evosoma.tasks.zoo import Zoo
from evosoma.videos.encoding import encode
from evosoma.videos.network import NetworkFilm
from evosoma.videos.scenes import scene_of
from evosoma.videos.zoo import ZooFilm


class _Request(Settings, strict=False):
    seed: int = Field(ge=0, le=MAX_SEED)
    steps: int | None = Field(ge=1)
    width: int | None = Field(ge=64, le=4096)


@dataclass(frozen=True)
class Video:
    """`steps` and `score` are those of the episode as far as it was filmed."""

    path: Path
    steps: int
    score: float

    def __fspath__(self) -> str:
        return str(self.path)


def watch(
    agent: str | os.PathLike[str] | Agent,
    out: str | os.PathLike[str] | None = None,
    *,
    seed: int = 0,
    steps: int | None = None,
    width: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Video:
    """Write an MP4 or a GIF of the first episode that `evaluate` plays with this seed, as `evosoma watch` does."""
    request, agent = validated(_Request, {"seed": seed, "steps": steps, "width": width}), copy.copy(load(agent))
    vars(agent).pop("mind", None)  # The caller's agent may be in the middle of an episode.
    task = agent.task = stage_for(agent, settings, "film the agent on a machine that has it", twin=False, here=True)
    path = destination(out, agent.experiment["task"]["name"], [".mp4", ".gif"])
    episode = episode_seeds(request.seed, Purpose.TEST, 1).item()
    film: ZooFilm | NetworkFilm
    with contextlib.ExitStack() as stack:
        if isinstance(task, Zoo):
            film = ZooFilm(agent, episode, request.steps)
        else:
            film = NetworkFilm(agent, stack.enter_context(scene_of(task, episode)), task.name, episode, request.steps)
        encode(film.frames(), film.rate, request.width, path)
    return Video(path, film.steps, film.score)
