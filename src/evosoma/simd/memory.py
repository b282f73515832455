"""Named records of lanes, and pointers that read and write them in compiled code.

A record is a NumPy structured dtype, so Python sees the same memory: `state["x"]["lane"]`. In a kernel,
`s = view(state)` is a pointer as in C: `s.x` is a field of the first record, `s[i]` the i-th element, `s + i` a pointer
to it, and a field with a shape is a pointer to its first element. Pointers own nothing, and check their bounds
only in debug mode (`bounds.py`).
"""

import hashlib
import operator
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.typing.templates import AttributeTemplate, infer_getattr, signature
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)
from numba.np.numpy_support import as_dtype

from evosoma.simd import bounds
from evosoma.simd.bounds import I64, POINTER, access, shift
from evosoma.simd.vectors import LanesType, teach

Pointer: TypeAlias = Any
FLOAT, INT, ADDRESS = np.dtype(np.float32), np.dtype(np.int64), np.dtype(np.uint64)
CACHE_LINE = 64  # bytes


def lanes(width: int) -> np.dtype:
    """The dtype of one value in each of `width` lanes."""
    return np.dtype([("lane", FLOAT, (width,))])


def record(**fields: Any) -> np.dtype:
    """A dtype from fields given as `name=dtype` or `name=(dtype, count)`, with vectors on cache lines."""
    formats, offsets, end, widest = [np.dtype(field) for field in fields.values()], [], 0, 1
    for field in formats:
        alignment = min(CACHE_LINE, field.itemsize & -field.itemsize)
        offsets.append(end + -end % alignment)
        end, widest = offsets[-1] + field.itemsize, max(widest, alignment)
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": end + -end % widest})


def allocate(dtype: np.dtype, count: int = 1) -> np.ndarray:
    """An array of zeros aligned to a cache line; NumPy aligns only to 16 bytes."""
    size = count * dtype.itemsize
    room = np.zeros(size + CACHE_LINE, np.uint8)
    block = room[-room.ctypes.data % CACHE_LINE :][:size].view(dtype)
    bounds.register(block)
    return block


def address_of(array: np.ndarray) -> int:
    """The address of a contiguous array, which the caller must keep. Debug mode then knows the bounds there."""
    bounds.register(array.base if isinstance(array.base, np.ndarray) else array)
    return array.ctypes.data


class PointerType(types.Type):
    """With `single`, the pointer is shifted to one lane, and lanes read as that lane's float32."""

    def __init__(self, element: np.dtype, single: bool = False) -> None:
        self.element, self.single = element, single
        layout = hashlib.sha256(str(element.descr).encode()).hexdigest()[:12] if element.names else element.name
        super().__init__(f"{'Lane' if single else 'Pointer'}_{layout}")

    def content(self, dtype: np.dtype) -> Any:
        """The Numba type of a `dtype` that is read through this pointer."""
        if dtype.names == ("lane",):
            return types.float32 if self.single else LanesType(dtype.itemsize // FLOAT.itemsize)
        if dtype.names or dtype.shape:
            return PointerType(dtype.base, self.single)
        return None if self.single else from_dtype(dtype)


register_model(PointerType)(lambda manager, kind: models.PrimitiveModel(manager, kind, POINTER))


def _read(context: Any, builder: Any, kind: Any, address: Any) -> Any:
    if isinstance(kind, PointerType):
        return address
    source = access(context, builder, address, context.get_data_type(kind), "read")
    return context.unpack_value(builder, kind, source, 1)


def _write(context: Any, builder: Any, kind: Any, address: Any, value: Any) -> Any:
    context.pack_value(builder, kind, value, access(context, builder, address, context.get_data_type(kind), "write"), 1)
    return context.get_dummy_value()


@infer_getattr
class _Fields(AttributeTemplate):
    key = PointerType

    def generic_resolve(self, pointer: PointerType, name: str) -> Any:
        return pointer.content(pointer.element[name]) if name in (pointer.element.names or ()) else None


def _field(builder: Any, pointer: Any, address: Any, name: str) -> tuple[Any, Any]:
    dtype, offset = pointer.element.fields[name][:2]
    kind, address = pointer.content(dtype), shift(builder, address, I64(offset), 1)
    return kind, bounds.limit(builder, address, dtype.itemsize) if isinstance(kind, PointerType) else address


@lower_getattr_generic(PointerType)
def _get_field(context: Any, builder: Any, pointer: Any, address: Any, name: str) -> Any:
    return _read(context, builder, *_field(builder, pointer, address, name))


@lower_setattr_generic(PointerType)
def _set_field(context: Any, builder: Any, sig: Any, args: Any, name: str) -> Any:
    kind, address = _field(builder, sig.args[0], args[0], name)
    return _write(context, builder, kind, address, context.cast(builder, args[1], sig.args[1], kind))


def _indexes(pointer: Any, index: Any) -> bool:
    return isinstance(pointer, PointerType) and isinstance(index, types.Integer)


def _element(builder: Any, sig: Any, args: Any) -> Any:
    return shift(builder, args[0], args[1], sig.args[0].element.itemsize)


teach(operator.getitem, lambda p, i: signature(p.content(p.element), p, types.int64) if _indexes(p, i) else None)
teach(
    operator.setitem,
    lambda p, i, x: signature(types.none, p, types.int64, p.content(p.element)) if _indexes(p, i) else None,
)
for _add in (operator.add, operator.iadd):
    teach(_add, lambda p, i: signature(p, p, types.int64) if _indexes(p, i) else None)
    lower_builtin(_add, PointerType, types.Integer)(lambda context, builder, sig, args: _element(builder, sig, args))


@lower_builtin(operator.getitem, PointerType, types.Integer)
def _get_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return _read(context, builder, sig.return_type, _element(builder, sig, args))


@lower_builtin(operator.setitem, PointerType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return _write(context, builder, sig.args[2], _element(builder, sig, args), args[2])


@intrinsic
def view(_: Any, source: Any, dtype: Any = None) -> Any:
    """A pointer to a C-contiguous array, or an address or another pointer cast to a constant dtype."""
    if isinstance(source, types.Array) and source.layout != "C":
        return None
    element = as_dtype((dtype if isinstance(dtype, types.DType) else source).dtype)

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        if isinstance(source, types.Array):
            array = context.make_array(source)(context, builder, args[0])
            return bounds.to_block(builder, array.data, builder.mul(array.nitems, array.itemsize))
        return bounds.from_integer(builder, args[0]) if isinstance(source, types.Integer) else args[0]

    return PointerType(element)(source, dtype or types.none), emit


def _most_lanes(dtype: np.dtype) -> int:
    if dtype.names == ("lane",):
        return dtype.itemsize // FLOAT.itemsize
    return max((_most_lanes(dtype[name].base) for name in dtype.names or ()), default=0)


def _to_lane(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    if bounds.DEBUG:  # A lane beyond the last would be in the next field, and so within the pointer's bounds.
        vector = POINTER([0, 0, _most_lanes(sig.args[0].element) * FLOAT.itemsize])
        bounds.check(context, builder, shift(builder, vector, args[1], FLOAT.itemsize), FLOAT.itemsize, "lane")
    return shift(builder, args[0], args[1], FLOAT.itemsize)


@intrinsic
def in_lane(_: Any, pointer: Any, lane: Any) -> Any:
    """A pointer to one lane of the records: `in_lane(state, 3).x = 1.0`. Fields that are not lanes are hidden."""
    kind = PointerType(pointer.element, single=True)
    return kind(pointer, types.int64), _to_lane


@intrinsic(prefer_literal=True)
def scratch(_: Any, dtype: Any, count: Any) -> Any:
    """Uninitialised memory on the stack of the calling function, which LLVM keeps in registers where it can."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    element = as_dtype(dtype.dtype)
    size = element.itemsize * count.literal_value

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        with builder.goto_entry_block():
            room = builder.alloca(ir.ArrayType(ir.IntType(8), size))
        room.align = CACHE_LINE
        return bounds.to_block(builder, room, I64(size))

    return PointerType(element)(dtype, count), emit


@intrinsic(prefer_literal=True)
def load(_: Any, pointer: Any, width: Any) -> Any:
    """The next `width` float32 behind a pointer, as lanes."""
    if not isinstance(width, types.IntegerLiteral) or pointer.element != FLOAT:
        return None
    kind = LanesType(width.literal_value)
    return kind(pointer, width), lambda context, builder, sig, args: _read(context, builder, kind, args[0])


@intrinsic
def store(_: Any, pointer: Any, x: Any) -> Any:
    """The inverse of `load`."""
    if not isinstance(x, LanesType) or pointer.element != FLOAT:
        return None
    return types.none(pointer, x), lambda context, builder, sig, args: _write(context, builder, x, *args)


@intrinsic(prefer_literal=True)
def take(_: Any, pointer: Any, count: Any) -> Any:
    """The first `count` elements behind a pointer, as a tuple."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    kind, size = pointer.content(pointer.element), pointer.element.itemsize
    result = types.UniTuple(kind, count.literal_value) if count.literal_value else types.Tuple(())

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        items = [_read(context, builder, kind, shift(builder, args[0], I64(i), size)) for i in range(len(result))]
        return context.make_tuple(builder, result, items)

    return result(pointer, count), emit


@intrinsic
def put(_: Any, pointer: Any, values: Any) -> Any:
    """The inverse of `take`. One value that is no tuple counts as a tuple of one."""
    kind, size = pointer.content(pointer.element), pointer.element.itemsize
    several = isinstance(values, types.BaseTuple)

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        for i, given in enumerate(values if several else [values]):
            value = context.cast(builder, builder.extract_value(args[1], i) if several else args[1], given, kind)
            _write(context, builder, kind, shift(builder, args[0], I64(i), size), value)
        return context.get_dummy_value()

    return types.none(pointer, values), emit
