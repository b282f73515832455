"""16-bit integers, multiplied in pairs: one x86 instruction does twice the work of a multiply-add of floats.

Lanes carry them as bits, which only these functions may read: two 16-bit numbers a lane, or one 32-bit sum.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from evosoma.simd.bounds import access
from evosoma.simd.vectors import I32, broadcast, llvm_call

_I16 = ir.IntType(16)
_ROUNDER = 1.5 * 2**23  # added to a small float32, it leaves the nearest whole number in the low bits


def _as(builder: Any, x: Any, element: Any) -> Any:
    return builder.bitcast(x, ir.VectorType(element, x.type.count * 32 // element.width))


@intrinsic
def larger(_: Any, peak: Any, x: Any) -> Any:
    """The larger of `peak` and |x|. Their bits are compared, so that a NaN in either wins."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        old, new = (_as(builder, arg, I32) for arg in args)
        size = builder.and_(new, new.type(2**31 - 1))
        return builder.bitcast(llvm_call(builder, f"llvm.smax.v{x.width}i32", old.type, old, size), x.llvm)

    return x(x, x), emit


@intrinsic
def largest(_: Any, peak: Any) -> Any:
    """The largest lane of a result of `larger`."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        found = llvm_call(builder, f"llvm.vector.reduce.smax.v{peak.width}i32", I32, _as(builder, args[0], I32))
        return builder.bitcast(found, ir.FloatType())

    return types.float32(peak), emit


@intrinsic
def store_shorts(_: Any, pointer: Any, x: Any) -> Any:
    """Round lanes within ±32,767, and store them as int16."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        words = _as(builder, builder.fadd(args[1], x.llvm(_ROUNDER), flags=["contract"]), I32)
        shorts = builder.trunc(words, ir.VectorType(_I16, x.width))
        builder.store(shorts, access(context, builder, args[0], shorts.type, "write"), align=1)
        return context.get_dummy_value()

    return types.none(pointer, x), emit


@intrinsic
def add_pairs(_: Any, sums: Any, pair: Any, pairs: Any) -> Any:
    """In each lane, `sums` plus the dot product of `pair` and `pairs`. LLVM finds `pmaddwd` in this form."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        width, result = sums.width, _as(builder, args[0], I32)
        factors = broadcast(builder, builder.bitcast(args[1], I32), width), args[2]
        products = builder.mul(*(builder.sext(_as(builder, x, _I16), ir.VectorType(I32, 2 * width)) for x in factors))
        picks = (result.type(list(range(first, 2 * width, 2))) for first in (0, 1))
        dots = builder.add(*(builder.shuffle_vector(products, products, pick) for pick in picks))
        return builder.bitcast(builder.add(result, dots), sums.llvm)

    return sums(sums, types.float32, sums), emit


@intrinsic
def as_floats(_: Any, sums: Any) -> Any:
    """Convert the int32 sums of `add_pairs` to float32."""
    return sums(sums), lambda context, builder, sig, args: builder.sitofp(_as(builder, args[0], I32), sums.llvm)
