"""Standard normal samples in SIMD lanes: NumPy's own would take a fifth of a generation."""

import numpy as np

from evosoma.math import cos, log, sin, sqrt
from evosoma.simd import kernel, load, store, view

_WIDTH = 16  # fixed, so that the stream is laid out alike on every CPU
_STEP = 2.0**-24


@kernel
def _box_muller(words: np.ndarray, samples: np.ndarray) -> None:
    uniform, bits = view(samples), view(words)
    for i in range(len(samples)):
        uniform[i] = np.float32(np.int32(bits[i] >> 8) + np.int32(1)) * np.float32(_STEP)  # within (0, 1]
    for i in range(0, len(samples), 2 * _WIDTH):
        radius, angle = sqrt(abs(2.0 * log(load(uniform + i, _WIDTH)))), 2 * np.pi * load(uniform + i + _WIDTH, _WIDTH)
        store(uniform + i, radius * cos(angle))
        store(uniform + i + _WIDTH, radius * sin(angle))


def standard_normal(rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    """A float32 matrix, by the transform of Box & Muller (1958)."""
    samples = np.empty(-(-rows * columns // (2 * _WIDTH)) * 2 * _WIDTH, np.float32)
    _box_muller(rng.bit_generator.random_raw(len(samples) // 2).view(np.uint32), samples)
    return samples[: rows * columns].reshape(rows, columns)
