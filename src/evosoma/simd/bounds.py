"""Pointers as LLVM values. With EVOSOMA_DEBUG=1 they carry bounds, and an access outside them ends the process.

The bounds are those of the array, the `scratch` memory or the record's field that a pointer was made from. A pointer
made from an integer gets those of the registered block that holds that address, and none if there is no such block.
"""

import ctypes
import faulthandler
import os
import threading
import weakref
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils

DEBUG = os.environ.get("EVOSOMA_DEBUG", "0") not in ("", "0")
I64, BYTES = ir.IntType(64), ir.IntType(8).as_pointer()
POINTER = ir.LiteralStructType([I64] * 3) if DEBUG else BYTES
"""In debug mode: the address, the first byte within bounds, and the first byte beyond them."""

_MAX_BLOCKS = 2**22
_NULL_PAGE = 4096  # bytes
_CHECK = ir.FunctionType(ir.VoidType(), [I64, I64, I64, I64, BYTES])


class _Blocks:
    """The registered blocks, as rows of (start, size) that compiled code searches. Row 0 starts with the row count."""

    def __init__(self) -> None:
        self.table, self.lock = np.zeros((_MAX_BLOCKS, 2), np.int64), threading.RLock()
        self.table[0, 0] = 1
        self.rows: dict[int, int] = {}
        self.free: list[int] = []

    def add(self, array: np.ndarray) -> None:
        owner = array.base if isinstance(array.base, np.ndarray) else array
        with self.lock:
            if id(owner) not in self.rows:
                row = self.rows[id(owner)] = self.free.pop() if self.free else int(self.table[0, 0])
                self.table[row] = array.ctypes.data, array.nbytes
                self.table[0, 0] = max(self.table[0, 0], row + 1)
                weakref.finalize(owner, self._remove, id(owner))

    def _remove(self, owner: int) -> None:
        row = self.rows.pop(owner)
        self.table[row, 1] = -1  # No address is in it.
        self.free.append(row)


@ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 4, ctypes.c_char_p)
def _fail(address: int, size: int, low: int, high: int, what: bytes) -> None:
    """An exception cannot pass through a callback, so this exits."""
    where = f"{size} bytes at offset {address - low}, where the bounds hold {max(high - low, 0)}"
    os.write(2, f"evosoma: out-of-bounds {what.decode()}: {where}\n".encode())
    faulthandler.dump_traceback(2, all_threads=False)
    os._exit(1)


if DEBUG:
    _BLOCKS = _Blocks()
    binding.add_symbol("evosoma_blocks", _BLOCKS.table.ctypes.data)
    binding.add_symbol("evosoma_fail", ctypes.cast(_fail, ctypes.c_void_p).value)


def register(array: np.ndarray) -> None:
    """Make a contiguous array a block for as long as its memory lives, unless that memory already has one."""
    if DEBUG:
        _BLOCKS.add(array)


def _define(module: Any, name: str, kind: Any) -> tuple[Any, Any]:
    """A function of which LLVM keeps one copy, and a builder for its body if the module has none yet."""
    function = cgutils.get_or_insert_function(module, kind, name)
    function.linkage = "linkonce_odr"
    function.attributes.add("noinline")
    return function, ir.IRBuilder(function.append_basic_block()) if function.is_declaration else None


def _checker(module: Any) -> Any:
    function, builder = _define(module, "evosoma_check", _CHECK)
    if builder:
        address, size, low, high, _ = function.args
        below = builder.icmp_signed("<", address, low)
        above = builder.icmp_signed(">", address, builder.sub(high, size))
        with builder.if_then(builder.or_(below, above), likely=False):
            builder.call(cgutils.get_or_insert_function(module, _CHECK, "evosoma_fail"), function.args)
        builder.ret_void()
    return function


def _finder(module: Any) -> Any:
    function, builder = _define(module, "evosoma_find_block", ir.FunctionType(POINTER, [I64]))
    if builder:
        (address,), table = function.args, ir.GlobalVariable(module, I64, "evosoma_blocks")
        with cgutils.for_range(builder, builder.load(table), start=I64(1)) as loop:
            row = builder.gep(table, [builder.mul(loop.index, I64(2))])
            low = builder.load(row)
            high = builder.add(low, builder.load(builder.gep(row, [I64(1)])))
            within = builder.and_(builder.icmp_signed(">=", address, low), builder.icmp_signed("<=", address, high))
            with builder.if_then(within):
                builder.ret(cgutils.pack_struct(builder, [address, low, high]))
        high = builder.select(builder.icmp_signed("<", address, I64(_NULL_PAGE)), I64(0), I64(2**63 - 1))
        builder.ret(cgutils.pack_struct(builder, [address, I64(0), high]))
    return function


def to_block(builder: Any, start: Any, size: Any) -> Any:
    """A pointer to `size` bytes at an LLVM pointer."""
    if not DEBUG:
        return builder.bitcast(start, BYTES)
    low = builder.ptrtoint(start, I64)
    return cgutils.pack_struct(builder, [low, low, builder.add(low, size)])


def from_integer(builder: Any, address: Any) -> Any:
    return builder.call(_finder(builder.module), [address]) if DEBUG else builder.inttoptr(address, BYTES)


def shift(builder: Any, pointer: Any, count: Any, size: int) -> Any:
    """The pointer, `count` elements of `size` bytes further on."""
    distance = builder.mul(count, I64(size))
    if not DEBUG:
        return builder.gep(pointer, [distance], inbounds=True)
    return builder.insert_value(pointer, builder.add(builder.extract_value(pointer, 0), distance), 0)


def limit(builder: Any, pointer: Any, size: int) -> Any:
    """The pointer, with its bounds cut to the next `size` bytes."""
    if not DEBUG:
        return pointer
    address, low, high = cgutils.unpack_tuple(builder, pointer, 3)
    end = builder.add(address, I64(size))
    low = builder.select(builder.icmp_signed(">", address, low), address, low)
    high = builder.select(builder.icmp_signed("<", end, high), end, high)
    return cgutils.pack_struct(builder, [address, low, high])


def unchecked(builder: Any, pointer: Any) -> Any:
    return builder.inttoptr(builder.extract_value(pointer, 0), BYTES) if DEBUG else pointer


def check(context: Any, builder: Any, pointer: Any, size: int, action: str) -> None:
    if DEBUG:
        address, low, high = cgutils.unpack_tuple(builder, pointer, 3)
        function = context.fndesc.qualname.rpartition("_")[0]  # without its fingerprint
        what = context.insert_const_string(builder.module, f"{action} in {context.fndesc.modname}.{function}")
        builder.call(_checker(builder.module), [address, I64(size), low, high, what])


def access(context: Any, builder: Any, pointer: Any, kind: Any, action: str) -> Any:
    """An LLVM pointer through which to read or write one scalar or vector of the LLVM type `kind`."""
    if DEBUG:
        element, count = (kind.element, kind.count) if isinstance(kind, ir.VectorType) else (kind, 1)
        check(context, builder, pointer, count * context.get_abi_sizeof(element), action)
    return builder.bitcast(unchecked(builder, pointer), kind.as_pointer())
