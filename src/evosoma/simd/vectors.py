"""A Numba value that holds several float32, so that scalar-looking code compiles to SIMD.

Lanes support + - * / abs, whole powers, comparisons (which give a mask) and `x[i]`; masks support & | ^ ~ and `m[i]`.
A number beside lanes stands for that number in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer, infer_global, signature
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model

Lanes: TypeAlias = Any
Mask: TypeAlias = Any
I32 = ir.IntType(32)


class _Vector(types.Type):
    element: Any

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"{type(self).__name__}{width}")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(self.element, self.width)


class LanesType(_Vector):
    element = ir.FloatType()

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Integer | types.Float) else None


class MaskType(_Vector):
    element = ir.IntType(1)

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Boolean) else None


for _kind in (LanesType, MaskType):
    register_model(_kind)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))


def broadcast(builder: Any, scalar: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(scalar.type, width)(None), scalar, I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(I32, width)(None))


@lower_cast(types.Number, LanesType)
def _number_to_lanes(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return broadcast(builder, context.cast(builder, value, source, types.float32), target.width)


@lower_cast(types.IntegerLiteral, LanesType)
def _literal_to_lanes(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return target.llvm(float(source.literal_value))


@lower_cast(types.Boolean, MaskType)
def _boolean_to_mask(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return broadcast(builder, value, target.width)


@lower_cast(types.BooleanLiteral, MaskType)
def _truth_to_mask(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return target.llvm(int(source.literal_value))


def teach(function: Any, rule: Callable[..., Any]) -> None:
    """Register `rule`, which returns a signature or None, to type calls of `function`. It is faster than @overload."""

    @infer
    class Template(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, args: Any, keywords: Any) -> Any:
            return None if keywords else rule(*args)

    infer_global(function, types.Function(Template))


def llvm_call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _widest(args: tuple[Any, ...]) -> int | None:
    return next((arg.width for arg in args if isinstance(arg, _Vector)), None)


def _lanewise(function: Any, takes: tuple[type, ...], gives: type, emit: Callable[..., Any]) -> None:
    """Numba widens any scalar among the arguments, by the casts above."""

    def rule(*args: Any) -> Any:
        width = _widest(args)
        if width and len(args) == len(takes):
            return signature(gives(width), *(kind(width) for kind in takes))
        return None

    teach(function, rule)
    lower_builtin(function, *takes)(lambda context, builder, sig, args: emit(builder, *args))


def _unary(name: str) -> Callable[..., Any]:
    return lambda builder, x: llvm_call(builder, f"llvm.{name}.v{x.type.count}f32", x.type, x)


def _power_of_two(builder: Any, whole: Any) -> Any:
    integers = ir.VectorType(I32, whole.type.count)
    exponent = builder.add(builder.fptosi(whole, integers), integers(127))
    return builder.bitcast(builder.shl(exponent, integers(23)), whole.type)


def _exponent(builder: Any, x: Any) -> Any:
    integers = ir.VectorType(I32, x.type.count)
    biased = builder.and_(builder.lshr(builder.bitcast(x, integers), integers(23)), integers(255))
    return builder.sitofp(builder.sub(biased, integers(127)), x.type)


def _declare_operators() -> None:
    floats, masks = (LanesType, LanesType), (MaskType, MaskType)
    for name, instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
        for function in (getattr(operator, name), getattr(operator, f"i{name}")):
            # "contract" allows fused multiply-adds and nothing else: NaNs survive.
            _lanewise(
                function, floats, LanesType, lambda b, x, y, i=instruction: getattr(b, i)(x, y, flags=["contract"])
            )
    for name, symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
        _lanewise(getattr(operator, name), floats, MaskType, lambda b, x, y, s=symbol: b.fcmp_ordered(s, x, y))
    _lanewise(operator.ne, floats, MaskType, lambda b, x, y: b.fcmp_unordered("!=", x, y))
    for name, instruction in {"and": "and_", "or": "or_", "xor": "xor"}.items():
        for function in (getattr(operator, instruction), getattr(operator, f"i{name}")):
            _lanewise(function, masks, MaskType, lambda b, x, y, i=instruction: getattr(b, i)(x, y))
    _lanewise(operator.invert, (MaskType,), MaskType, lambda b, x: b.not_(x))
    _lanewise(operator.neg, (LanesType,), LanesType, lambda b, x: b.fneg(x, flags=["contract"]))
    _lanewise(abs, (LanesType,), LanesType, _unary("fabs"))


_declare_operators()


def _power_rule(x: Any, n: Any) -> Any:
    return signature(x, x, types.int32) if isinstance(x, LanesType) and isinstance(n, types.Integer) else None


teach(operator.pow, _power_rule)


@lower_builtin(operator.pow, LanesType, types.Integer)
def _power(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return llvm_call(builder, f"llvm.powi.v{sig.return_type.width}f32.i32", args[0].type, *args)


def _item_rule(vector: Any, index: Any) -> Any:
    if isinstance(vector, _Vector) and isinstance(index, types.Integer):
        return signature(types.float32 if isinstance(vector, LanesType) else types.boolean, vector, types.intp)
    return None


teach(operator.getitem, _item_rule)
lower_builtin(operator.getitem, _Vector, types.Integer)(lambda c, builder, sig, args: builder.extract_element(*args))

_PRIMITIVES: dict[str, tuple[tuple[type, ...], Callable[..., Any]]] = {
    "where": ((MaskType, LanesType, LanesType), lambda b, condition, x, y: b.select(condition, x, y)),
    "minimum": ((LanesType, LanesType), lambda b, x, y: b.select(b.fcmp_ordered("<", y, x), y, x)),
    "maximum": ((LanesType, LanesType), lambda b, x, y: b.select(b.fcmp_ordered(">", y, x), y, x)),
    "sqrt": ((LanesType,), _unary("sqrt")),
    "floor": ((LanesType,), _unary("floor")),
    "nearest": ((LanesType,), _unary("rint")),
    "power_of_two": ((LanesType,), _power_of_two),
    "exponent": ((LanesType,), _exponent),
}


def primitive(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function of evosoma.math one instruction in compiled code, on lanes or on one float32."""
    takes, emit = _PRIMITIVES[function.__name__]
    _lanewise(function, takes, LanesType, emit)
    scalars = [types.boolean if kind is MaskType else types.float32 for kind in takes]
    teach(function, lambda *args: None if _widest(args) else signature(types.float32, *scalars))

    @lower_builtin(function, *scalars)
    def _in_one_lane(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.extract_element(emit(builder, *(broadcast(builder, arg, 1) for arg in args)), I32(0))

    return function


@intrinsic(prefer_literal=True)
def splat(_: Any, x: Any, width: Any) -> Any:
    """Broadcast a number to lanes, or a boolean to a mask, of a constant width."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    kind = (MaskType if isinstance(x, types.Boolean) else LanesType)(width.literal_value)
    return kind(kind, width), lambda context, builder, sig, args: args[0]


@intrinsic
def bits(_: Any, mask: Any) -> Any:
    """A mask as an int64 whose bit i is lane i."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.width)), ir.IntType(64))

    return types.int64(mask), emit


@intrinsic(prefer_literal=True)
def from_bits(_: Any, number: Any, width: Any) -> Any:
    """The inverse of `bits`."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    kind = MaskType(width.literal_value)

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.bitcast(builder.trunc(args[0], ir.IntType(kind.width)), kind.llvm)

    return kind(types.int64, width), emit


@intrinsic
def any_lane(_: Any, mask: Any) -> Any:
    """Whether any lane of a mask is true."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return cgutils.is_not_null(builder, builder.bitcast(args[0], ir.IntType(mask.width)))

    return types.boolean(mask), emit


@intrinsic
def total(_: Any, x: Any) -> Any:
    """The sum of the lanes, by adding the two halves repeatedly. The width is a power of two."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        vector = args[0]
        while half := vector.type.count // 2:
            picks = [ir.VectorType(I32, half)(list(range(first, first + half))) for first in (0, half)]
            vector = builder.fadd(*(builder.shuffle_vector(vector, vector, pick) for pick in picks))
        return builder.extract_element(vector, I32(0))

    return types.float32(x), emit
