"""NumPy's generator PCG64 (O'Neill 2014: a 128-bit linear congruential state with the XSL RR output) in compiled code.

The lander continues the generator that drew its start, so a seed scatters the engines just as it does in Gymnasium.
"""

import numpy as np

from evosoma.simd import Pointer, inline, record

_WORD = np.uint64
PCG = record(high=_WORD, low=_WORD, increment_high=_WORD, increment_low=_WORD)
_MULTIPLIER_HIGH, _MULTIPLIER_LOW = _WORD(0x2360ED051FC65DA4), _WORD(0x4385DF649FCCF645)
_HALF, _LOW_HALF = _WORD(32), _WORD(2**32 - 1)
_ROTATION_SHIFT, _LAST_BIT = _WORD(58), _WORD(63)  # The state's top six bits say how far the output is rotated.
_SPARE_BITS, _UNIT = _WORD(11), 2.0**-53  # A float64 takes the top 53 bits.


def take_over(rng: np.random.Generator, draws: int) -> tuple[int, ...]:
    """The PCG record that gives the next `draws` numbers of `rng`, which then skips them."""
    bits = rng.bit_generator
    if not isinstance(bits, np.random.PCG64):
        bits = np.random.PCG64(rng.integers(2**63))
    numbers = bits.state["state"]
    bits.advance(draws)
    return *divmod(numbers["state"], 2**64), *divmod(numbers["inc"], 2**64)


@inline
def copy_generator(to: Pointer, pcg: Pointer) -> None:
    to.high, to.low, to.increment_high, to.increment_low = pcg.high, pcg.low, pcg.increment_high, pcg.increment_low


@inline
def _high_word_of_product(a: np.uint64, b: np.uint64) -> np.uint64:
    a0, a1, b0, b1 = a & _LOW_HALF, a >> _HALF, b & _LOW_HALF, b >> _HALF
    middle = a1 * b0 + (a0 * b0 >> _HALF)
    return a1 * b1 + (middle >> _HALF) + (a0 * b1 + (middle & _LOW_HALF) >> _HALF)


@inline
def uniform(pcg: Pointer) -> float:
    """The next number, between -1 and 1."""
    high = pcg.high * _MULTIPLIER_LOW + pcg.low * _MULTIPLIER_HIGH + _high_word_of_product(pcg.low, _MULTIPLIER_LOW)
    low = pcg.low * _MULTIPLIER_LOW + pcg.increment_low
    pcg.high, pcg.low = high + pcg.increment_high + _WORD(low < pcg.increment_low), low
    word, places = pcg.high ^ pcg.low, pcg.high >> _ROTATION_SHIFT
    return 2 * _UNIT * ((word >> places | word << (-places & _LAST_BIT)) >> _SPARE_BITS) - 1
