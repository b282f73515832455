"""A run's progress on stderr: a live bar in a terminal, and plain lines anywhere else."""

import datetime
import math
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from evosoma.common.figures import rounded
from evosoma.runs.trainer import Row, Trainer

LINE_SECONDS = 5.0
BAR_SECONDS = 0.1


class Progress(ExitStack):
    def __init__(self, trainer: Trainer, path: Path, shown: bool) -> None:
        super().__init__()
        self._trainer, self._shown, self._due = trainer, shown, 0.0
        self._first: tuple[float, Row] | None = None
        self._bar: Any = None
        self._row: Row | None = None
        if not shown:
            return
        experiment = trainer.experiment
        title = f"{experiment.task.name} with {experiment.config.name}, {experiment.model.genes:,} genes, into {path}"
        print(title, file=sys.stderr, flush=True)
        if sys.stderr.isatty():
            from rich import console, progress

            text = progress.TextColumn("{task.description}", markup=False)
            bar = progress.Progress(progress.BarColumn(12), text, console=console.Console(stderr=True))
            self._bar, self._task = self.enter_context(bar), bar.add_task("compiling", total=1)
        self.callback(self._show)

    def _done(self) -> float:
        """The share of the nearest limit."""
        limits, tally = self._trainer.outline.limits, self._trainer.tally
        used = {"episodes": tally.episodes, "steps": tally.steps, "minutes": tally.seconds / 60}
        shares = [count / (getattr(limits, name) or math.inf) for name, count in used.items()]
        if limits.generations:
            training, whole = self._trainer.outline.training, self._trainer.experiment.task.longest()
            shares.append(training.effort(tally.generations, whole) / training.effort(limits.generations, whole))
        return min(max(shares), 1.0)

    def update(self, row: Row) -> None:
        self._row = row
        if self._shown and time.monotonic() >= self._due:
            self._due = time.monotonic() + (BAR_SECONDS if self._bar else LINE_SECONDS)
            self._show()

    def _show(self) -> None:
        if (row := self._row) is None:
            return
        self._row, done = None, self._done()
        found = self._trainer.selection.champion(self._trainer.best)
        score = rounded(found[1].mean) if found and found[1].mean is not None else "-"
        text = f"gen {row['generation']}  mean {rounded(row['mean'])}  score {score}"
        was_done, first = self._first = self._first or (done, row)  # The first generation also compiles.
        if spent := row["seconds"] - first["seconds"]:
            left = datetime.timedelta(seconds=round(min(spent * (1 - done) / max(done - was_done, 1e-12), 1e9)))
            rate = (row["steps"] - first["steps"]) / spent
            speed = f"{rate / 1e6:.1f}M" if rate >= 1e6 else f"{rate:,.0f}"
            text += f"  {speed} steps/s  {left} left"
        if self._bar:
            self._bar.update(self._task, completed=done, description=text)
        else:
            print(text, file=sys.stderr, flush=True)
