"""How arguments reach a callback: as in C, or in debug mode as one table in which each has its bounds.

The table is needed because the caller may give an integer where the callback takes a pointer.
"""

import hashlib
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from evosoma.simd.bounds import DEBUG, I64, POINTER, from_integer
from evosoma.simd.memory import PointerType

_NO_BOUNDS = I64(-1)  # in place of an integer's lower bound


def _table(builder: Any, values: list[Any]) -> Any:
    table = cgutils.alloca_once(builder, POINTER, size=len(values))
    for i, value in enumerate(values):
        row = value if value.type == POINTER else cgutils.pack_struct(builder, [value, _NO_BOUNDS, _NO_BOUNDS])
        builder.store(row, builder.gep(table, [I64(i)]))
    return table


def _argument(builder: Any, row: Any, kind: Any) -> Any:
    if not isinstance(kind, PointerType):
        return builder.extract_value(row, 0)
    result = cgutils.alloca_once_value(builder, row)
    with builder.if_then(builder.icmp_signed("==", builder.extract_value(row, 1), _NO_BOUNDS)):
        builder.store(from_integer(builder, builder.extract_value(row, 0)), result)
    return builder.load(result)


@intrinsic
def call(_: Any, address: Any, *arguments: Any) -> Any:
    """Call a `callback` with pointers, 64-bit addresses and int64 numbers."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        values = cgutils.unpack_tuple(builder, args[1])
        values = [_table(builder, values)] if DEBUG else values
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(builder.inttoptr(args[0], kind.as_pointer()), values)
        return context.get_dummy_value()

    return types.none(address, types.StarArgTuple.from_types([types.unliteral(kind) for kind in arguments])), emit


def entry_point(function: Callable[..., None], kinds: tuple[Any, ...]) -> tuple[Callable[..., None], tuple[Any, ...]]:
    """The function that `call` must reach to run `function(*kinds)`, and the types of its parameters."""
    if not DEBUG:
        return function, kinds

    @intrinsic
    def unpack(_: Any, table: Any) -> Any:
        def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            table = builder.bitcast(args[0], POINTER.as_pointer())
            rows = [builder.load(builder.gep(table, [I64(i)])) for i in range(len(kinds))]
            values = [_argument(builder, row, kind) for row, kind in zip(rows, kinds)]
            return context.make_tuple(builder, sig.return_type, values)

        return types.Tuple(kinds)(table), emit

    def entry(table: Any) -> None:
        function(*unpack(table))

    entry.__qualname__ = f"{function.__qualname__}_{hashlib.sha256(str(kinds).encode()).hexdigest()[:12]}"
    return entry, (types.voidptr,)
