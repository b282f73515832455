"""Instructions on whole 64-bit words: bit sets, hashing and prefetching."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from evosoma.simd.bounds import I64, unchecked
from evosoma.simd.vectors import I32, llvm_call


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not zero."""
    return types.int64(types.int64), lambda c, builder, s, args: builder.cttz(args[0], ir.IntType(1)(1))


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda c, builder, s, args: builder.ctpop(args[0])


@intrinsic
def scramble(_: Any, key: Any, index: Any) -> Any:
    """Number `index` of the SplitMix64 stream that starts at `key` (Steele, Lea & Flood 2014), cut to 63 bits."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        word = builder.add(args[0], builder.mul(builder.add(args[1], I64(1)), I64(0x9E3779B97F4A7C15)))
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            word = builder.mul(builder.xor(word, builder.lshr(word, I64(shift))), I64(factor))
        return builder.lshr(word, I64(1))

    return types.int64(types.int64, types.int64), emit


@intrinsic
def prefetch(_: Any, pointer: Any) -> Any:
    """Start to fetch the cache line behind a pointer. Any address is safe."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        address, for_reading, keep_nearest, data = unchecked(builder, args[0]), I32(0), I32(3), I32(1)
        llvm_call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, keep_nearest, data)
        return context.get_dummy_value()

    return types.none(pointer), emit
