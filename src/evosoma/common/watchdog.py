"""End a worker process whose environment hangs, even one that holds the GIL."""

import faulthandler
import signal
import sys
import time
from typing import IO, Any, ClassVar, Self

SLACK = 0.25  # of the timeout, between feeds: each one starts a thread


class Watchdog:
    report: ClassVar[IO[Any] | None] = None
    """Where a worker leaves the stack of its last moment."""
    watching: "ClassVar[Watchdog | None]" = None

    def __init__(self, timeout: float) -> None:
        self.timeout, self.due = timeout, 0.0

    def feed(self) -> None:
        self.due = time.monotonic() + SLACK * self.timeout
        report: Any = self.report or sys.__stderr__
        faulthandler.dump_traceback_later((1 + SLACK) * self.timeout, exit=True, file=report)

    def __enter__(self) -> Self:
        Watchdog.watching = self
        self.feed()
        return self

    def __exit__(self, *_: object) -> None:
        Watchdog.watching = None
        faulthandler.cancel_dump_traceback_later()


def suspend(*_: object) -> None:
    """What a worker does at Ctrl-Z, so that the time until `fg` does not count as a hang."""
    faulthandler.cancel_dump_traceback_later()
    signal.raise_signal(signal.SIGSTOP)
    if Watchdog.watching:
        Watchdog.watching.feed()
