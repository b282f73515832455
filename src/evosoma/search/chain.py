"""Searches in sequence: each starts from the solution of the one before."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from evosoma.arrays import Arrays
from evosoma.errors import InputError
from evosoma.search.search import Search

Maker = Callable[[np.ndarray], Search]


class Chain:
    """`Chain(mean, [(partial(GA, seed=0), 100)], partial(CMAES, seed=1))` runs 100 generations of a GA, then CMA-ES."""

    def __init__(self, mean: ArrayLike, warmup: Sequence[tuple[Maker, int]], last: Maker) -> None:
        self._makers = [*(maker for maker, _ in warmup), last]
        self._lengths = [*(generations for _, generations in warmup), np.inf]
        self.stage, self.current = 0, self._makers[0](np.asarray(mean, np.float64))

    @property
    def mean(self) -> np.ndarray:
        return self.current.mean

    def trials(self) -> np.ndarray:
        return self.current.trials()

    def finalists(self) -> np.ndarray:
        return self.current.finalists()

    @property
    def coming(self) -> int:
        """The stage of the next generation."""
        return self.stage + (self.current.generation >= self._lengths[self.stage])

    def ask(self) -> np.ndarray:
        if self.coming != self.stage:
            self.stage, self.current = self.stage + 1, self._makers[self.stage + 1](self.mean)
        return self.current.ask()

    def tell(self, fitness: ArrayLike) -> None:
        self.current.tell(fitness)

    def state(self) -> Arrays:
        return {"stage": np.asarray(self.stage), **self.current.state()}

    def restore(self, state: Arrays) -> None:
        stage = state["stage"].tolist() if "stage" in state else None
        if not isinstance(stage, int) or not 0 <= stage < len(self._makers):
            raise InputError('the stored "stage" does not fit this chain')
        if stage != self.stage:
            self.stage, self.current = stage, self._makers[stage](self.mean)
        self.current.restore(state)
