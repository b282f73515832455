"""SIMD for Numba: lanes that read like scalars, named records to keep them in, and a cache that is never stale."""

from evosoma.simd.compiler import call, callback, inline, kernel, routine
from evosoma.simd.cpu import CPU, NATIVE
from evosoma.simd.memory import (
    ADDRESS,
    FLOAT,
    INT,
    Pointer,
    allocate,
    gather,
    in_lane,
    lanes,
    load,
    record,
    scratch,
    store,
    view,
)
from evosoma.simd.vectors import Lanes, Mask, any_lane, bits, from_bits, splat, total

__all__ = [
    "ADDRESS",
    "CPU",
    "FLOAT",
    "INT",
    "NATIVE",
    "Lanes",
    "Mask",
    "Pointer",
    "allocate",
    "any_lane",
    "bits",
    "call",
    "callback",
    "from_bits",
    "gather",
    "in_lane",
    "inline",
    "kernel",
    "lanes",
    "load",
    "record",
    "routine",
    "scratch",
    "splat",
    "store",
    "total",
    "view",
]
