"""Reading and writing what a run stores: TOML, and archives of arrays with a JSON header. Nothing is pickled."""

import contextlib
import json
import math
import os
import re
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from evosoma.arrays import Arrays
from evosoma.errors import EvosomaError, InputError

FORMAT = 1
"""The version of every stored format. A change raises it, and adds a migration and a fixture."""
MAX_TOML = 2**20  # bytes
MAX_ARCHIVE = 2**33  # bytes, unpacked
MAX_PACKING = 64  # how many times its file's size an archive may unpack to, beyond a first 16 MB
_HEADER = "header"


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise EvosomaError(
            f"cannot write {path}: {error.strerror or error}. What was stored before is intact; "
            "free some space or choose another folder"
        ) from None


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
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextlib.contextmanager
def about(source: object) -> Iterator[None]:
    """Start the message of any InputError with where it was found."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def check_format(version: object) -> None:
    if type(version) is not int or version < 1:
        raise InputError(f"its format is {version!r}, but should be {FORMAT}")
    if version > FORMAT:
        raise InputError(f"it has format {version}, from a newer evosoma, and this one reads {FORMAT}; upgrade evosoma")


def read_toml(path: Path) -> dict[str, Any]:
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
        check_format(table.pop("format", FORMAT))
        return table


def write_archive(path: Path, kind: str, header: dict[str, Any], arrays: Arrays) -> None:
    text = json.dumps({"kind": kind, "format": FORMAT, **header}, default=str)
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **{_HEADER: np.frombuffer(text.encode(), np.uint8), **arrays})


def read_archive(path: Path, kind: str, remedy: str) -> tuple[dict[str, Any], Arrays]:
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            if unpacked > min(MAX_ARCHIVE, 2**24 + MAX_PACKING * path.stat().st_size):
                raise ValueError(f"it claims to hold {unpacked:,} bytes")
            arrays = {member.filename.removesuffix(".npy"): _array(archive, member) for member in archive.infolist()}
        header = json.loads(arrays.pop(_HEADER).tobytes())
        found = header["kind"]
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    except Exception as error:  # A damaged zip, array header or JSON text can raise nearly anything.
        raise InputError(f"{path}: it is truncated, damaged or no evosoma {kind} ({error!r:.90}); {remedy}") from None
    with about(path):
        check_format(header.get("format"))
        if found != kind:
            raise InputError(f"it holds an evosoma {found}, and not the {kind} that is needed here")
    return header, arrays


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(member) as file:
        np.lib.format.read_magic(file)
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        if file.tell() + math.prod(shape) * dtype.itemsize != member.file_size or dtype.kind not in "biuf":
            raise ValueError(f"{member.filename} is not the array that it claims to be")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)
