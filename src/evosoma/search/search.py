"""What every search shares: checked input, ranking, seeded randomness and a state that is only arrays."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from evosoma.common.arrays import Arrays, fitting
from evosoma.common.seeds import Purpose, generator
from evosoma.common.settings import MAX_GENES, MAX_POPULATION, MAX_SEED, Settings, validated
from evosoma.errors import EvosomaError, InputError
from evosoma.search.blas import one_thread

MAX_MEMORY = 4 * 2**30  # bytes that one search may need


class SearchSettings(Settings):
    population: int = Field(128, ge=2, le=MAX_POPULATION, description="Candidates in a generation.")


class SigmaSettings(SearchSettings):
    sigma: float = Field(0.1, gt=0, le=1e12, description="The spread of the first candidates about the start.")


class Search:
    """A subclass gives `Settings` and `stored`, and writes `start`, `sample` and `update`.

    The first line of its docstring shows in `list`.
    """

    Settings: ClassVar[type[SearchSettings]] = SearchSettings
    stored: ClassVar[tuple[str, ...]] = ()
    """The attributes that are its whole state beside `mean` and `generation`: numbers and arrays of a fixed shape."""

    def __init__(self, mean: ArrayLike, sigma: float | None = None, *, seed: int = 0, **settings: Any) -> None:
        given = {**settings, **({} if sigma is None else {"sigma": sigma})}
        plain = {key: value.item() if isinstance(value, np.generic) else value for key, value in given.items()}
        self.settings: Any = validated(self.Settings, plain)
        self.mean = np.array(mean, np.float64)
        """The current solution."""
        if self.mean.ndim != 1 or not 1 <= self.mean.size <= MAX_GENES or not np.isfinite(self.mean).all():
            raise InputError(f"a search starts from a vector of 1 to {MAX_GENES:,} finite numbers")
        if not isinstance(seed, int | np.integer) or not 0 <= seed <= MAX_SEED:
            raise InputError(f"the seed is {seed!r}, but should be a whole number from 0 to {MAX_SEED}")
        self.genes, self.population = self.mean.size, self.settings.population
        self.refuse_if_too_large(self.genes, self.settings)
        self.seed, self.generation = int(seed), 0
        self._asked: np.ndarray | None = None
        self.start()

    @classmethod
    def memory(cls, genes: int, settings: Any) -> int:
        """The bytes it needs at most."""
        return 40 * genes * settings.population

    @classmethod
    def refuse_if_too_large(cls, genes: int, settings: Any) -> None:
        if (needed := cls.memory(genes, settings)) > MAX_MEMORY:
            lighter = Search.memory(genes, settings) <= MAX_MEMORY
            raise InputError(
                f"{cls.__name__} with {genes:,} genes and a population of {settings.population:,} needs about "
                f"{needed / 2**30:,.1f} GB, and the limit is {MAX_MEMORY // 2**30} GB; use a smaller brain or "
                + ('the search "lm-maes", "sep-cmaes" or "openes"' if lighter else "population")
            )

    def start(self) -> None:
        """Set the attributes in `stored` for generation 0."""
        raise NotImplementedError

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        raise NotImplementedError

    def update(self, candidates: np.ndarray, fitness: np.ndarray) -> None:
        """Learn from the last sample. Any NaN in `fitness` has become -inf."""
        raise NotImplementedError

    def trials(self) -> np.ndarray:
        """A number for each asked candidate. Those with the same number are compared, and so should meet equal luck."""
        return np.zeros(self.population, np.int64)

    def repeats(self) -> int:
        """A factor on the episodes that each asked candidate plays."""
        return 1

    def has_ended(self) -> bool:
        """Whether it expects no further gain."""
        return False

    def finalists(self) -> np.ndarray:
        """The points worth validating now, one a row."""
        return self.mean[None]

    def ask(self) -> np.ndarray:
        """The generation's candidates, one a row, read-only. Until `tell`, it gives the same ones again."""
        if self._asked is None:
            with one_thread():
                self._asked = self.sample(generator(self.seed, Purpose.SEARCH, self.generation))
            self._asked.flags.writeable = False
        return self._asked

    def tell(self, fitness: ArrayLike) -> None:
        """Higher is better, and NaN ranks last."""
        scores = np.array(fitness, np.float64)
        if self._asked is None:
            raise InputError("call ask before each tell")
        if scores.shape != (len(self._asked),):
            raise InputError(f"tell needs one fitness for each of {len(self._asked)} candidates, not {scores.shape}")
        if np.isnan(scores).all():
            raise EvosomaError(
                f"every fitness of generation {self.generation + 1} is NaN; "
                "look for an overflow in the task or the brain, or lower sigma"
            )
        with one_thread():
            self.update(self._asked, np.where(np.isnan(scores), -np.inf, scores))
        self._asked, self.generation = None, self.generation + 1

    def state(self) -> Arrays:
        """What `restore` needs. The arrays are not copies: save them before the next `tell`."""
        return {name: np.asarray(getattr(self, name)) for name in ("mean", "generation", *self.stored)}

    def restore(self, state: Arrays) -> None:
        """Continue where a search with the same settings and seed was."""
        for name, stored in fitting(state, Search.state(self)).items():
            setattr(self, name, stored.copy("K") if stored.ndim else stored.item())
        self._asked = None


def best_first(fitness: np.ndarray) -> np.ndarray:
    return np.argsort(-fitness, kind="stable")


def bounded(fitness: np.ndarray) -> np.ndarray:
    """With infinite scores moved to the nearest finite one."""
    finite = fitness[np.isfinite(fitness)]
    return np.clip(fitness, finite.min(), finite.max()) if finite.size else np.zeros_like(fitness)


def decayed(first: float, factor: float, floor: float, generation: int) -> float:
    """A schedule that needs no end: a run that is resumed for longer equals one that was longer from the start."""
    return max(first * factor**generation, min(first, floor), 1e-30)
