"""Run a Dask scheduler or Dask workers that accept only TLS connections with the cluster file's credentials."""

import asyncio
import contextlib
import ipaddress
import logging
import signal
import socket
import sys
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

import dask
from distributed import Nanny, Scheduler, Security, Worker
from distributed.comm import get_address_host
from distributed.utils import get_ip

from evosoma.errors import EvosomaError, InputError
from evosoma.rollout.cluster import client, credentials

# Dask always opens an HTTP port, which has no authentication. Here it is on loopback and serves nothing.
_HTTP = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
_CONFIG = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.daemon": False,
}


def _serve(server: Coroutine[Any, Any, None]) -> None:
    """Run until the server ends. Ctrl-C and SIGTERM close it, and then raise KeyboardInterrupt."""

    async def run() -> None:
        task, loop = asyncio.create_task(server), asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(task.cancel))
        await task

    logging.getLogger("distributed").setLevel(logging.WARNING)
    try:
        with dask.config.set(_CONFIG):
            asyncio.run(run())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


async def _scheduler(file: Path, host: str, port: int) -> None:
    security = Security.temporary()
    async with contextlib.AsyncExitStack() as stack:
        try:
            server = await stack.enter_async_context(Scheduler(host=host, port=port, security=security, **_HTTP))
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(
                f"cannot listen on {host}, port {port} ({error.__cause__ or error}); choose another --host or --port"
            ) from None
        stack.enter_context(credentials.published(file, server.address, security))
        print(f"the scheduler is at {server.address}; start workers with `evosoma worker {file}`", file=sys.stderr)
        if ipaddress.ip_address(server.ip).is_loopback:
            print("only this machine can reach that address; give --host for another", file=sys.stderr)
        await server.finished()


def run_scheduler(file: Path, host: str | None, port: int) -> None:
    """Listen on `host`, by default this machine's name, with new credentials. Port 0 is any free one."""
    _serve(_scheduler(file, host or socket.gethostname(), port))


class _QuietWorker(Worker):
    """Sets the log levels of its own process, where the nanny's thread may log a traceback at a normal exit."""

    def __init__(self, *args: Any, **options: Any) -> None:
        logging.getLogger("distributed").setLevel(logging.WARNING)
        logging.getLogger("distributed.nanny").setLevel(logging.CRITICAL)
        super().__init__(*args, **options)


async def _workers(address: str, security: Security, count: int) -> None:
    host = get_ip(get_address_host(address))  # of the interface that leads to the scheduler
    options = {"nthreads": 1, "worker_class": _QuietWorker, **_HTTP}
    nannies = [Nanny(address, security=security, host=host, **options) for _ in range(count)]
    try:
        await asyncio.gather(*nannies)
        print(f"workers that joined {address}: {count}", file=sys.stderr)
        await asyncio.gather(*(nanny.finished() for nanny in nannies))
    except (OSError, RuntimeError) as error:
        raise EvosomaError(f"the workers cannot join {address}: {error.__cause__ or error}") from None
    finally:
        await asyncio.gather(*(nanny.close() for nanny in nannies))


def run_workers(file: Path, count: int) -> None:
    """Run `count` single-threaded processes until their scheduler stops. One that dies is replaced."""
    address, security = credentials.read(file)
    client.connect(address, security).close()  # A wrong file then gives one message, not a traceback for each worker.
    _serve(_workers(address, security, count))
