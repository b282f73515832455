"""Load and store images as lanes: type conversion, transposition and the interleaving of colour channels."""

from typing import Any

from llvmlite import ir
from numba import from_dtype, types
from numba.extending import intrinsic

from evosoma.simd.bounds import I64, access, shift
from evosoma.simd.memory import FLOAT
from evosoma.simd.vectors import I32, LanesType


def _pick(builder: Any, first: Any, second: Any, positions: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(I32, len(positions))(positions))


@intrinsic(prefer_literal=True)
def load_pixels(_: Any, pointer: Any, width: Any) -> Any:
    """The next `width` uint8, float32 or float64 behind a pointer, as lanes."""
    element = from_dtype(pointer.element)
    if not isinstance(width, types.IntegerLiteral) or element not in (types.uint8, types.float32, types.float64):
        return None
    kind = LanesType(width.literal_value)

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        vector = ir.VectorType(context.get_data_type(element), kind.width)
        stored = builder.load(access(context, builder, args[0], vector, "read"), align=1)
        return (builder.uitofp if element == types.uint8 else builder.fptrunc)(stored, kind.llvm)

    return kind(pointer, width), emit


@intrinsic
def store_pixels(_: Any, pointer: Any, red: Any, green: Any, blue: Any) -> Any:
    """Write a pixel of three bytes for each lane. Levels are rounded down, and must lie in [0, 256)."""
    if from_dtype(pointer.element) != types.uint8:
        return None

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        words = ir.VectorType(I32, red.width)
        packed = words(0)
        for place, levels in enumerate(args[1:]):
            packed = builder.or_(packed, builder.shl(builder.fptosi(levels, words), words(8 * place)))
        spaced = builder.bitcast(packed, ir.VectorType(ir.IntType(8), 4 * red.width))
        dense = _pick(builder, spaced, spaced, [i for i in range(4 * red.width) if i % 4 < 3])  # little-endian
        builder.store(dense, access(context, builder, args[0], dense.type, "write"), align=1)
        return context.get_dummy_value()

    return types.none(pointer, red, red, red), emit


@intrinsic(prefer_literal=True)
def transpose(_: Any, source: Any, target: Any, pitch: Any, width: Any) -> Any:
    """Transpose a square of float32, whose side `width` is a power of two: column i goes to `target + i * pitch`."""
    if not isinstance(width, types.IntegerLiteral) or not source.element == target.element == FLOAT:
        return None
    side, vector = width.literal_value, LanesType(width.literal_value).llvm
    half = side // 2

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        starts = [shift(builder, args[0], I64(i), side * FLOAT.itemsize) for i in range(side)]
        rows = [builder.load(access(context, builder, start, vector, "read"), align=1) for start in starts]
        zips = [[first + i // 2 + i % 2 * side for i in range(side)] for first in (0, half)]
        for _ in range(half.bit_length()):  # A perfect shuffle, log2(side) times, is a transposition.
            rows = [_pick(builder, rows[i], rows[i + half], order) for i in range(half) for order in zips]
        for i, row in enumerate(rows):
            address = shift(builder, args[1], args[2], i * FLOAT.itemsize)
            builder.store(row, access(context, builder, address, vector, "write"), align=1)
        return context.get_dummy_value()

    return types.none(source, target, types.int64, width), emit
