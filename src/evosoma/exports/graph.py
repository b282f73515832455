"""Symbols that look like NumPy arrays, and write an ONNX graph of what is done to them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike
from onnx import helper, numpy_helper

OPSET, IR_VERSION = 17, 8  # those of ONNX 1.12, so that older runtimes read the model too

_OPERATORS = {
    "absolute": "Abs",
    "add": "Add",
    "bitwise_and": "And",
    "bitwise_or": "Or",
    "bitwise_xor": "Xor",
    "divide": "Div",
    "equal": "Equal",
    "floor": "Floor",
    "greater": "Greater",
    "greater_equal": "GreaterOrEqual",
    "invert": "Not",
    "less": "Less",
    "less_equal": "LessOrEqual",
    "log": "Log",
    "matmul": "MatMul",
    "maximum": "Max",
    "minimum": "Min",
    "multiply": "Mul",
    "negative": "Neg",
    "positive": "Identity",
    "power": "Pow",
    "rint": "Round",
    "sqrt": "Sqrt",
    "subtract": "Sub",
}


def _element_type(dtype: DTypeLike) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def _declared(name: str, dtype: DTypeLike, shape: Sequence[int]) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, _element_type(dtype), ["batch", *map(int, shape)])


class Symbol(NDArrayOperatorsMixin):
    """A tensor of a graph. It takes all that evosoma.math does to an array."""

    def __init__(self, graph: "Graph", name: str) -> None:
        self.graph, self.name = graph, name

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **_: Any) -> "Symbol":
        """`x += y` makes a new symbol, as it makes a new value in compiled code."""
        if ufunc is np.not_equal:
            return ~self.graph.apply("Equal", *operands)
        if ufunc is np.exp2:
            return 2.0**self
        if method != "__call__" or ufunc.__name__ not in _OPERATORS:
            raise TypeError(f"numpy.{ufunc.__name__} has no ONNX form here")
        return self.graph.apply(_OPERATORS[ufunc.__name__], *operands)

    def __array_function__(self, function: Any, types: Any, operands: Any, keywords: Any) -> "Symbol":
        if function is not np.where:
            raise TypeError(f"numpy.{function.__name__} has no ONNX form here")
        return self.graph.apply("Where", *operands)

    def __bool__(self) -> bool:
        raise TypeError("`if` cannot be exported")

    def then(self, operator: str, *operands: Any, **attributes: Any) -> "Symbol":
        return self.graph.apply(operator, self, *operands, **attributes)

    def integers(self, values: Any) -> "Symbol":
        return self.graph.constant(values, np.int64)

    def astype(self, dtype: DTypeLike) -> "Symbol":
        return self.then("Cast", to=_element_type(dtype))

    def shaped(self, *shape: int) -> "Symbol":
        """Each entry of the batch in this shape."""
        return self.then("Reshape", self.integers([0, *shape]))

    def columns(self, start: int, stop: int) -> "Symbol":
        return self.then("Slice", *map(self.integers, ([start], [stop], [1])))


class Graph:
    """Its inputs and outputs all have a first axis for the batch."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[object, onnx.TensorProto] = {}
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, dtype: DTypeLike, shape: Sequence[int]) -> Symbol:
        self._inputs.append(_declared(name, dtype, shape))
        return Symbol(self, name)

    def output(self, name: str, value: Symbol, dtype: DTypeLike, shape: Sequence[int]) -> None:
        self._nodes.append(helper.make_node("Identity", [value.name], [name]))
        self._outputs.append(_declared(name, dtype, shape))

    def constant(self, value: Any, dtype: DTypeLike | None = None) -> Symbol:
        """Without a dtype, truths stay truths and all numbers become float32."""
        array = np.asarray(value)
        array = array.astype(dtype or (bool if array.dtype == bool else np.float32))
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._constants:
            self._constants[key] = numpy_helper.from_array(array, f"constant_{len(self._constants)}")
        return Symbol(self, self._constants[key].name)

    def apply(self, operator: str, *operands: Any, **attributes: Any) -> Symbol:
        names = [(operand if isinstance(operand, Symbol) else self.constant(operand)).name for operand in operands]
        result = Symbol(self, f"{operator.lower()}_{len(self._nodes)}")
        self._nodes.append(helper.make_node(operator, names, [result.name], **attributes))
        return result

    def joined(self, parts: Sequence[Symbol]) -> Symbol:
        return self.apply("Concat", *parts, axis=1)

    def model(self, **fields: Any) -> onnx.ModelProto:
        """Unused constants are left out, since runtimes warn of them."""
        used = {name for node in self._nodes for name in node.input}
        constants = [tensor for tensor in self._constants.values() if tensor.name in used]
        graph = helper.make_graph(self._nodes, "agent", self._inputs, self._outputs, constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION, **fields)
