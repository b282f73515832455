"""Twins of Gymnasium's classic control environments, one file each."""

from evosoma.simd import lanes

WIDTH = 16
LANES = lanes(WIDTH)
