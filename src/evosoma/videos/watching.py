"""Film an agent."""

import base64
import contextlib
import os
import pkgutil
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from evosoma.common.outputs import destination
from evosoma.common.seeds import Purpose, episode_seeds
from evosoma.common.settings import validated
from evosoma.errors import EvosomaError
from evosoma.rollout.workers import Workers
from evosoma.runs.agent import Agent, load
from evosoma.runs.evaluation import AgentSource, Request, evaluation_task
from evosoma.runs.files import replacing
from evosoma.tasks.task import CompiledTask, Task
from evosoma.videos.encoding import encode

_HEADLESS = {"SDL_AUDIODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
# With SDL's "dummy" video driver, some environments draw nothing. Windows lacks this one, and needs neither.
_HEADLESS |= {"SDL_VIDEODRIVER": "offscreen"} if sys.platform == "linux" else {}
_OPENGL_HINT = "Without a display, MuJoCo draws with EGL: install Mesa's (on Debian, libegl1), or set MUJOCO_GL=osmesa"


class _Request(Request):
    width: int | None = Field(ge=64, le=4096)


@dataclass(frozen=True)
class Video:
    """`steps` and `score` are those of the episode as far as it was filmed."""

    path: Path
    steps: int
    score: float

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_html_(self) -> str:
        """A notebook shows it."""
        data = base64.b64encode(self.path.read_bytes()).decode()
        if self.path.suffix.lower() == ".gif":
            return f'<img src="data:image/gif;base64,{data}">'
        return f'<video controls src="data:video/mp4;base64,{data}"></video>'


@contextlib.contextmanager
def _headless() -> Iterator[bool]:
    """Within it, pygame and MuJoCo look for no screen and no speaker. It tells whether MuJoCo is made to use EGL."""
    egl = "mujoco" in sys.modules and sys.platform == "linux" and not os.environ.get("DISPLAY")
    added = {
        name: value
        for name, value in (_HEADLESS | ({"MUJOCO_GL": "egl"} if egl else {})).items()
        if name not in os.environ
    }
    os.environ.update(added)
    try:
        yield "MUJOCO_GL" in added
    finally:
        for name in added:
            del os.environ[name]


def _shoot(agent: Agent, task: Task, request: _Request, file: Path) -> tuple[int, float]:
    film = pkgutil.resolve_name(task.film)(
        agent, task, episode_seeds(request.seed, Purpose.TEST, 1).item(), request.steps
    )
    with contextlib.closing(film.frames()) as frames:
        encode(frames, film.rate, request.width, file)
    return film.steps, film.score


def watch(
    agent: AgentSource,
    out: str | os.PathLike[str] | None = None,
    *,
    seed: int = 0,
    steps: int | None = None,
    width: int | None = None,
    settings: Mapping[str, Any] | None = None,
    accept_edits: bool = False,
) -> Video:
    """Write an MP4 or a GIF of the first episode that `evaluate` plays with this seed, as `evosoma watch` does."""
    request, agent = validated(_Request, {"seed": seed, "steps": steps, "width": width}), load(agent, accept_edits)
    with Workers(1) as pool:
        task = evaluation_task(agent, settings, pool, False, accept_edits)
    path = destination(out, agent.experiment["task"]["name"], [".mp4", ".gif"])
    with tempfile.TemporaryDirectory(prefix="evosoma-") as folder:
        video = Path(folder, f"video{path.suffix.lower()}")
        with _headless() as egl, Workers(1, inside=isinstance(task, CompiledTask)) as pool:
            try:
                played = pool.call(_shoot, agent, task, request, video)
            except EvosomaError as error:
                raise type(error)(
                    f"{error}. {_OPENGL_HINT}" if egl and "gl" in str(error).lower() else str(error)
                ) from None
        with video.open("rb") as finished, replacing(path) as file:
            shutil.copyfileobj(finished, file)
    return Video(path, *played)
