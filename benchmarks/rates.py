"""The speed of whole generations of a run, with its brains and its search."""

import math
import tempfile
import time
from collections.abc import Callable

import evosoma


def training_rate(
    task: str, seconds: float = math.inf, clock: Callable[[], float] = time.process_time, **options: object
) -> float:
    """Training steps a second, for `seconds` or to the run's end. The first generation compiles, and is left out."""
    marks: list[tuple[float, int]] = []

    def enough(row: dict) -> bool:
        marks.append((clock(), row["steps"]))
        return marks[-1][0] > marks[0][0] + seconds

    with tempfile.TemporaryDirectory() as folder:
        evosoma.train(task, out=folder, callback=enough, progress=False, **options)
    (began, first), (ended, last) = marks[0], marks[-1]
    return (last - first) / (ended - began)
