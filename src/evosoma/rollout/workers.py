"""Share a batch out among threads, processes or a cluster. The outcome is the same on all of them."""

import functools
import hashlib
import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from evosoma.errors import InputError
from evosoma.rollout import parcels
from evosoma.rollout.rollout import Batch, Outcome, Rollout

MAX_WORKERS = 1024
AVERAGING = 32  # episodes: shares this large take about equally long, so a Dask worker gets one slow message
KEPT_ROLLOUTS = 4  # in a worker
_ROLLOUTS: dict[bytes, Rollout] = {}


def worker_count(workers: int | None) -> int:
    """By default, every core that this process may use."""
    if workers is None:
        from loky import cpu_count

        return cpu_count()
    if not isinstance(workers, int) or not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers is {workers!r}, but should be from 1 to {MAX_WORKERS}")
    return workers


def _even(episodes: int, share: int) -> Iterator[slice]:
    return (slice(first, first + share) for first in range(0, episodes, share))


def _shrinking(episodes: int, workers: int) -> Iterator[slice]:
    """Large parts first, for few messages, and small ones last, so that the workers end together."""
    first = 0
    while first < episodes:
        share = math.ceil(
            max((episodes - first) / (1.6 * workers), episodes / (16 * workers) if workers > 1 else episodes)
        )
        yield slice(first, first := first + share)


def _play_part(key: bytes, parcel: bytes | None, batch: Batch) -> Outcome | None:
    """In a worker. Without the parcel it gives None, unless it has had that before."""
    if (rollout := _ROLLOUTS.get(key)) is None and parcel:
        rollout = _ROLLOUTS[key] = parcels.unpack(parcel)
        for old in list(_ROLLOUTS)[:-KEPT_ROLLOUTS]:
            _ROLLOUTS.pop(old, None)
    return rollout.play(batch) if rollout else None


def call_parcel(parcel: bytes) -> Any:
    function, *arguments = parcels.unpack(parcel)
    return function(*arguments)


class Workers(ExitStack):
    """Threads and processes start when first needed, and end with the `with` block.

    With `inside`, this process is itself a worker, and runs environments on its own.
    """

    def __init__(self, count: int | None = None, cluster: str | None = None, inside: bool = False) -> None:
        super().__init__()
        self.count, self.address, self._inside = worker_count(count), cluster, inside
        self._parcels: WeakKeyDictionary[Rollout, tuple[bytes, bytes]] = WeakKeyDictionary()

    def __enter__(self) -> Self:
        if self.address is not None:  # An unreachable scheduler is reported before anything is stored.
            self.remote  # noqa: B018
        return self

    @functools.cached_property
    def remote(self) -> Any:
        """The cluster, or else local processes: both offer `size`, `submit`, `finished` and `result`."""
        if self.address is not None:
            from evosoma.rollout.cluster import Cluster

            return self.enter_context(Cluster(self.address))
        from evosoma.rollout.processes import Processes

        return self.enter_context(Processes(self.count))

    def machines(self) -> list[dict[str, Any]]:
        """Those of a cluster."""
        return [] if self.address is None else self.remote.machines()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self.remote.submit(call_parcel, parcels.pack((function, *arguments)))

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run code that may crash or hang where that ends only a worker."""
        return function(*arguments) if self._inside else self.remote.result(self.submit(function, *arguments))

    @functools.cached_property
    def _threads(self) -> ThreadPoolExecutor:
        pool = ThreadPoolExecutor(self.count - 1)
        self.callback(pool.shutdown, cancel_futures=True)
        return pool

    def _in_threads(self, rollout: Rollout, batch: Batch) -> list[Outcome]:
        """This thread plays too, and takes any part that no other has begun: waking a thread is slow."""
        spans = _even(len(batch.who), rollout.share(len(batch.who), self.count))
        parts = [batch._replace(who=batch.who[span], seeds=batch.seeds[span]) for span in spans]
        if self.count == 1:
            return list(map(rollout.play, parts))
        futures = {i: self._threads.submit(rollout.play, parts[i]) for i in range(1, len(parts))}
        own = {i: rollout.play(part) for i, part in enumerate(parts) if i not in futures or futures[i].cancel()}
        return [own.get(i) or futures[i].result() for i in range(len(parts))]

    def _in_processes(self, rollout: Rollout, batch: Batch) -> list[Outcome]:
        episodes, size, remote = len(batch.who), self.remote.size(), self.remote
        once = self.address is not None and episodes >= AVERAGING * size
        parts = list(map(batch.part, _even(episodes, -(-episodes // size)) if once else _shrinking(episodes, size)))
        if new := rollout not in self._parcels:
            parcel = parcels.pack(rollout)
            self._parcels[rollout] = hashlib.sha256(parcel).digest(), parcel
        key, parcel = self._parcels[rollout]
        futures = [
            remote.submit(_play_part, key, parcel if new and i < size else None, part) for i, part in enumerate(parts)
        ]
        outcomes = [remote.result(future) for future in futures]
        again = {i: remote.submit(_play_part, key, parcel, parts[i]) for i, found in enumerate(outcomes) if not found}
        return [found or remote.result(again[i]) for i, found in enumerate(outcomes)]

    def play(self, rollout: Rollout, batch: Batch) -> Outcome:
        if self.address is None and rollout.compiled:
            outcomes = self._in_threads(rollout, batch)
        else:
            outcomes = [rollout.play(batch)] if self._inside else self._in_processes(rollout, batch)
        return (
            outcomes[0]
            if len(outcomes) == 1
            else {key: np.concatenate([each[key] for each in outcomes]) for key in outcomes[0]}
        )
