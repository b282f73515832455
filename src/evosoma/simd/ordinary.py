"""NumPy records and generators in our own memory, for a user's ordinary scalar code."""

import ctypes
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import from_dtype, types
from numba.extending import intrinsic, overload

from evosoma.simd import bounds
from evosoma.simd.internals import BoolArray, make_generator

GENERATOR = np.dtype([("words", np.uint64, 4), ("has_half", np.int32), ("half", np.uint32)])
"""The state of NumPy's SFC64, as its functions read it."""
_FUNCTIONS = {name: f"evosoma_sfc64_{name}" for name in ("next_uint64", "next_uint32", "next_double")}

for _name, _symbol in _FUNCTIONS.items():  # By name, so that cached code holds no address.
    binding.add_symbol(_symbol, ctypes.cast(getattr(np.random.SFC64(0).ctypes, _name), ctypes.c_void_p).value)


@overload(float, strict=False)
def _float_of_bool(value: Any) -> Any:
    """Numba lacks it, and `float(arrived)` is a common reward."""
    return (lambda value: 1.0 if value else 0.0) if isinstance(value, types.Boolean) else None


@intrinsic
def as_record(_: Any, pointer: Any) -> Any:
    """The record behind a pointer as Numba's own kind, whose fields with a shape are arrays."""
    fields = [
        (name, {"type": BoolArray(each.shape) if each.shape and each.base == "?" else from_dtype(each), "offset": at})
        for name, (each, at) in pointer.element.fields.items()
    ]
    kind = types.Record(fields, pointer.element.itemsize, aligned=True)

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.bitcast(bounds.unchecked(builder, args[0]), context.get_value_type(kind))

    return kind(pointer), emit


@intrinsic
def as_generator(_: Any, pointer: Any) -> Any:
    """The GENERATOR behind a pointer as a `numpy.random.Generator`."""
    kind, word = types.NumPyRandomGeneratorType("NumPyRandomGeneratorType"), ir.IntType(64)

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        module, addresses = builder.module, {"state": bounds.unchecked(builder, args[0])}
        for name, symbol in _FUNCTIONS.items():
            addresses[f"fnptr_{name}"] = module.globals.get(symbol) or ir.Function(
                module, ir.FunctionType(word, []), symbol
            )
        return make_generator(
            context, builder, kind, {name: builder.ptrtoint(at, word) for name, at in addresses.items()}
        )

    return kind(pointer), emit
