"""Any outside ask/tell optimiser as a search. Its state is never stored: a resumed run tells it all its past again."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from evosoma.common import plugins
from evosoma.common.arrays import Arrays
from evosoma.common.usercode import explain, origin
from evosoma.errors import EvosomaError, InputError
from evosoma.search import SEARCHES
from evosoma.search.search import Search, SigmaSettings

Maker = Callable[[np.ndarray, float, int, int], Any]
_BUILT_IN = {"auto", *SEARCHES}


def optimiser(make: Maker) -> Maker:
    """Make `make(mean, sigma, population, seed)` a search method of the same name.

    It returns an object with `ask() -> candidates` and `tell(candidates, losses)`, where lower is better, that takes
    all its randomness from `seed`. The solution is its `mean` or, if it has none, each generation's best candidate.
    """
    if make.__name__ in _BUILT_IN:
        raise InputError(f'optimiser "{make.__name__}" {origin(make)}: that name is taken by evosoma; choose another')
    members = {"make": staticmethod(make), "__doc__": make.__doc__ or "An optimiser of your own."}
    plugins.add(make.__name__, {"evosoma.search:SEARCHES": type(make.__name__, (Outside,), members)})
    return make


class Outside(Search):
    Settings = SigmaSettings
    make: ClassVar[Maker]

    def _theirs(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except Exception as error:
            raise EvosomaError(f'the optimiser "{type(self).__name__}" raised {explain(error)}') from None

    def start(self) -> None:
        self._first, self._past, make = self.mean.copy(), list[np.ndarray](), type(self).make
        seed = self.seed % (2**31 - 1) + 1  # Many take only 32 bits, and some take 0 for "use the clock".
        self._optimiser = self._theirs(lambda: make(self.mean.copy(), self.settings.sigma, self.population, seed))

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        self._candidates = self._theirs(lambda: self._optimiser.ask())
        candidates = self._theirs(lambda: np.array(self._candidates, np.float64))
        if candidates.shape != (self.population, self.genes):
            raise EvosomaError(
                f'the optimiser "{type(self).__name__}" gave candidates of shape {candidates.shape}; '
                f"its ask must give {self.population} rows of {self.genes}"
            )
        return candidates

    def update(self, candidates: np.ndarray, fitness: np.ndarray) -> None:
        self._theirs(lambda: self._optimiser.tell(self._candidates, (-fitness).tolist()))
        self.mean = np.array(getattr(self._optimiser, "mean", candidates[fitness.argmax()]), np.float64)
        self._past.append(fitness)

    def state(self) -> Arrays:
        return {"mean": self.mean, "first": self._first, "past": np.reshape(self._past, (-1, self.population))}

    def restore(self, state: Arrays) -> None:
        shapes = [state[name].shape[name == "past" :] if name in state else None for name in ("first", "mean", "past")]
        if shapes != [(self.genes,), (self.genes,), (self.population,)]:
            raise InputError(f'the stored search does not fit the optimiser "{type(self).__name__}"')
        self.mean, self.generation, self._asked = state["first"].copy(), 0, None
        self.start()
        for fitness in state["past"]:
            self.ask()
            self.tell(fitness)
        if not np.array_equal(self.mean, state["mean"]):
            raise InputError(
                f'the optimiser "{type(self).__name__}" does not repeat its past; it must be unchanged and take all '
                "its randomness from its seed. `evosoma train --init-from` goes on from the champion"
            )
