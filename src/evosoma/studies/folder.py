"""A study's folder. Only files that this study has written are ever replaced."""

import contextlib
import os
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from evosoma.errors import InputError
from evosoma.runs.files import FORMAT, about, read_toml, replacing
from evosoma.runs.folder import is_empty
from evosoma.studies.plan import Cell, cells

STUDY, CSV, MARKDOWN = "study.toml", "results.csv", "results.md"
_SOURCE = "source"  # the key of study.toml that names the file of which it is a copy


def read_study(file: Path) -> dict[str, Any]:
    return {key: value for key, value in read_toml(file).items() if key != _SOURCE}


def _is_generated(file: Path) -> bool:
    """Whether a file is absent, or as evosoma writes it."""
    if not file.exists():
        return True
    text = file.read_text("utf-8", "replace")
    if file.name == CSV:
        return text.startswith("task,brain,recipe,")
    if file.name == MARKDOWN:
        return text.startswith("| task |") and all(line[:1] in "|" for line in text.splitlines())
    with contextlib.suppress(tomllib.TOMLDecodeError):
        return text.startswith("format = ") and text == tomli_w.dumps(tomllib.loads(text))
    return False


def _is_same_study(path: Path, plan: list[Cell], source: str) -> bool:
    """It comes from the same file, or asks for at least the same lines of the table."""
    stored = read_toml(path / STUDY)
    named = stored.pop(_SOURCE, None)
    with about(path / STUDY):
        old, new = ({cell.folder(0) for cell in each} for each in (cells(stored), plan))
    return old <= new or (bool(source) and named == source) or (named is None and bool(old & new))


def claim(path: Path, table: dict[str, Any], plan: list[Cell], file: Path | None) -> None:
    """Refuse a folder in which anything of the user's or of another study would be lost. Then write study.toml."""
    copy, source = path / STUDY, os.path.relpath(file.resolve(), path.resolve()) if file else ""
    in_place = bool(file and copy.exists() and copy.samefile(file))
    if not (is_empty(path) or copy.exists()):
        raise InputError(f"{path} is not empty and holds no study; choose another --out")
    for name in (CSV, MARKDOWN) if in_place else (STUDY, CSV, MARKDOWN):
        if not _is_generated(path / name):
            raise InputError(
                f"{path / name} is not as evosoma wrote it, and would be lost; move it, or choose another --out"
            )
    if in_place:
        return
    if copy.exists() and not _is_same_study(path, plan, source):
        raise InputError(f"{path} holds another study, whose table would be lost; choose another --out")
    with replacing(copy) as written:
        tomli_w.dump({"format": FORMAT, _SOURCE: source, **table}, written)
