"""Local worker processes that never outlive their run, and a plain message when one dies."""

import contextlib
import faulthandler
import os
import re
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Collection
from concurrent import futures
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor

from evosoma.common.usercode import innermost
from evosoma.common.watchdog import Watchdog, suspend
from evosoma.errors import EvosomaError

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_QUIET = {"PYGAME_HIDE_SUPPORT_PROMPT": "1"}


def _prepare(reports: str, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business.
    if os.name == "posix":
        signal.signal(signal.SIGTSTP, suspend)
    os.dup2(2, 1)  # Whatever an environment prints stays out of the results.
    warnings.filterwarnings("ignore", "builtin type .* has no __module__")  # Box2D's
    Watchdog.report = report = (Path(reports) / str(os.getpid())).open("w")
    faulthandler.enable(report, all_threads=False)

    def follow_parent() -> None:
        """On Windows, `os.getppid` goes on naming a parent that has ended."""
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


class Processes(ExitStack):
    def __init__(self, count: int) -> None:
        super().__init__()
        self._count, self._started = count, False
        self._reports = self.enter_context(tempfile.TemporaryDirectory(prefix="evosoma-", ignore_cleanup_errors=True))
        self._pool = ProcessPoolExecutor(
            count, initializer=_prepare, initargs=(self._reports, os.getpid()), env=_ONE_THREAD | _QUIET
        )
        self.callback(self._pool.shutdown, kill_workers=True)

    def size(self) -> int:
        return self._count

    def submit(self, function: Callable[..., Any], *arguments: Any) -> futures.Future:
        try:
            with ExitStack() as stack:
                if not self._started and threading.current_thread() is threading.main_thread():
                    # The processes start now and inherit this, or a Ctrl-C during their imports prints a traceback.
                    stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
                self._started = True
                return self._pool.submit(function, *arguments)
        except BrokenProcessPool as error:
            raise self._cause(error) from None

    def result(self, future: futures.Future) -> Any:
        try:
            return future.result()
        except BrokenProcessPool as error:
            raise self._cause(error) from None
        except ModuleNotFoundError as error:
            raise EvosomaError(f"a worker cannot import {error.name}; install it, or name it with --import") from None

    def finished(self, running: Collection[futures.Future]) -> set[futures.Future]:
        """Wait until at least one is done."""
        return futures.wait(running, return_when=futures.FIRST_COMPLETED).done

    def _cause(self, error: BaseException) -> EvosomaError:
        report = "".join(path.read_text(errors="replace") for path in Path(self._reports).iterdir())
        place = innermost(re.findall(r'File "(.+)", line (\d+) in (?!follow_parent)', report))
        if "Timeout" in report:
            return EvosomaError(f"the environment hangs{place}; fix it or, if it is only slow, raise task.timeout")
        if error.__cause__:
            return EvosomaError(
                f"a worker cannot load its work: {str(error.__cause__).strip(chr(34)).split(chr(10))[-2]}"
            )
        codes = re.search(r"\{(.+)\}", str(error))
        return EvosomaError(
            f"a worker process died{f' with {codes[1]}' if codes else ''}{place}: the environment crashed it, "
            "or the system ran out of memory"
        )
