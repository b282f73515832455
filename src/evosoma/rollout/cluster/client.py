"""A Dask cluster as workers. Everything travels with the work: no shared disk is assumed."""

import contextlib
import logging
import os
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import cloudpickle
import distributed

from evosoma.errors import EvosomaError, InputError
from evosoma.rollout.cluster import credentials, remote
from evosoma.rollout.machine import LIBRARIES, describe_machine, versions

CONNECT_SECONDS = 10
WORKER_SECONDS = 300  # a queue may be slow to start workers, and a nanny to replace one
POLL_SECONDS = 2
_ADDRESS = re.compile(r"\w+://.*|[^/\\]*:\d+")
_EVOSOMA_VERSION = "__import__('pkgutil').resolve_name('evosoma.version:__version__')"


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Turn off Dask's log, whose tracebacks would bury our one message."""
    log = logging.getLogger("distributed")
    with ExitStack() as stack:
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL + 1)
        yield


def connect(address: str, security: distributed.Security | None) -> distributed.Client:
    """The client is Dask's default one until it is closed, as `distributed.wait` needs."""
    try:
        with _quiet(), warnings.catch_warnings(action="ignore"):
            return distributed.Client(address, timeout=CONNECT_SECONDS, security=security)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(
            f'cannot reach a Dask scheduler at "{address}" ({error}); '
            "start one with `evosoma scheduler FILE`, and give the FILE that it writes"
        ) from None


class Cluster(ExitStack):
    """Has the methods of Processes. Dask runs the work of a lost worker again on another.

    `source` is a cluster file, or the address of a scheduler that Dask's own configuration gives access to.
    """

    def __init__(self, source: str | os.PathLike[str]) -> None:
        super().__init__()
        source = os.fspath(source)
        is_address = _ADDRESS.fullmatch(source)
        self.address, security = (source, None) if is_address else credentials.read(Path(source).expanduser())
        self._worker_command = f"{'dask' if is_address else 'evosoma'} worker {source}"
        with ExitStack() as stack:
            stack.enter_context(_quiet())
            self._client = connect(self.address, security)
            stack.callback(self._client.close)
            self.size()
            self._check_versions()
            self.push(stack.pop_all())

    def _check_versions(self) -> None:
        """Name the workers whose versions differ from this process's. No bytecode is sent for this."""
        with self._explained():
            workers = self._client.get_versions(packages=LIBRARIES)["workers"]
            evosomas = self._client.run(eval, _EVOSOMA_VERSION, {}, on_error="return")
        unlike: dict[str, list[str]] = {}
        for worker in sorted(workers.keys() & evosomas.keys()):
            if isinstance(evosoma := evosomas[worker], OSError):  # It has just left.
                continue
            theirs = workers[worker]["packages"] | {"evosoma": evosoma if isinstance(evosoma, str) else None}
            if found := remote.differences(versions(), theirs):
                unlike.setdefault(found, []).append(worker)
        if unlike:
            named = (
                f"the worker {first}{f', like {len(others)} more,' if others else ''} has {found}"
                for found, (first, *others) in unlike.items()
            )
            raise InputError(f"{'; '.join(named)}; install the same versions on every machine")

    def machines(self) -> list[dict[str, Any]]:
        """The address, versions, system and CPU of each worker that is connected now."""
        self._check_versions()
        with self._explained():
            described = self._client.run(describe_machine, on_error="ignore")
        return [{"worker": worker, **machine} for worker, machine in sorted(described.items())]

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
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
                    f"no worker joined in {WORKER_SECONDS} s; start one with `{self._worker_command}`"
                ) from None
            return threads or self.size()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        work = remote.by_name(f"{remote.__name__}:run_checked", versions(), cloudpickle.dumps((function, arguments)))
        with self._explained(), warnings.catch_warnings(action="ignore"):  # It warns of large arguments.
            return self._client.submit(work, pure=False)

    def result(self, future: Any) -> Any:
        self.finished([future])
        if future.status == "error":  # The cause may be a worker that joined after the first check.
            self._check_versions()
        with self._explained():
            return future.result()

    def finished(self, running: Collection[Any]) -> set[Any]:
        with self._explained():
            while not (done := {future for future in running if future.done()}):
                try:
                    distributed.wait(list(running), timeout=POLL_SECONDS, return_when="FIRST_COMPLETED")
                except TimeoutError:
                    self.size()
            return done
