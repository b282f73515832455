"""Set up the loop for a list of episodes, and run it from Python."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from evosoma.loop.episodes import ACTED, ACTED_NAN, EPISODE, LOOP, PLAYING, SLOT, STARTED, STEPPED, advance
from evosoma.loop.policy_batch import PolicyBatch
from evosoma.loop.task_batch import LIVE, PythonBatch, TaskBatch
from evosoma.simd import address_of, allocate


def row_addresses(array: np.ndarray, rows: np.ndarray) -> np.ndarray:
    if rows.size and not 0 <= rows.min() <= rows.max() < len(array):
        raise IndexError(f"the rows {rows.min()} to {rows.max()} are not all among {len(array)}")
    return address_of(array) + array.strides[0] * rows


@functools.cache
def compile_loop() -> None:
    """By a loop without episodes. In an environment's first episode, the time to compile would count as a hang."""
    empty = allocate(LOOP)
    empty["paused_at"] = STEPPED
    advance(empty.ctypes.data, 0.0, False)


class Loop:
    """It keeps every array that the compiled loop has the address of."""

    def __init__(
        self, task: TaskBatch, policy: PolicyBatch, phases: np.ndarray, results: np.ndarray, **fields: Any
    ) -> None:
        self.task, self.policy, self.phases, self.results = task, policy, phases, results
        self.slots, self.episodes = allocate(SLOT, task.width), allocate(EPISODE, len(results))
        used = len(policy.slots)
        self.slots["memory"] = row_addresses(policy.slots, np.arange(task.width).clip(max=used - 1))
        task.exchange[LIVE] = 0
        arrays = {"task": task.record, "policy": policy.record, "slots": self.slots, "phases": phases}
        arrays |= {"episodes": self.episodes, "results": results}
        fields |= {name: array.ctypes.data for name, array in arrays.items()}
        fields |= {"used": used, "count": len(results), "unfinished": len(results), "columns": results.shape[1]}
        self._record = allocate(LOOP)
        for name, value in (fields | {"paused_at": STEPPED}).items():
            self._record[name] = value

    def assign(self, genomes: np.ndarray, who: np.ndarray, starts: np.ndarray, where: np.ndarray) -> None:
        """Episode i plays genomes[who[i]] from starts[where[i]]."""
        self._inputs = genomes, starts
        self.episodes["genome"], self.episodes["start"] = row_addresses(genomes, who), row_addresses(starts, where)

    def is_playing(self, slot: int) -> bool:
        """Whether a slot is within a phase."""
        return bool(self.slots["status"][slot] == PLAYING)

    def run(self, pauses: int = 0) -> Iterator[int]:
        """Play all episodes, and yield at each of the `pauses`."""
        task = self.task if isinstance(self.task, PythonBatch) else None
        self._record["pauses"] = pauses | (STARTED | ACTED if task else 0)
        if task:
            task.observe_into(self.policy.observations[0])
        address, reward, done = self._record.ctypes.data, 0.0, False
        resume = advance.dispatcher  # type: ignore[attr-defined]
        while pause := resume(address, reward, done):
            if task and pause == STARTED:
                task.reset(int(self.episodes["seed"][self.slots["episode"][0]]))
            if pauses and pauses & (ACTED if pause == ACTED_NAN else pause):
                yield pause
            if task and pause == ACTED:
                reward, done = task.step()
            elif task and pause == ACTED_NAN:  # The task never sees that action.
                task.explain_nan(self.policy.observations[0])
                reward, done = math.nan, True
