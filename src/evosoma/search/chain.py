"""Searches in sequence: each starts from the solution of the one before."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from evosoma.common.arrays import Arrays
from evosoma.errors import InputError
from evosoma.search.search import Search

Maker = Callable[[np.ndarray], Search]


class Chain:
    """`Chain(mean, [(partial(GA, seed=0), 100)], partial(CMAES, seed=1))` runs 100 generations of a GA, then CMA-ES."""

    def __init__(self, mean: ArrayLike, warmup: Sequence[tuple[Maker, int]], last: Maker) -> None:
        self._makers = [*(maker for maker, _ in warmup), last]
        self._lengths = [*(generations for _, generations in warmup), np.inf]
        self.phase, self.current = 0, self._makers[0](np.asarray(mean, np.float64))

    @property
    def mean(self) -> np.ndarray:
        return self.current.mean

    def trials(self) -> np.ndarray:
        return self.current.trials()

    def finalists(self) -> np.ndarray:
        return self.current.finalists()

    @property
    def coming(self) -> int:
        """The phase of the next generation."""
        return self.phase + (self.current.generation >= self._lengths[self.phase])

    def ask(self) -> np.ndarray:
        if self.coming != self.phase:
            self.phase, self.current = self.phase + 1, self._makers[self.phase + 1](self.mean)
        return self.current.ask()

    def tell(self, fitness: ArrayLike) -> None:
        self.current.tell(fitness)

    def state(self) -> Arrays:
        return {"phase": np.asarray(self.phase), **self.current.state()}

    def restore(self, state: Arrays) -> None:
        phase = state["phase"].tolist() if "phase" in state else None
        if not isinstance(phase, int) or not 0 <= phase < len(self._makers):
            raise InputError('the stored "phase" does not fit this chain')
        if phase != self.phase:
            self.phase, self.current = phase, self._makers[phase](self.mean)
        self.current.restore(state)
