"""A run's log.csv: writing it, cutting it back to a checkpoint, and reading it as columns."""

import contextlib
import csv
import math
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from evosoma.common.arrays import Arrays
from evosoma.common.notices import notice
from evosoma.errors import InputError
from evosoma.runs.files import replacing, writing

LOG = "log.csv"
FLUSH_SECONDS = 0.2


def _whole_rows(path: Path) -> tuple[list[str], list[list[str]]]:
    """The headings and the rows. The last line may be half written, and a crash may leave zero bytes."""
    lines: list[list[str]] = []
    with contextlib.suppress(FileNotFoundError, csv.Error):
        text = path.read_text("utf-8-sig", "replace")
        lines.extend(csv.reader(line for line in text.split("\n")[:-1] if "\0" not in line))
    names = lines[0] if lines and lines[0][:1] == ["generation"] else []
    return names, [line for line in lines[1:] if len(line) == len(names) > 0 and line[0].isdecimal()]


def _number(text: str) -> float:
    try:
        return value if math.isfinite(value := float(text or "nan")) else math.nan
    except ValueError:
        return math.nan


def read_log(run: str | os.PathLike[str]) -> Arrays:
    """A run's log as columns, which `pandas.DataFrame` takes. A cell that is empty or not finite is NaN."""
    if not (folder := Path(run).expanduser()).is_dir():
        raise InputError(f"{folder} is no folder; give that of a run")
    names, rows = _whole_rows(folder / LOG)
    columns = zip(names or ["generation"], list(zip(*rows)) or [()] * max(len(names), 1))
    return {name: np.array(cells if name == "search" else list(map(_number, cells))) for name, cells in columns}


class Log:
    """It keeps the columns of a log that exists."""

    def __init__(self, path: Path) -> None:
        self.path, self._names, self._flushed = path, list[str](), 0.0
        self._file: IO[str] | None = None

    def rewind(self, generations: int) -> None:
        """Drop the rows that a killed run wrote after its checkpoint, and report any that are missing before it."""
        self._names, rows = _whole_rows(self.path)
        kept = [row for row in rows if int(row[0]) <= generations]
        if missing := sorted(set(range(1, generations + 1)) - {int(row[0]) for row in kept}):
            notice(
                f"{self.path} lacks the rows of {len(missing):,} generations, from {missing[0]} to {missing[-1]}. "
                "The run goes on unharmed; `evosoma train` on its experiment.toml repeats it with a whole log"
            )
        if not self.path.exists():
            return
        if not self._names and self.path.stat().st_size:
            with writing(self.path):
                self.path.replace(self.path.with_suffix(f".unreadable-{generations}.csv"))
        with replacing(self.path) as file:
            file.writelines(f"{','.join(row)}\n".encode() for row in [self._names, *kept] if row)

    def write(self, row: Mapping[str, Any]) -> None:
        with writing(self.path):
            if self._file is None:
                self._file = self.path.open("a", encoding="utf-8", newline="")
                self._writer = csv.DictWriter(
                    self._file, self._names or list(row), extrasaction="ignore", lineterminator="\n"
                )
                if not self._names:
                    self._writer.writeheader()
            self._writer.writerow(row)
            if time.monotonic() > self._flushed + FLUSH_SECONDS:
                self._file.flush()
                self._flushed = time.monotonic()

    def sync(self) -> None:
        if self._file:
            with writing(self.path):
                self._file.flush()
                os.fsync(self._file.fileno())

    def close(self) -> None:
        if self._file:
            with contextlib.suppress(OSError):  # A full disk has been reported already.
                self._file.close()
