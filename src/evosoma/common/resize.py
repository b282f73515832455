"""Resizing pictures by area."""

import numpy as np


def area_matrix(before: int, after: int) -> np.ndarray:
    """(after, before): the share that each old pixel of a row has in each new one."""
    old, new = np.arange(before + 1) * after, np.arange(after + 1)[:, None] * before
    overlap = np.minimum(old[1:], new[1:]) - np.maximum(old[:-1], new[:-1])
    return (overlap.clip(0) / before).astype(np.float32)
