"""Where a video, a page or a model is written."""

import itertools
import os
import re
from collections.abc import Sequence
from pathlib import Path

from evosoma.errors import InputError


def slug(text: str) -> str:
    """A part of a file's name that is safe on every system."""
    return re.sub(r"[^A-Za-z0-9]+", "-", text).strip("-")[:80] or "unnamed"


def destination(out: str | os.PathLike[str] | None, stem: str, suffixes: Sequence[str]) -> Path:
    """`out`, checked before any work is done. Without it, a name in the current folder that nothing has yet."""
    if out is None:
        names = (f"{slug(stem)}{f'-{number}' * (number > 1)}{suffixes[0]}" for number in itertools.count(1))
        return next(path for path in map(Path, names) if not os.path.lexists(path))
    path = Path(out).expanduser()
    if path.is_dir() or path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path}: --out should name a file that ends in {' or '.join(suffixes)}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path.parent}: {error.strerror}; choose another --out") from None
    return path
