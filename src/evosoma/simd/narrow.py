"""Pointers that read one lane of a record as a short vector of copies, for rare work that branches in each lane.

Functions written for whole vectors then run on that lane, in float32, and their masks can be the condition of an `if`.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core.typing.templates import signature
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from evosoma.simd.bounds import POINTER
from evosoma.simd.memory import PointerType, _field, _read, _to_lane, _write
from evosoma.simd.vectors import I32, LanesType, MaskType, broadcast, teach

_WIDTH = 4  # As fast as a scalar on every CPU. LLVM's x86 back end crashes on masks of width one.


class _NarrowType(PointerType):
    def __init__(self, element: np.dtype) -> None:
        super().__init__(element, single=True)
        self.name: str = f"Narrow{self.name}"

    def content(self, dtype: np.dtype) -> Any:
        if dtype.names == ("lane",):
            return LanesType(_WIDTH)
        return _NarrowType(dtype.base) if dtype.base.names not in (None, ("lane",)) else None


register_model(_NarrowType)(lambda manager, kind: models.PrimitiveModel(manager, kind, POINTER))


@intrinsic
def narrow(_: Any, pointer: Any, lane: Any) -> Any:
    """Like `in_lane`, but a field reads as a vector. Arrays of records can be reached, arrays of lanes cannot."""
    kind = _NarrowType(pointer.element)
    return kind(pointer, types.int64), _to_lane


@lower_getattr_generic(_NarrowType)
def _get_field(context: Any, builder: Any, pointer: Any, address: Any, name: str) -> Any:
    kind, address = _field(builder, pointer, address, name)
    if isinstance(kind, PointerType):
        return address
    return broadcast(builder, _read(context, builder, types.float32, address), _WIDTH)


@lower_setattr_generic(_NarrowType)
def _set_field(context: Any, builder: Any, sig: Any, args: Any, name: str) -> Any:
    kind, address = _field(builder, sig.args[0], args[0], name)
    value = builder.extract_element(context.cast(builder, args[1], sig.args[1], kind), I32(0))
    return _write(context, builder, types.float32, address, value)


teach(bool, lambda *args: signature(types.boolean, *args) if args == (MaskType(_WIDTH),) else None)
lower_builtin(bool, MaskType)(lambda context, builder, sig, args: builder.extract_element(args[0], I32(0)))
