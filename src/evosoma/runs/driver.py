"""Drive a run in its folder, from a start or a checkpoint to a limit or an interruption."""

import contextlib
import copy
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evosoma.common.arrays import Arrays
from evosoma.common.notices import notice
from evosoma.common.seeds import Purpose, episode_seeds
from evosoma.errors import EvosomaError, InputError
from evosoma.rollout.rollout import Batch, Outcome, Rollout
from evosoma.rollout.workers import Workers
from evosoma.runs import code
from evosoma.runs.agent import CHAMPION, Agent, load, read_agent
from evosoma.runs.evaluation import Evaluation
from evosoma.runs.files import FileInUseError
from evosoma.runs.folder import Folder
from evosoma.runs.interrupts import Interrupts
from evosoma.runs.log import read_log
from evosoma.runs.progress import Progress
from evosoma.runs.selection import Best
from evosoma.runs.trainer import Row, Trainer

CHECKPOINT_SECONDS = 5.0
CHECKPOINT_SHARE = 0.02  # of a run's time, at most
FRESH_EPISODES, LEAST_FRESH = 100, 10  # at the end of a run
FRESH_SHARE = 0.05  # of a run's steps: what those episodes may cost in Gymnasium, beyond the least
Callback = Callable[[Row], object]


@dataclass(frozen=True)
class Run:
    """What `train` and `resume` give."""

    path: Path
    generations: int
    episodes: int
    steps: int
    seconds: float
    score: float | None
    """The champion's mean on the validation episodes that chose it, which runs high."""
    ended_by: str
    """The name of a limit, "callback" or "pause"."""
    totals: dict[str, int]
    evaluation: Evaluation | None
    """The champion on episodes that neither trained nor chose it."""

    @property
    def fresh(self) -> float | None:
        return self.evaluation.mean if self.evaluation else None

    @property
    def agent(self) -> Agent:
        return load(self.path)

    @property
    def log(self) -> Arrays:
        return read_log(self.path)

    def __fspath__(self) -> str:
        return str(self.path)


def _rank(agent: Agent) -> tuple[bool, float]:
    """A score from a twin's judge counts for more than any from the twin."""
    return agent.score.judge != agent.task.label, -math.inf if agent.score.mean is None else agent.score.mean


class Driver:
    def __init__(self, folder: Folder, workers: Workers) -> None:
        self.folder, self.workers, self.interrupts = folder, workers, Interrupts()
        self.champion: Agent | None = None
        """The one in champion.npz."""

    def play(self, rollout: Rollout, batch: Batch) -> Outcome:
        with self.interrupts.allowed():
            return self.workers.play(rollout, batch)

    def checkpoint(self, trainer: Trainer) -> None:
        self.folder.save_checkpoint(trainer.experiment, *trainer.state())

    def read_champion(self, trainer: Trainer) -> None:
        """It may be better than the checkpoint's, since the end of a run has one more validation."""
        with contextlib.suppress(InputError):  # One that is missing or damaged is written anew.
            agent, table = read_agent(self.folder.path / CHAMPION), trainer.experiment.table()
            if agent.experiment.get("seed") == table[
                "seed"
            ] and agent.config == trainer.experiment.config.model_validate(table["brain"]):
                self.champion = agent

    def _keep(self, trainer: Trainer, best: Best) -> None:
        """Write the champion, unless the file holds a better one that the same code made."""
        new, old = trainer.champion(best), self.champion
        if new and (not old or code.edited(old.code, new.code) or _rank(new) >= _rank(old)):
            new.save(self.folder.path / CHAMPION)
            self.champion = new

    def _store(self, trainer: Trainer) -> None:
        self.checkpoint(trainer)
        self._keep(trainer, trainer.best)

    def run(
        self, trainer: Trainer, callback: Callback | None, progress: bool, pause: float = math.inf, scored: bool = True
    ) -> Run:
        """`pause` ends it unfinished after that many seconds. Unless `scored`, it plays no fresh episodes."""
        tally, resume = trainer.tally, f"continue with: evosoma resume {self.folder.quoted}"
        try:
            self.folder.log.rewind(tally.generations - bool(tally.unlogged))
            self.folder.describe(trainer.experiment, self.workers.machines())
            with self.interrupts:
                with Progress(trainer, self.folder.path, progress) as display:
                    ended_by = self._loop(trainer, [display.update, *filter(None, [callback])], pause)
                self._store(trainer)
                if ended_by != "pause":
                    self._keep(trainer, trainer.final_best())
                assert self.champion, "the first generation gives one"
                evaluation = self._evaluation(trainer, self.champion) if scored else None
        except KeyboardInterrupt:
            raise KeyboardInterrupt(f"stopped and saved at generation {tally.generations}; {resume}") from None
        except EvosomaError as error:
            raise type(error)(f"{error}. Then {resume}") from None
        counts = tally.generations, tally.episodes, tally.steps, round(tally.seconds, 3)
        return Run(self.folder.path, *counts, self.champion.score.mean, ended_by, tally.totals, evaluation)

    def _loop(self, trainer: Trainer, callbacks: list[Callback], pause: float) -> str:
        tally, began = trainer.tally, time.monotonic()
        zero, due = began - tally.seconds, began
        trainer.score_champion()
        while not (ended_by := trainer.limit()):
            with self._saved_on_failure(trainer, (KeyboardInterrupt, EvosomaError)):
                row = trainer.generation()
            now = time.monotonic()
            tally.seconds, row["seconds"] = now - zero, round(now - zero, 3)
            self.folder.log.write(row)
            with self._saved_on_failure(trainer, BaseException):
                if [callback for callback in callbacks if callback(copy.copy(row))]:
                    return "callback"
            if now - began > pause and not trainer.limit():
                return "pause"
            if now >= due:
                try:
                    self._store(trainer)
                except FileInUseError as error:
                    notice(f"{error}. The run goes on, and saves later")
                due = now + max(CHECKPOINT_SECONDS, (time.monotonic() - now) / CHECKPOINT_SHARE)
        return ended_by

    def _evaluation(self, trainer: Trainer, champion: Agent) -> Evaluation:
        """The first episodes that `evaluate` plays. Gymnasium is slow, so there a short run gets fewer."""
        selection = trainer.selection
        rollout, seeds = selection.judge or trainer.rollout, episode_seeds(0, Purpose.TEST, FRESH_EPISODES)

        def played(seeds: np.ndarray) -> Outcome:
            return self.play(rollout, Batch(champion.genome[None], np.zeros(len(seeds), np.int64), seeds, tested=False))

        least = FRESH_EPISODES if rollout.compiled else int(np.clip(champion.score.episodes, 2, LEAST_FRESH))
        outcome = played(seeds[:least])
        affordable = int(FRESH_SHARE * trainer.tally.steps / selection.cost / max(outcome["steps"].mean(), 1))
        if len(more := seeds[least:affordable]):
            outcome = {name: np.concatenate([outcome[name], values]) for name, values in played(more).items()}
        return Evaluation.of(rollout, outcome)

    @contextlib.contextmanager
    def _saved_on_failure(self, trainer: Trainer, kinds: Any) -> Iterator[None]:
        """For failures that leave the state whole."""
        try:
            yield
        except kinds:
            self._store(trainer)
            raise
