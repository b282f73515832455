"""From a model's list of ops to the layout of a slot and the compiled functions that a batch calls."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from evosoma.loop.policy_batch import COPY, HEADER, BoundOp, Functions, Layout, PolicyBatch
from evosoma.simd import FLOAT, allocate

OBSERVATION, ACTION = "observation", "action"
_LINE = 16  # floats in a cache line


@dataclass(frozen=True, eq=False)
class Op:
    """Computes the vector named `target`, of `size` values, from the one named `source`."""

    source: str
    target: str
    size: int
    unexportable: ClassVar[str] = "one of its ops has no ONNX form"

    def compile(self, plan: "Plan") -> None:
        raise NotImplementedError


def arguments_of(dtype: np.dtype, **fields: Any) -> np.ndarray:
    arguments = allocate(dtype)
    for name, value in fields.items():
        arguments[name] = value
    return arguments


class Plan:
    """Shared by all threads, and never changed once built. A *place* is an index into the floats of a slot."""

    def __init__(self, ops: Iterable[Op], inputs: int, dtype: np.dtype, repeat: int) -> None:
        self.size, self.places, self.sizes = 0, dict[str, int](), {OBSERVATION: inputs}
        self.states: dict[str, np.ndarray] = {}
        """For a vector that is more than its values: the places of its neurons' states, or of its link's weights."""
        self.metrics: dict[str, slice] = {}
        self._binders: list[Callable[[int, bool], BoundOp]] = []
        self._compiled: dict[object, Any] = {}
        self._shared: list[np.ndarray] = []
        self._genes, self._gates = [np.zeros(0, COPY)], [np.zeros(0, COPY)]
        self._constants: list[tuple[np.ndarray, np.ndarray]] = []
        self.reserve(HEADER.itemsize // FLOAT.itemsize)
        self.places[OBSERVATION] = self.reserve(-(-inputs * dtype.itemsize // FLOAT.itemsize))
        for op in ops:
            self.sizes[op.target] = op.size
            op.compile(self)
        # An odd number of lines, so that the same place in different slots falls into different cache sets.
        template = allocate(FLOAT, (self.size // _LINE | 1) * _LINE)
        for places, values in self._constants:
            template[places] = values
        genes, gates = np.concatenate(self._genes), np.concatenate(self._gates)
        ends = self.places[OBSERVATION], inputs, dtype, self.places[ACTION], self.sizes[ACTION]
        self.layout = Layout(template, genes, gates, *ends, repeat)

    def open(self, slots: int, phased: bool = False, recorded: bool = False) -> PolicyBatch:
        """Memory for one thread. `phased` allows `restart`; `recorded` keeps what only a recording needs."""
        ops = [bind(slots, recorded) for bind in self._binders]
        return PolicyBatch(self.layout, ops, slots, phased, recorded, owner=self)

    def reserve(self, floats: int) -> int:
        place, self.size = self.size, self.size + floats + -floats % _LINE
        return place

    def place(self, name: str, size: int | None = None) -> int:
        """That of a vector, which is reserved when it is first named."""
        if name not in self.places:
            self.places[name] = self.reserve(size or self.sizes[name])
        return self.places[name]

    def ends(self, op: Op) -> dict[str, int]:
        return {"source": self.place(op.source), "target": self.place(op.target), "count": op.size}

    def share(self, array: np.ndarray) -> int:
        """The address of a constant array that is the same for all slots."""
        self._shared.append(allocate(array.dtype, array.size))
        self._shared[-1][:] = array.ravel()
        return self._shared[-1].ctypes.data

    def once(self, compiler: Callable[..., Any], *arguments: Any) -> Any:
        """Compile a user's function for all layers. The next plan looks for an edit again."""
        if (compiler, arguments) not in self._compiled:
            self._compiled[compiler, arguments] = compiler(*arguments)
        return self._compiled[compiler, arguments]

    def add_constants(self, places: np.ndarray, values: np.ndarray) -> None:
        self._constants.append((places, values))

    def add_genes(self, places: np.ndarray, genes: np.ndarray, factors: np.ndarray | float = 1.0) -> None:
        """Loading a genome copies these of its genes to the places."""
        self._genes.append(_copies(places, genes, factors))

    def add_gates(self, places: np.ndarray, genes: np.ndarray) -> None:
        """Loading a genome zeroes each place whose gene is not positive."""
        self._gates.append(_copies(places, genes, 1.0))

    def add_metrics(self, **widths: int) -> int:
        """Give the first of their columns."""
        first = end = max((span.stop for span in self.metrics.values()), default=0)
        for name, width in widths.items():
            self.metrics[name] = slice(end, end := end + width)
        return first

    def add(self, functions: Functions | int, dtype: np.dtype, **fields: Any) -> None:
        """Append a compiled op, given as its forward function alone or as all of them, with its arguments."""
        bound = BoundOp(
            Functions(functions) if isinstance(functions, int) else functions, arguments_of(dtype, **fields)
        )
        self._binders.append(lambda slots, recorded: bound)

    def add_with_memory(self, bind: Callable[[int, bool], BoundOp]) -> None:
        """Append an op that writes outside the slots: `bind(slots, recorded)` makes it for each batch."""
        self._binders.append(bind)


def _copies(places: np.ndarray, genes: np.ndarray, factors: np.ndarray | float) -> np.ndarray:
    table = np.zeros(places.size, COPY)
    table["target"], table["source"], table["factor"] = np.ravel(places), np.ravel(genes), np.ravel(factors)
    return table
