"""BLAS on one thread: its rounding depends on the thread count, and the other cores are playing episodes."""

import functools
from contextlib import AbstractContextManager

from threadpoolctl import ThreadpoolController


@functools.cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 - SciPy brings a BLAS of its own, which must be loaded to be found

    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    return _libraries().limit(limits=1, user_api="blas")
