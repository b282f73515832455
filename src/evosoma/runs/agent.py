"""An agent: one genome with its brain, and the file that holds both."""

import functools
import os
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Space

from evosoma.arrays import under, within
from evosoma.brains.brain import Brain, Mind
from evosoma.errors import InputError, suggestion
from evosoma.runs import spaces
from evosoma.runs.experiment import Outline, design_from, needed_imports, task_from
from evosoma.runs.files import about, read_archive, write_archive
from evosoma.settings import Settings, validated
from evosoma.tasks.task import Task

CHAMPION = "champion.npz"
PRETRAINED = Path(__file__).parents[1] / "pretrained"


class Score(Settings):
    """How an agent did on the episodes that chose it. `evaluate` gives the score to report."""

    mean: float | None
    episodes: int
    judge: str
    generation: int


class Agent:
    """Call `reset` at the start of each episode, and then `act` on each raw observation."""

    def __init__(
        self, experiment: dict[str, Any], spaces: tuple[Space, Space], brain: Brain, genome: np.ndarray, score: Score
    ) -> None:
        self.experiment, self.spaces, self.brain, self.genome, self.score = experiment, spaces, brain, genome, score
        self._started = False

    @functools.cached_property
    def task(self) -> Task:
        return task_from(self.experiment["task"])

    @property
    def design(self) -> Any:
        return design_from(self.experiment["brain"])

    @functools.cached_property
    def mind(self) -> Mind:
        return self.brain.mind(self.genome)

    def reset(self) -> None:
        self.mind.reset()
        self._started = False

    def act(self, observation: Any, reward: float | None = None) -> Any:
        """The action. `reward`, that of the last step, matters only to a brain whose neurons see it."""
        if self.brain.hears_reward:
            if reward is None and self._started:
                raise InputError("this agent's neurons see the reward; call act(observation, reward) after each step")
            self.mind.reward(reward or 0.0)  # type: ignore[attr-defined]
            self._started = True
        return self.mind.act(observation)

    def save(self, path: str | os.PathLike[str]) -> None:
        header = {
            "experiment": self.experiment,
            "spaces": [spaces.describe(space) for space in self.spaces],
            "score": self.score.model_dump(),
        }
        write_archive(Path(path), "agent", header, {"genome": self.genome, **under("frozen", self.brain.frozen)})


def pretrained() -> dict[str, Path]:
    return {path.stem: path for path in sorted(PRETRAINED.glob("*.npz"))}


def _file_of(source: str) -> Path:
    if source.startswith("pretrained:"):
        task = source.removeprefix("pretrained:")
        if task not in pretrained():
            raise InputError(f'there is no pretrained agent for "{task}"; {suggestion(task, pretrained())}')
        return pretrained()[task]
    path = Path(source).expanduser()
    if path.is_dir() and not (path / CHAMPION).exists():
        started = (path / "experiment.toml").exists()
        raise InputError(
            f"{path} has no {CHAMPION}: " + ("resume the run first" if started else "it is no run's folder")
        )
    return path / CHAMPION if path.is_dir() else path


def load(source: "str | os.PathLike[str] | Agent") -> Agent:
    """The champion of a run's folder, the agent in a file, or "pretrained:TASK". It never imports or runs anything."""
    if isinstance(source, Agent):
        return source
    path = _file_of(os.fspath(source))
    header, arrays = read_archive(path, "agent", "copy it again, or let `evosoma resume` write a run's champion anew")
    with about(path):
        outline = validated(Outline, header.get("experiment"), "experiment")
        try:
            design = design_from(outline.brain)
        except InputError as error:
            raise InputError(f"{error}{needed_imports(outline.imports)}") from None
        try:
            observations, actions = map(spaces.rebuild, header["spaces"])
            brain = design.build(observations, actions, outline.seed, within("frozen", arrays))
        except InputError:
            raise
        except Exception as error:  # Gymnasium's constructors raise many kinds, and so do spaces that no task has.
            raise InputError(f"its spaces are damaged ({error!r:.90}); copy it again") from None
        genome, size = arrays.get("genome"), brain.genes + 2 * brain.senses
        if genome is None or genome.shape != (size,) or genome.dtype != np.float32:
            raise InputError(f"its genome is not the {size:,} float32 numbers that its brain needs; copy it again")
        return Agent(
            header["experiment"], (observations, actions), brain, genome, validated(Score, header.get("score"), "score")
        )
