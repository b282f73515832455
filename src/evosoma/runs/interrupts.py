"""Ctrl-C and SIGTERM take effect only while episodes are being played, when a run's state is whole."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Self


class Interrupts(contextlib.ExitStack):
    _allowed = _pending = False

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    self.callback(signal.signal, number, signal.signal(number, self._receive))
        return self

    def _receive(self, *_: object) -> None:
        self._pending = True
        if self._allowed:
            self._allowed = False
            raise KeyboardInterrupt

    @contextlib.contextmanager
    def allowed(self) -> Iterator[None]:
        try:
            self._allowed = True
            if self._pending:
                raise KeyboardInterrupt
            yield
        finally:
            self._allowed = False
