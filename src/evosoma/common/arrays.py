"""Named arrays: the form in which all state is stored."""

from collections.abc import Mapping

import numpy as np

from evosoma.errors import InputError

Arrays = dict[str, np.ndarray]


def fitting(stored: Mapping[str, np.ndarray], like: Arrays) -> Arrays:
    """The stored arrays that have the names, shapes and dtypes of `like`. They must all be there."""
    for name, own in like.items():
        if name not in stored or (stored[name].shape, stored[name].dtype) != (own.shape, own.dtype):
            raise InputError(f'the stored "{name}" is not the {own.dtype} array of shape {own.shape} that is needed')
    return {name: stored[name] for name in like}


def under(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def within(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `under`."""
    return {name.removeprefix(f"{prefix}."): array for name, array in arrays.items() if name.startswith(f"{prefix}.")}


def read_only(array: np.ndarray) -> np.ndarray:
    """A copy that refuses changes."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy


def known_mean(values: np.ndarray) -> float:
    """The mean of the values that are not NaN, or NaN."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else np.nan
