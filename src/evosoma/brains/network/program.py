"""Lay out a network's body, and list the stages of its step."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evosoma.brains.network import stages
from evosoma.brains.network.firing import LAYER, cell_places, firing
from evosoma.brains.network.machine import GENE, Machine, Places
from evosoma.brains.network.plasticity import BOUND, PLASTIC, PLASTIC_GENES, learning
from evosoma.brains.network.projection import LINK, by_panels, by_rows, padded, panel_places, row_places, suits_rows
from evosoma.brains.network.rounding import SHORTEN, grid_step, paired, shortening
from evosoma.simd import FLOAT, allocate

if TYPE_CHECKING:
    from evosoma.brains.network.network import Network

_LINE = 16  # floats in a cache line


class _Copies(NamedTuple):
    target: np.ndarray
    source: np.ndarray
    factor: np.ndarray | float = 1.0


class Program:
    """Shared by all threads, and never changed once built. `outputs` and `states` locate each layer in a body."""

    def __init__(self, network: "Network") -> None:
        self.network, self._size = network, 0
        self._stages: list[tuple[int, np.ndarray]] = []
        self._shared: list[np.ndarray] = []
        self._genes: list[_Copies] = []
        self._gates: list[_Copies] = []
        self._constants: list[tuple[np.ndarray, np.ndarray]] = []
        self.outputs: list[int] = []
        self.states: list[np.ndarray] = []
        self._reward, self._sums = self._room(1), 0
        senses = network.inputs
        observation = self._room(-(-int(np.prod(senses.shape)) * senses.dtype.itemsize // FLOAT.itemsize))
        self._layer(0, self._sense(observation))
        for link in range(len(network.sizes) - 1):
            self._link(link)
        self.places = Places(observation, self._move(), network.motors.count, self._reward, self._sums, network.senses)
        # An odd number of lines, so that the same place in different bodies falls into different cache sets.
        self.template = allocate(FLOAT, (self._size // _LINE | 1) * _LINE)
        for places, values in self._constants:
            self.template[places] = values
        self.genes, self.gates = _table(self._genes), _table(self._gates)

    def machine(self, bodies: int) -> Machine:
        """Memory for one thread to run this many individuals."""
        steps, kept = list(self._stages), []
        if front := self.network.inputs.front:  # Only the front end's workspace is written outside the bodies.
            span = steps[0][1].copy()
            span["function"], workspace = front.open()
            span["shared"], steps[0], kept = workspace.ctypes.data, (steps[0][0], span), [workspace]
        return Machine(steps, self.template, self.genes, self.gates, self.places, bodies, [self, *kept])

    def _room(self, floats: int) -> int:
        place, self._size = self._size, self._size + floats + -floats % _LINE
        return place

    def _share(self, floats: int, places: np.ndarray, values: np.ndarray) -> int:
        self._shared.append(allocate(FLOAT, floats))
        self._shared[-1][places] = values
        return self._shared[-1].ctypes.data

    def _stage(self, function: int, dtype: np.dtype, **fields: Any) -> None:
        arguments = allocate(dtype)
        for name, value in fields.items():
            arguments[name] = value
        self._stages.append((function, arguments))

    def _span(self, stage: Any, source: int, count: int, target: int | None = None, **fields: int) -> int:
        target = self._room(count) if target is None else target
        self._stage(stages.compiled(stage), stages.SPAN, source=source, target=target, count=count, **fields)
        return target

    def _sense(self, place: int) -> int:
        network, count = self.network, self.network.inputs.count
        if network.inputs.front:
            place = self._span(stages.see, place, count)
        if network.senses:
            data, self._sums = self._room(2 * count), self._room(4 * count)
            self._genes.append(_Copies(data + np.arange(2 * count), network.genes + np.arange(2 * count)))
            place = self._span(stages.normalise, place, count, data=data, sums=self._sums)
        return place

    def _layer(self, layer: int, drive: int, output: int | None = None) -> None:
        rule, genes = self.network.rule, self.network.neurons[layer]
        neurons, rows = len(genes), rule.genes + rule.states
        if not genes.size:
            self.outputs.append(drive)
            self.states.append(np.zeros((neurons, 0), int))
            return
        output, cells = self._room(neurons) if output is None else output, self._room(padded(neurons) * rows)
        places = cells + cell_places(neurons, rows)
        self._genes.append(_Copies(places[:, : rule.genes], genes, self.network.neuron_factors(layer)))
        self.outputs.append(output)
        self.states.append(places[:, rule.genes :])
        self._stage(firing(rule), LAYER, drive=drive, cells=cells, output=output, neurons=neurons, reward=self._reward)

    def _project(self, source: int, weights: np.ndarray, own: bool, plastic: bool = False) -> tuple[int, np.ndarray]:
        """Where the product goes, and where the weights lie: in the body if they are its `own`."""
        inputs, outputs = weights.shape
        rows = suits_rows(inputs, outputs) and not plastic
        design, unit = self.network.design, 0
        if pairs := design.rounded and not (own or rows) and paired(weights, step := grid_step(design.spread)):
            shorts, unit = self._room(inputs // 2), self._room(1)
            ends = {"source": source, "count": inputs, "target": shorts, "unit": unit}
            self._stage(shortening(), SHORTEN, levels=pairs.levels, step=step, **ends)
            source, inputs, weights = shorts, inputs // 2, pairs.weights
        places = (row_places if rows else panel_places)(inputs, outputs)
        floats, target = padded(int(places.max()) + 1), self._room(outputs)
        home = {"own": self._room(floats)} if own else {"weights": self._share(floats, places, weights)}
        if own:
            places += home["own"]
            self._constants.append((places, weights))
        function = by_rows(own) if rows else by_panels(own, bool(pairs))
        self._stage(function, LINK, source=source, inputs=inputs, target=target, outputs=outputs, unit=unit, **home)
        return target, places

    def _link(self, link: int) -> None:
        network, design, neurons = self.network, self.network.design, self.network.sizes[link + 1]
        plastic = design.weights.startswith("hebbian")
        drive, places = self._project(self.outputs[link], network.weights(link), design.weights != "frozen", plastic)
        if design.weights == "evolved":
            self._genes.append(_Copies(places, network.synapses[link], network.weight_factors(link)))
        elif design.weights == "masked":
            self._gates.append(_Copies(places, network.synapses[link]))
        output = self._room(neurons)
        if design.loop and link + 1 == len(design.hidden):
            self._span(stages.add, self._project(output, network.frozen["loop"], own=False)[0], neurons, target=drive)
        self._layer(link + 1, drive, output)
        if plastic:
            self._learn(link, int(places[0, 0]), neuronal=design.weights == "hebbian-neuron")

    def _learn(self, link: int, own: int, neuronal: bool) -> None:
        network = self.network
        inputs, outputs = network.sizes[link : link + 2]
        rows = PLASTIC_GENES * (1 if neuronal else inputs)
        genes, source_genes = self._room(padded(outputs) * rows), self._room(inputs * PLASTIC_GENES * neuronal)
        sources = network.learning[link + 1] if neuronal else network.synapses[link].swapaxes(0, 1)
        self._genes.append(_Copies(genes + panel_places(rows, outputs).T, sources))
        self._genes.append(_Copies(source_genes + np.arange(network.learning[link].size), network.learning[link]))
        ends = {"source": self.outputs[link], "inputs": inputs, "target": self.outputs[-1], "outputs": outputs}
        bound = BOUND * network.design.spread
        self._stage(learning(neuronal), PLASTIC, own=own, genes=genes, source_genes=source_genes, bound=bound, **ends)

    def _move(self) -> int:
        motors = self.network.motors
        count = padded(motors.count)
        places = np.arange(motors.count) + np.array([[0], [count]])
        bounds = self._share(2 * count, places, np.array([motors.low, motors.high]))
        return self._span(stages.move, self.outputs[-1], count, shared=bounds)


def _table(parts: list[_Copies]) -> np.ndarray:
    tables = [np.zeros(part.target.size, GENE) for part in parts]
    for table, part in zip(tables, parts):
        for name, values in part._asdict().items():
            table[name] = np.ravel(values)
    return np.concatenate([np.zeros(0, GENE), *tables])
