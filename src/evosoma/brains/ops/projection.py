"""The op that multiplies a vector by weights."""

from dataclasses import dataclass

import numpy as np

from evosoma.brains.ops.matrices import LINK, by_panels, by_rows, padded, panel_places, row_places, suits_rows
from evosoma.brains.ops.rounding import SHORTEN, paired, shortening
from evosoma.brains.plan import Op, Plan


@dataclass(frozen=True, eq=False)
class Project(Op):
    """`weights` are (inputs, outputs). Genes replace them, gates zero them, and a later op changes `plastic` ones.

    `genes` and `gates` are places in the genome. With a `grid` step, frozen weights may be multiplied as integers.
    """

    weights: np.ndarray
    genes: np.ndarray | None = None
    factors: np.ndarray | float = 1.0
    gates: np.ndarray | None = None
    plastic: bool = False
    grid: float | None = None

    def loaded(self, genome: np.ndarray) -> np.ndarray:
        """The weights once a genome is loaded."""
        weights = self.weights if self.genes is None else genome[self.genes] * self.factors
        return weights if self.gates is None else weights * (genome[self.gates] > 0)

    def compile(self, plan: Plan) -> None:
        weights, (inputs, outputs) = self.weights, self.weights.shape
        source, unit = plan.place(self.source, inputs), 0
        own = self.plastic or self.genes is not None or self.gates is not None
        rows = suits_rows(inputs, outputs) and not self.plastic
        if pairs := self.grid and not (own or rows) and paired(weights, self.grid):
            shorts, unit = plan.reserve(inputs // 2), plan.reserve(1)
            ends = {"source": source, "count": inputs, "target": shorts, "unit": unit}
            plan.add(shortening(), SHORTEN, levels=pairs.levels, step=self.grid, **ends)
            source, inputs, weights = shorts, inputs // 2, pairs.weights
        places = (row_places if rows else panel_places)(inputs, outputs)
        floats, target = padded(int(places.max()) + 1), plan.place(self.target)
        if own:
            home = {"own": plan.reserve(floats)}
            plan.states[self.target] = places = places + home["own"]
            plan.add_constants(places, weights)
        else:
            laid_out = np.zeros(floats, np.float32)
            laid_out[places] = weights
            home = {"weights": plan.share(laid_out)}
        if self.genes is not None:
            plan.add_genes(places, self.genes, self.factors)
        if self.gates is not None:
            plan.add_gates(places, self.gates)
        function = by_rows(own) if rows else by_panels(own, bool(pairs))
        plan.add(function, LINK, source=source, inputs=inputs, target=target, outputs=outputs, unit=unit, **home)
