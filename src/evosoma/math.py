"""Mathematics that is written once and runs on lanes, on single floats and on NumPy arrays.

Everything here is float32. Use `where` in place of `if`: each lane may go another way.
"""

import numpy as np

from evosoma.simd import Lanes, Mask, inline
from evosoma.simd.vectors import primitive

__all__ = [
    "clip",
    "cos",
    "exp",
    "floor",
    "log",
    "maximum",
    "minimum",
    "nearest",
    "sigmoid",
    "sin",
    "sqrt",
    "tanh",
    "where",
]


@primitive
def where(condition: Mask, x: Lanes, y: Lanes) -> Lanes:
    """x where the condition holds, else y."""
    return np.where(condition, x, y)


@primitive
def minimum(x: Lanes, y: Lanes) -> Lanes:
    """The smaller; a NaN in x passes through."""
    return np.minimum(x, y)


@primitive
def maximum(x: Lanes, y: Lanes) -> Lanes:
    """The larger; a NaN in x passes through."""
    return np.maximum(x, y)


@primitive
def sqrt(x: Lanes) -> Lanes:
    return np.sqrt(x)


@primitive
def floor(x: Lanes) -> Lanes:
    return np.floor(x)


@primitive
def nearest(x: Lanes) -> Lanes:
    """The nearest whole number, halves to even."""
    return np.rint(x)


@primitive
def power_of_two(whole: Lanes) -> Lanes:
    """For whole numbers from -126 to 127."""
    return np.exp2(whole)


@primitive
def exponent(x: Lanes) -> Lanes:
    """The whole part of log₂|x|."""
    return floor(np.log(abs(x)) * (1 / np.log(2)).item())


@inline
def clip(x: Lanes, low: Lanes, high: Lanes) -> Lanes:
    """A NaN in x passes through."""
    return maximum(minimum(x, high), low)


@inline
def tanh(x: Lanes) -> Lanes:
    """A minimax rational function of degree 5 over 4, held constant beyond ±5. The error is under 6e-5."""
    x = clip(x, -5.0, 5.0)
    s = x * x
    return x * ((0.052337935 * s + 7.9844993) * s + 77.904015) / ((s + 33.931781) * s + 77.904015)


@inline
def sigmoid(x: Lanes) -> Lanes:
    return 0.5 * tanh(0.5 * x) + 0.5


@inline
def _sine_beyond(x: Lanes, half_turns: Lanes, whole: Lanes) -> Lanes:
    """(-1)^whole · sin(x − π·half_turns), for a difference within ±π/2."""
    r = (x - half_turns * 3.140625) - half_turns * 9.676535897932e-4  # π in two parts; the first product is exact
    r = r * (1.0 - 2.0 * abs(whole - 2.0 * nearest(0.5 * whole)))
    s = r * r
    return r + r * s * (((2.6000504e-6 * s - 1.9806613e-4) * s + 8.3330173e-3) * s - 0.16666657)


@inline
def sin(x: Lanes) -> Lanes:
    """The error is under 3e-7 for |x| < 1,000."""
    whole = nearest(x * (1 / np.pi))
    return _sine_beyond(x, whole, whole)


@inline
def cos(x: Lanes) -> Lanes:
    """The error is under 3e-7 for |x| < 1,000."""
    whole = nearest(x * (1 / np.pi) + 0.5)
    return _sine_beyond(x, whole - 0.5, whole)


@inline
def exp(x: Lanes) -> Lanes:
    """The relative error is under 1e-6. x is cut at ±87, so the result is neither infinite nor denormal."""
    x = clip(x, -87.0, 87.0)
    whole = nearest(x * 1.442695041)
    r = (x - whole * 0.693359375) + whole * 2.12194440e-4  # ln 2 in two parts
    series = (((((r * (1 / 720) + 1 / 120) * r + 1 / 24) * r + 1 / 6) * r + 0.5) * r + 1.0) * r + 1.0
    return series * power_of_two(where(whole == whole, whole, 0.0))


@inline
def log(x: Lanes) -> Lanes:
    """The error is under 3e-7 · max(1, |log x|). x is raised to 1e-37 if it is below, so that a negative gives -85."""
    x = clip(x, 1e-37, 1e37)
    whole = exponent(where(x == x, x, 1.0) * 1.41421356)
    near_one = x * power_of_two(-whole)
    u = (near_one - 1.0) / (near_one + 1.0)
    s = u * u
    return whole * 0.69314718056 + u * (((s * (2 / 7) + 2 / 5) * s + 2 / 3) * s + 2.0)
