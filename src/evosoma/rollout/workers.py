"""Share a batch out among threads, processes or a cluster. The outcome is the same on all of them."""

import functools
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, Self

import cloudpickle
import numpy as np

from evosoma.brains.brain import Brain
from evosoma.errors import InputError
from evosoma.rollout import PLAYERS
from evosoma.rollout.player import Batch, Outcome, Player
from evosoma.settings import look_up
from evosoma.tasks.task import Task

MAX_WORKERS = 1024
AVERAGING = 32  # episodes: shares this large take about equally long, so a Dask worker gets one slow message


def player_for(task: Task, brain: Brain) -> Player:
    return look_up("player", PLAYERS, task.player)(task, brain)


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
        share = math.ceil(max((episodes - first) / (1.6 * workers), episodes / (16 * workers)))
        yield slice(first, first := first + share)


@functools.lru_cache(maxsize=4)
def _unpacked(parcel: bytes) -> Player:
    return player_for(*cloudpickle.loads(parcel))


def _play_parcel(parcel: bytes, batch: Batch) -> Outcome:
    return _unpacked(parcel).play(batch)


class Workers(ExitStack):
    """Threads and processes start when first needed, and end with the `with` block."""

    here_only = False
    """Set in a process that is itself a worker, of a study: it plays every episode on its own."""

    def __init__(self, count: int | None = None, cluster: str | None = None) -> None:
        super().__init__()
        self.count, self._address, self._parcels = worker_count(count), cluster, dict[Player, bytes]()

    def __enter__(self) -> Self:
        if self._address is not None:  # An unreachable scheduler is reported before anything is stored.
            self.remote  # noqa: B018
        return self

    @functools.cached_property
    def remote(self) -> Any:
        """The cluster, or else local processes: both offer `size`, `submit` and `result`."""
        if self._address is not None:
            from evosoma.rollout.cluster import Cluster

            return self.enter_context(Cluster(self._address))
        from evosoma.rollout.processes import Processes

        return self.enter_context(Processes(self.count))

    @functools.cached_property
    def _threads(self) -> ThreadPoolExecutor:
        pool = ThreadPoolExecutor(self.count - 1)
        self.callback(pool.shutdown, cancel_futures=True)
        return pool

    def _in_threads(self, player: Player, parts: list[Batch]) -> list[Outcome]:
        """This thread plays too, and takes any part that no other has begun: waking a thread is slow."""
        if self.count == 1:
            return list(map(player.play, parts))
        futures = {i: self._threads.submit(player.play, parts[i]) for i in range(1, len(parts))}
        own = {i: player.play(part) for i, part in enumerate(parts) if i not in futures or futures[i].cancel()}
        return [own.get(i) or futures[i].result() for i in range(len(parts))]

    def play(self, player: Player, batch: Batch) -> Outcome:
        episodes = len(batch.who)
        if self._address is None and self.here_only and not player.in_threads:
            return player.play(batch)
        if self._address is None and player.in_threads:
            spans = _even(episodes, player.share(episodes, self.count))
            parts = [batch._replace(who=batch.who[span], seeds=batch.seeds[span]) for span in spans]
            outcomes = self._in_threads(player, parts)
        else:
            size = self.remote.size()
            once = self._address is not None and episodes >= AVERAGING * size
            spans = _even(episodes, -(-episodes // size)) if once else _shrinking(episodes, size)
            if player not in self._parcels:
                self._parcels[player] = cloudpickle.dumps((player.task, player.brain))
            futures = [self.remote.submit(_play_parcel, self._parcels[player], batch.part(span)) for span in spans]
            outcomes = [self.remote.result(future) for future in futures]
        return {key: np.concatenate([outcome[key] for outcome in outcomes]) for key in outcomes[0]}
