"""Every random stream of a run comes from (seed, purpose, generation), never from a worker or the clock."""

import enum

import numpy as np


class Purpose(enum.IntEnum):
    """Stored runs depend on these numbers."""

    TRAINING = 0
    VALIDATION = 1
    TEST = 2
    SEARCH = 3
    WEIGHTS = 4
    JUDGING = 5
    PHASE = 6
    START = 7


def generator(seed: int, purpose: Purpose, generation: int = 0) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(purpose, generation))))


def episode_seeds(seed: int, purpose: Purpose, count: int, generation: int = 0) -> np.ndarray:
    """Seeds for `env.reset`. The first ones are the same for any count; the top bits keep the purposes apart."""
    words = np.random.SeedSequence(seed, spawn_key=(purpose, generation)).generate_state(count, np.uint64)
    return (words >> np.uint64(4)).astype(np.int64) | (int(purpose) << 60)


def short_seed(seed: int) -> int:
    """An episode's seed in 31 bits, the top three of which are still its purpose."""
    return seed >> 60 << 28 | seed % 2**28
