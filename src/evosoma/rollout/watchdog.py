"""End a worker process whose environment hangs, even one that holds the GIL."""

import faulthandler
import sys
import time
from typing import IO, Any, ClassVar, Self

SLACK = 0.25  # of the timeout, between feeds: each one starts a thread


class Watchdog:
    report: ClassVar[IO[Any] | None] = None
    """Where a worker leaves the stack of its last moment."""

    def __init__(self, timeout: float) -> None:
        self.timeout, self.due = timeout, 0.0

    def feed(self) -> None:
        self.due = time.monotonic() + SLACK * self.timeout
        report: Any = self.report or sys.__stderr__
        faulthandler.dump_traceback_later((1 + SLACK) * self.timeout, exit=True, file=report)

    def __enter__(self) -> Self:
        self.feed()
        return self

    def __exit__(self, *_: object) -> None:
        faulthandler.cancel_dump_traceback_later()
