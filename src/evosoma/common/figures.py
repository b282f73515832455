"""Scores as text, with as many digits as they need."""

import math


def rounded(value: float, error: float = math.nan) -> str:
    """To four significant digits or one decimal, and further where the error is smaller than that."""
    if not math.isfinite(value):
        return str(value)
    decimals = max(1, 3 - math.floor(math.log10(abs(value) or 100)))
    if 0 < error < math.inf:
        decimals = min(max(decimals, -math.floor(math.log10(error))), decimals + 4)
    return f"{value:.{decimals}f}"


def with_error(value: float, error: float) -> str:
    text = rounded(value, error)
    return f"{text} +- {error:.{len(text.partition('.')[2])}f}"
