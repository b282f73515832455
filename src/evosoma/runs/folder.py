"""A run's folder: one writer at a time, and whole at every moment."""

import contextlib
import csv
import importlib.metadata
import itertools
import json
import platform
import shlex
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import filelock
import tomli_w

from evosoma.arrays import Arrays
from evosoma.errors import InputError
from evosoma.runs.files import FORMAT, read_archive, replacing, write_archive, writing
from evosoma.simd import CPU, NATIVE
from evosoma.version import __version__

EXPERIMENT, CHECKPOINT, LOG, ABOUT, PARENT = "experiment.toml", "checkpoint.npz", "log.csv", "about.json", "parent.npz"
LOCK = ".lock"


def unused_folder(stem: str) -> Path:
    """A new folder under runs/. Making it is what claims the name."""
    stem = "".join(letter if letter.isalnum() else "-" for letter in stem)[:80]
    for number in itertools.count(1):
        path = Path("runs") / (stem if number == 1 else f"{stem}-{number}")
        with writing(path), contextlib.suppress(FileExistsError):
            path.mkdir(parents=True)
            break
        if not path.parent.is_dir():
            raise InputError(f"{path.parent} is a file; choose a folder with --out")
    return path


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """The system frees the lock when its process ends, however that happens."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file; choose a folder")
    lock = filelock.FileLock(path / LOCK, blocking=False)
    with writing(path):
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(f"{path} is being written by another evosoma process; wait for it, or stop it") from None
    try:
        yield
    finally:
        lock.release()


def is_empty(path: Path) -> bool:
    """Whether a folder holds at most the traces of a run that was killed before it stored anything."""
    return not path.is_dir() or all(entry.name == LOCK or entry.match(".*.part") for entry in path.iterdir())


class Folder(contextlib.ExitStack):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self.quoted = path, shlex.quote(str(path))
        self._log: IO[str] | None = None
        self._flushed = 0.0

    def save_checkpoint(self, experiment: dict[str, Any], tally: dict[str, Any], arrays: Arrays) -> None:
        self.flush()  # The log never lags behind the checkpoint.
        write_archive(self.path / CHECKPOINT, "checkpoint", {"experiment": experiment, "tally": tally}, arrays)

    def read_checkpoint(self) -> tuple[dict[str, Any], Arrays]:
        again = f"`evosoma train {shlex.quote(str(self.path / EXPERIMENT))}` repeats the run"
        remedy = f"{again}, and adding `--init-from {self.quoted}` goes on from its champion"
        return read_archive(self.path / CHECKPOINT, "checkpoint", remedy)

    def describe(self, experiment: dict[str, Any]) -> None:
        """Write experiment.toml, and add this machine to about.json unless it is the last one there."""
        with replacing(self.path / EXPERIMENT) as file:
            tomli_w.dump({"format": FORMAT, **experiment}, file)
        machine = {
            "evosoma": __version__,
            "python": platform.python_version(),
            **{name: importlib.metadata.version(name) for name in ("numpy", "scipy", "numba", "gymnasium")},
            "system": f"{platform.system()} {platform.machine()}",
            "cpu": CPU,
            "lanes": NATIVE,
        }
        earlier = []
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            earlier = list(json.loads((self.path / ABOUT).read_bytes())["machines"])
        with replacing(self.path / ABOUT) as file:
            machines = earlier if earlier[-1:] == [machine] else [*earlier, machine]
            file.write(json.dumps({"format": FORMAT, "machines": machines}, indent=2).encode() + b"\n")

    def rewind_log(self, generations: int) -> None:
        """Drop the rows that a killed run wrote after its checkpoint: they are about to be made again."""
        if (self.path / LOG).exists():
            with replacing(self.path / LOG) as new, (self.path / LOG).open("rb") as old:
                lines = itertools.islice(old, generations + 1 if generations else 0)
                new.writelines(line if line.endswith(b"\n") else line + b"\n" for line in lines)

    def log(self, row: dict[str, Any]) -> None:
        with writing(self.path / LOG):
            if self._log is None:
                self._log = (self.path / LOG).open("a", encoding="utf-8", newline="")
                self.callback(self._close_log, self._log)
                self._writer = csv.writer(self._log, lineterminator="\n")
                if not self._log.tell():
                    self._writer.writerow(row)
            self._writer.writerow(row.values())
        if time.monotonic() > self._flushed + 0.2:
            self.flush()

    def flush(self) -> None:
        if self._log:
            with writing(self.path / LOG):
                self._log.flush()
            self._flushed = time.monotonic()

    @staticmethod
    def _close_log(log: IO[str]) -> None:
        with contextlib.suppress(OSError):  # A full disk has been reported already.
            log.close()
