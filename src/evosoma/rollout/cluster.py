"""A Dask cluster as workers. Everything travels with the work: no shared disk is assumed."""

import contextlib
import logging
import warnings
from collections.abc import Callable, Collection
from contextlib import ExitStack
from typing import Any

import cloudpickle

from evosoma.errors import EvosomaError, InputError
from evosoma.version import __version__

try:
    import distributed
except ImportError:
    raise InputError('--cluster needs Dask; in evosoma\'s folder, run: pip install ".[cluster]"') from None

CONNECT_SECONDS = 10
WORKER_SECONDS = 300  # a queue may be slow to start workers, and a nanny to replace one
POLL_SECONDS = 2


def _portable() -> tuple[Callable[[], str], Callable[..., Any]]:
    """Two functions that travel by value, as nested ones do, to machines that may have no evosoma or another."""

    def version() -> str:
        try:
            from evosoma.version import __version__
        except ImportError:
            return "none"
        return __version__

    def checked(wanted: str, work: bytes) -> tuple[str, Any]:
        import pickle

        if version() != wanted:
            return version(), None
        function, arguments = pickle.loads(work)
        return wanted, function(*arguments)

    return version, checked


class Cluster(ExitStack):
    """Offers what Processes does. Dask plays the work of a lost worker again on another."""

    def __init__(self, address: str) -> None:
        super().__init__()
        self.address, (version, self._checked) = address, _portable()
        log = logging.getLogger("distributed")  # Its tracebacks would bury our one message.
        self.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL + 1)
        try:
            with warnings.catch_warnings(action="ignore"):  # It is Dask's default client until closed, as `wait` needs.
                self._client = distributed.Client(address, timeout=CONNECT_SECONDS)
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            self.close()
            raise InputError(
                f'cannot reach a Dask scheduler at "{address}" ({error}); '
                "start one with `dask scheduler`, and give the address that it prints"
            ) from None
        self.callback(self._client.close)
        try:
            with self._explained():
                self._compare("the scheduler", self._client.run_on_scheduler(version), allowed="none")
                self.size()
                for worker, theirs in self._client.run(version).items():
                    self._compare(f"the worker {worker}", theirs)
        except BaseException:
            self.close()
            raise

    def _compare(self, who: str, theirs: str, allowed: str = __version__) -> None:
        if theirs not in (__version__, allowed):
            has = "no evosoma" if theirs == "none" else f"evosoma {theirs}"
            raise InputError(f"{who} of {self.address} has {has}, and this is {__version__}; install the same on all")

    @contextlib.contextmanager
    def _explained(self) -> Any:
        try:
            yield
        except distributed.KilledWorker:
            raise EvosomaError(
                "the same work ended several Dask workers in turn: the environment crashes its process, hangs for "
                "longer than task.timeout, or needs more memory; the workers' logs show which"
            ) from None
        except ModuleNotFoundError as error:
            raise EvosomaError(f"a Dask worker lacks the module {error.name}; install it on every worker") from None
        except BaseException as error:
            lost = self._client.status != "running" or isinstance(error, OSError | distributed.CancelledError)
            if isinstance(error, EvosomaError | KeyboardInterrupt) or not lost:
                raise
            raise EvosomaError(f"lost the Dask scheduler at {self.address}; start it again") from None

    def size(self) -> int:
        """The threads of all workers now. It waits for the first."""
        with self._explained():
            try:
                if not (threads := sum(self._client.nthreads().values())):
                    self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
            except TimeoutError:
                raise EvosomaError(
                    f"no worker joined in {WORKER_SECONDS} s; start one with `dask worker {self.address}`"
                ) from None
            return threads or self.size()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with self._explained(), warnings.catch_warnings(action="ignore"):  # It warns of large arguments.
            return self._client.submit(self._checked, __version__, cloudpickle.dumps((function, arguments)), pure=False)

    def result(self, future: Any) -> Any:
        self.finished([future])
        with self._explained():
            theirs, value = future.result()
        self._compare("a worker", theirs)
        return value

    def finished(self, running: Collection[Any]) -> set[Any]:
        with self._explained():
            while not (done := {future for future in running if future.done()}):
                try:
                    distributed.wait(list(running), timeout=POLL_SECONDS, return_when="FIRST_COMPLETED")
                except TimeoutError:
                    self.size()
            return done
