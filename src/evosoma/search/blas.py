"""BLAS on one thread: its rounding depends on the thread count, and the other cores are playing episodes."""

import functools
import sys
from contextlib import AbstractContextManager

from threadpoolctl import ThreadpoolController


@functools.cache
def _libraries(with_scipy: bool) -> ThreadpoolController:
    """Finding them is slow, so they are looked for again only once SciPy has brought a BLAS of its own."""
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    return _libraries("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")
