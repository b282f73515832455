"""One genome, stepped from Python by the same machine code that trains it, in one episode or several."""

from typing import Any

import numpy as np

from evosoma.brains.model import Model
from evosoma.common.arrays import Arrays
from evosoma.common.settings import MAX_SEED
from evosoma.errors import InputError
from evosoma.loop import policy_batch
from evosoma.loop.policy_batch import POLICY_BATCH
from evosoma.simd import ADDRESS, kernel, view


@kernel
def _load(address: int, slots: np.ndarray, genome: np.ndarray, seeds: np.ndarray) -> None:
    for i in range(len(slots)):
        policy_batch.load(view(address, POLICY_BATCH), slots[i], view(genome), seeds[i])


@kernel
def _forward(address: int, slots: int) -> None:
    policy, count = view(address, POLICY_BATCH), 0
    for slot in range(slots):
        view(policy.active, ADDRESS)[count] = memory = policy_batch.slot_address(policy, slot)
        count += policy_batch.count_step(policy, memory)
    if count:
        policy_batch.forward(policy, count)


class Policy:
    """With `rows`, observations, rewards and actions have a first axis of that many episodes."""

    def __init__(self, model: Model, genome: np.ndarray, rows: int | None = None) -> None:
        self.model, self.genome, self.rows = model, model.checked(genome).copy(), rows
        self.batch = batch = model.plan.open(rows or 1, recorded=True)
        self._address, self._count = batch.record.ctypes.data, rows or 1
        self._forward = _forward.dispatcher  # type: ignore[attr-defined]
        observed, acted = model.encoder.flat, model.decoder.flat
        if rows is None:
            self._write, self._read = observed.writer(batch.observations[0]), acted.reader(batch.actions[0])
        else:
            self._write, self._read = lambda x: observed.write(x, batch.observations), lambda: acted.read(batch.actions)
        self._resets = 0
        self.reset()

    def reset(self, seed: int | None = None, mask: np.ndarray | None = None) -> None:
        """Start an episode in all rows, or in those of a mask. Row i gets `seed + i`, or else a new seed."""
        if seed is not None and not (isinstance(seed, int | np.integer) and 0 <= seed <= MAX_SEED - self._count):
            raise InputError(f"the seed is {seed!r}, but should be a whole number from 0 to {MAX_SEED - self._count}")
        if mask is not None and np.shape(mask) != (self._count,):
            raise InputError(f"the mask has the shape {np.shape(mask)}, but the batch has {self._count} episodes")
        slots = np.arange(self._count) if mask is None else np.flatnonzero(mask)
        _load(self._address, slots, self.genome, slots + int(self._resets * self._count if seed is None else seed))
        self._resets += 1

    def reward(self, value: Any) -> None:
        """That of the last step."""
        if np.shape(value) not in ((), (self._count,)):
            raise InputError(f"the reward has the shape {np.shape(value)}, but the batch has {self._count} episodes")
        self.batch.headers["reward"] = value

    def act(self, observation: Any) -> Any:
        self._write(observation)
        self._forward(self._address, self._count)
        try:
            return self._read()
        except ValueError:
            raise InputError("the action is NaN; check the observation and the genes") from None

    def activity(self) -> Arrays:
        return self.model.activity(self.batch)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy gets memory of its own, and goes on from the same state."""
        return Policy, (self.model, self.genome, self.rows), (self._resets, self.batch.state())

    def __setstate__(self, state: tuple[int, list[np.ndarray]]) -> None:
        self._resets, arrays = state
        if [array.shape for array in arrays] != [own.shape for own in self.batch.state()]:
            raise InputError("this agent was pickled in an episode on another kind of CPU; use agent.save and load")
        for own, array in zip(self.batch.state(), arrays):
            own[...] = array
