"""SIMD for Numba: float32 vectors with scalar syntax, records and pointers to store them, and a machine-code cache."""

from evosoma.simd.calls import call
from evosoma.simd.compiler import callback, checked_with_helpers, inline, inline_with_helpers, kernel, routine
from evosoma.simd.cpu import CPU, NATIVE, PAIRS
from evosoma.simd.memory import (
    ADDRESS,
    FLOAT,
    INT,
    Pointer,
    address_of,
    allocate,
    in_lane,
    lanes,
    load,
    put,
    record,
    scratch,
    store,
    take,
    view,
)
from evosoma.simd.vectors import Lanes, Mask, any_lane, bits, from_bits, splat, total

__all__ = [
    "ADDRESS",
    "CPU",
    "FLOAT",
    "INT",
    "NATIVE",
    "PAIRS",
    "Lanes",
    "Mask",
    "Pointer",
    "address_of",
    "allocate",
    "any_lane",
    "bits",
    "call",
    "callback",
    "checked_with_helpers",
    "from_bits",
    "in_lane",
    "inline",
    "inline_with_helpers",
    "kernel",
    "lanes",
    "load",
    "put",
    "record",
    "routine",
    "scratch",
    "splat",
    "store",
    "take",
    "total",
    "view",
]
