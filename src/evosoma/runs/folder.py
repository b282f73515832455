"""A run's folder: one writer at a time, and whole at every moment."""

import contextlib
import errno
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
import oslex
import tomli_w
from pydantic import Field

from evosoma.common.arrays import Arrays
from evosoma.common.notices import notice
from evosoma.common.settings import Settings, validated
from evosoma.errors import InputError
from evosoma.rollout.machine import describe_machine
from evosoma.runs.code import Code
from evosoma.runs.experiment import Experiment
from evosoma.runs.files import FORMAT, about, read_archive, replacing, write_archive, writing
from evosoma.runs.log import LOG, Log

EXPERIMENT = "experiment.toml"
CHECKPOINT = "checkpoint.npz"
ABOUT = "about.json"
PARENT = "parent.npz"
SOURCE = "source.txt"
LOCK = ".lock"
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


class CheckpointHeader(Settings, extra="ignore"):
    experiment: dict[str, Any]
    tally: dict[str, Any]
    user_code: list[Code] = Field([], alias="code")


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
        except (OSError, NotImplementedError) as error:
            if getattr(error, "errno", errno.ENOSYS) not in _NO_LOCKS:
                raise
            notice(f"the disk of {path} has no file locks, so make sure yourself that only one evosoma writes there")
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
        self.path, self.quoted, self.log = path, oslex.quote(str(path)), Log(path / LOG)
        self.callback(self.log.close)

    def save_checkpoint(self, experiment: Experiment, tally: dict[str, Any], arrays: Arrays) -> None:
        self.log.sync()  # The log is on disk before the checkpoint that follows it.
        header = {
            "experiment": experiment.table(),
            "tally": tally,
            "code": [each.model_dump() for each in experiment.code],
        }
        write_archive(self.path / CHECKPOINT, "checkpoint", header, arrays)

    def read_checkpoint(self, header_only: bool = False) -> tuple[CheckpointHeader, Arrays]:
        again = f"`evosoma train {oslex.quote(str(self.path / EXPERIMENT))}` repeats the run"
        remedy = f"{again}, and adding `--init-from {self.quoted}` goes on from its champion"
        header, arrays = read_archive(self.path / CHECKPOINT, "checkpoint", remedy, header_only)
        with about(self.path / CHECKPOINT):
            return validated(CheckpointHeader, header), arrays

    def describe(self, experiment: Experiment, workers: list[dict[str, Any]]) -> None:
        """Write experiment.toml, and add any new code to source.txt and any new machine to about.json."""
        with replacing(self.path / EXPERIMENT) as file:
            tomli_w.dump({"format": FORMAT, **experiment.table()}, file)
        sources = (self.path / SOURCE).read_bytes() if (self.path / SOURCE).exists() else b""
        for each in experiment.code:
            if (
                heading := f"# ---- {each.what} in {each.file}, fingerprint {each.fingerprint}\n".encode()
            ) not in sources:
                with replacing(self.path / SOURCE) as file:
                    file.write(sources := sources + heading + each.source.encode() + b"\n")
        known: dict[str, list[Any]] = {"machines": [], "workers": []}
        with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):
            stored = json.loads((self.path / ABOUT).read_bytes())
            known = {key: list(stored.get(key, [])) for key in known}
        known["machines"] += [machine for machine in [describe_machine()] if [machine] != known["machines"][-1:]]
        known["workers"] += [worker for worker in workers if worker not in known["workers"]]
        with replacing(self.path / ABOUT) as file:
            file.write(json.dumps({"format": FORMAT, **known}, indent=2).encode() + b"\n")
