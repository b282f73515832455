"""`np.random.default_rng(seed)` for many seeds. NumPy's own takes as long as a hundred steps of a simple task.

Nearly all of that is `SeedSequence`, whose hash (after O'Neill's seed_seq_fe) is compiled here.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence

from evosoma.simd import inline, kernel

POOL = 4  # words of 32 bits
_MASK = 2**32 - 1
_IN_START, _IN_FACTOR, _OUT_START, _OUT_FACTOR = 0x43B0D7E5, 0x931E8875, 0x8B51F9DD, 0x58F38DED
_MIX_OWN, _MIX_OTHER = 0xCA01F9DD, 0x4973F715


@inline
def _folded(value: int) -> int:
    low = value & _MASK
    return low ^ low >> 16


@inline
def _hashed(value: int, key: int, factor: int) -> tuple[int, int]:
    """And the next key."""
    following = key * factor & _MASK
    return _folded((value ^ key) * following), following


@kernel
def _hash_seeds(seeds: np.ndarray, pool: np.ndarray, words: np.ndarray) -> None:
    for row in range(len(seeds)):
        key = _IN_START
        for i in range(POOL):
            pool[i], key = _hashed(seeds[row] >> 32 * i & _MASK if i < 2 else 0, key, _IN_FACTOR)
        for source in range(POOL):
            for target in range(POOL):
                if source != target:
                    other, key = _hashed(pool[source], key, _IN_FACTOR)
                    pool[target] = _folded(_MIX_OWN * pool[target] - _MIX_OTHER * other)
        key = _OUT_START
        for i in range(2 * POOL):
            words[row, i], key = _hashed(pool[i % POOL], key, _OUT_FACTOR)


class _Hashed(ISpawnableSeedSequence):
    """Gives PCG64 the four 64-bit words that it asks for."""

    def __init__(self, seed: int, words: np.ndarray) -> None:
        self._seed, self._words = seed, words

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> np.ndarray:
        return self._words

    def spawn(self, n_children: int) -> Any:
        self.spawn = np.random.SeedSequence(self._seed).spawn  # type: ignore[method-assign]
        return self.spawn(n_children)


def generators(seeds: np.ndarray) -> Iterator[np.random.Generator]:
    """The seeds are from 0 to 2⁶³ − 1."""
    words = np.empty((len(seeds), 2 * POOL), np.uint32)
    _hash_seeds(np.array(seeds, np.int64), np.empty(POOL, np.int64), words)
    for seed, row in zip(seeds.tolist(), words.view(np.uint64)):
        yield np.random.Generator(np.random.PCG64(_Hashed(seed, row)))  # type: ignore[arg-type]
