"""One stretch of a run in its folder, from a start or a checkpoint to a limit or an interruption."""

import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evosoma.errors import EvosomaError
from evosoma.rollout.player import Batch, Outcome, Player
from evosoma.rollout.workers import Workers
from evosoma.runs.agent import CHAMPION, Agent, load
from evosoma.runs.evolution import Evolution, Row
from evosoma.runs.folder import Folder
from evosoma.runs.interrupts import Interrupts
from evosoma.runs.progress import Progress
from evosoma.runs.selection import Standing

CHECKPOINT_SECONDS = 5.0
CHECKPOINT_SHARE = 0.02  # of a run's time, at most
Callback = Callable[[Row], object]


@dataclass(frozen=True)
class Run:
    """What `train` and `resume` give. `score` is the champion's on validation episodes."""

    path: Path
    generations: int
    episodes: int
    steps: int
    seconds: float
    score: float | None
    ended_by: str
    """The name of a limit, "callback" or "pause"."""
    totals: dict[str, int]

    @property
    def agent(self) -> Agent:
        return load(self.path)

    def __fspath__(self) -> str:
        return str(self.path)


class Session:
    def __init__(self, folder: Folder, workers: Workers) -> None:
        self.folder, self.workers, self.interrupts = folder, workers, Interrupts()

    def play(self, player: Player, batch: Batch) -> Outcome:
        with self.interrupts.allowed():
            return self.workers.play(player, batch)

    def checkpoint(self, evolution: Evolution) -> None:
        self.folder.save_checkpoint(evolution.experiment.table(), *evolution.state())

    def _store(self, evolution: Evolution, standing: Standing) -> Agent | None:
        self.checkpoint(evolution)
        if champion := evolution.champion(standing):
            champion.save(self.folder.path / CHAMPION)
        return champion

    def run(self, evolution: Evolution, callback: Callback | None, progress: bool, pause: float = math.inf) -> Run:
        """`pause` ends the stretch after that many seconds, with the run unfinished."""
        tally, resume = evolution.tally, f"continue with: evosoma resume {self.folder.quoted}"
        try:
            self.folder.rewind_log(tally.generations - bool(tally.unlogged))
            self.folder.describe(evolution.experiment.table())
            with Progress(evolution, self.folder.path, progress) as display:
                evolution.compile()
                with self.interrupts:
                    ended_by = self._loop(evolution, [display.update, *filter(None, [callback])], pause)
                    self.checkpoint(evolution)
                    standing = evolution.standing if ended_by == "pause" else evolution.last_look()[0]
                    champion = evolution.champion(standing)
                    assert champion, "the first generation is validated"
                    champion.save(self.folder.path / CHAMPION)
        except KeyboardInterrupt:
            raise KeyboardInterrupt(f"stopped and saved at generation {tally.generations}; {resume}") from None
        except EvosomaError as error:
            raise type(error)(f"{error}. Then {resume}") from None
        counts = tally.generations, tally.episodes, tally.steps, round(tally.seconds, 3)
        return Run(self.folder.path, *counts, champion.score.mean, ended_by, tally.totals)

    def _loop(self, evolution: Evolution, callbacks: list[Callback], pause: float) -> str:
        tally, began = evolution.tally, time.monotonic()
        zero, due = began - tally.seconds, began
        while not (ended_by := evolution.limit()):
            with self._saved_on_failure(evolution, (KeyboardInterrupt, EvosomaError)):
                row = evolution.generation()
            now = time.monotonic()
            tally.seconds, row["seconds"] = now - zero, round(now - zero, 3)
            self.folder.log(row)
            with self._saved_on_failure(evolution, BaseException):
                answers = [callback(dict(row)) for callback in callbacks]
            if any(answer is True for answer in answers):
                return "callback"
            if now - began > pause and not evolution.limit():
                return "pause"
            if now >= due:
                self._store(evolution, evolution.standing)
                due = now + max(CHECKPOINT_SECONDS, (time.monotonic() - now) / CHECKPOINT_SHARE)
        return ended_by

    @contextlib.contextmanager
    def _saved_on_failure(self, evolution: Evolution, kinds: Any) -> Any:
        """For failures that leave the state whole."""
        try:
            yield
        except kinds:
            self._store(evolution, evolution.standing)
            raise
