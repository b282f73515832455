"""Reading and writing what a run stores: TOML, and archives of arrays with a JSON header. Nothing is pickled."""

import contextlib
import errno
import json
import math
import os
import re
import time
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from evosoma.common.arrays import Arrays
from evosoma.errors import EvosomaError, InputError
from evosoma.runs.migrations import is_resolved, migrate_settings, migrated_arrays

FORMAT = 2
"""The version of every stored format. A change raises it, and adds a migration and a fixture."""
MAX_TOML = 2**20  # bytes
MAX_ARCHIVE = 2**33  # bytes, unpacked
MAX_PACKING = 64  # how many times its file's size an archive may unpack to, beyond a first MB
READER_SECONDS = 3.0  # that a save waits for a reader
_HEADER = "header"
_OPEN_ELSEWHERE = (5, 32)  # ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION
_REMEDIES = {
    errno.ENOSPC: "free some space",
    errno.EDQUOT: "free some of your quota",
    errno.EACCES: "check its permissions, close any program that has it open",
    errno.EPERM: "check its permissions",
    errno.EBUSY: "close any program that has it open",
}


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = f"{_REMEDIES[error.errno]}, or " if error.errno in _REMEDIES else ""
        raise EvosomaError(
            f"cannot write {path}: {error.strerror or error}. What was stored before is intact; "
            f"{remedy}choose another folder"
        ) from None


class FileInUseError(EvosomaError):
    pass


def _replace(draft: Path, path: Path) -> None:
    """Windows replaces no file that any program has open."""
    deadline = time.monotonic() + READER_SECONDS
    while True:
        try:
            draft.replace(path)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _OPEN_ELSEWHERE:
                raise
            if time.monotonic() > deadline:
                raise FileInUseError(f"{path} is open or read-only; close any program that uses it") from None
            time.sleep(0.02)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """The old file stays whole until the new one is."""
    draft = path.with_name(f".{path.name}.part")
    with writing(path):
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)


@contextlib.contextmanager
def about(source: object) -> Iterator[None]:
    """Start the message of any InputError with where it was found."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def check_format(version: object) -> int:
    if type(version) is not int or version < 1:
        raise InputError(f"its format is {version!r}, but should be {FORMAT}")
    if version > FORMAT:
        raise InputError(f"it has format {version}, from a newer evosoma, and this one reads {FORMAT}; upgrade evosoma")
    return version


def read_experiment(path: Path) -> dict[str, Any]:
    """It keeps its key "format" if a run has stored it: no recipe is then applied to it."""
    table = read_toml(path, keep_format=True)
    if (version := table.pop("format", None)) and is_resolved(table):
        migrate_settings(table, version)
        table["format"] = FORMAT
    return table


def read_toml(path: Path, keep_format: bool = False) -> dict[str, Any]:
    with about(path):
        try:
            if path.stat().st_size > MAX_TOML:
                raise InputError(f"it is larger than the limit of {MAX_TOML:,} bytes")
            table = tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise InputError(f"{error.strerror}; check the path") from None
        except UnicodeDecodeError:
            raise InputError("it is not UTF-8 text; save it as UTF-8") from None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            # Escaped, the line shows what pasting brings along: no-break spaces and curly quotes.
            lines = [text.split("\n")[int(number) - 1] for number in re.findall(r"at line (\d+), .*\)$", str(error))]
            shown = "".join(f"; that line reads {line[:100]!a}" for line in lines)
            raise InputError(f"it is not valid TOML: {error}{shown}") from None
        check_format((table.get if keep_format else table.pop)("format", FORMAT))
        return table


def write_archive(path: Path, kind: str, header: dict[str, Any], arrays: Arrays) -> None:
    text = json.dumps({"kind": kind, "format": FORMAT, **header}, default=str)
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **{_HEADER: np.frombuffer(text.encode(), np.uint8), **arrays})


def read_archive(path: Path, kind: str, remedy: str, header_only: bool = False) -> tuple[dict[str, Any], Arrays]:
    """In the present format."""
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            if unpacked > min(MAX_ARCHIVE, 2**20 + MAX_PACKING * path.stat().st_size):
                raise ValueError(f"it claims to hold {unpacked:,} bytes")
            members = [archive.getinfo(f"{_HEADER}.npy")] if header_only else archive.infolist()
            arrays = {member.filename.removesuffix(".npy"): _array(archive, member) for member in members}
        header = json.loads(arrays.pop(_HEADER).tobytes())
        found = header["kind"]
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    except Exception as error:  # A damaged zip, array header or JSON text can raise nearly anything.
        raise InputError(f"{path}: it is truncated, damaged or no evosoma {kind} ({error!r:.90}); {remedy}") from None
    with about(path):
        version = check_format(header.get("format"))
        if found != kind:
            raise InputError(f"it holds an evosoma {found}, and not the {kind} that is needed here")
    migrate_settings(header.get("experiment"), version)
    return header, migrated_arrays(arrays, version)


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(member) as file:
        np.lib.format.read_magic(file)
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        if file.tell() + math.prod(shape) * dtype.itemsize != member.file_size or dtype.kind not in "biuf":
            raise ValueError(f"{member.filename} is not the array that it claims to be")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)
