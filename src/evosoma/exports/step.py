"""A model's list of ops as an ONNX graph, from observation and state to action and next state."""

import math
from typing import Any

import numpy as np

from evosoma.brains.model import Model
from evosoma.brains.ops.decoder import BINARY, Bound, Choose
from evosoma.brains.ops.encoder import FAR, MOST_DEVIATIONS, Finite, Normalise, OneHot, See
from evosoma.brains.ops.hebbian import Learn, by_neuron, by_synapse
from evosoma.brains.ops.neurons import Neurons
from evosoma.brains.ops.projection import Project
from evosoma.brains.ops.vectors import Add, Silence
from evosoma.brains.plan import ACTION, OBSERVATION, Op
from evosoma.brains.vision import FrontEnd
from evosoma.common.usercode import explain
from evosoma.errors import InputError
from evosoma.exports.graph import Graph, Symbol
from evosoma.exports.ports import declare_action, observation
from evosoma.math import clip, tanh, where


def _features(picture: Symbol, front: FrontEnd) -> Symbol:
    x = picture.shaped(front.height, front.width, front.channels)
    x = front.rows @ ((x.then("Transpose", perm=[0, 3, 1, 2]) - front.black) * front.scale) @ front.columns.T
    for filters, stride in (("vision_first", 1), ("vision_second", 2)):
        x = x.then("Conv", front.frozen[filters], strides=[stride, stride])
        x = tanh(x.then("MaxPool", kernel_shape=[2, 2], strides=[2, 2]))
    return x.shaped(front.features)


def _one_hot(x: Symbol, choices: np.ndarray) -> Symbol:
    widths = choices.clip(1)
    repeated = x.then("Gather", x.integers(np.arange(len(widths)).repeat(widths)), axis=1)
    chosen = (repeated == np.concatenate(list(map(np.arange, widths)))).astype(np.float32)
    return where((choices > 0).repeat(widths), chosen, repeated)


def _chosen(x: Symbol, choices: np.ndarray) -> Symbol:
    widths, parts = choices.clip(1), []
    for stop, width, count in zip(widths.cumsum(), widths, choices):
        part = x.columns(stop - width, stop)
        parts.append(
            (part > 0 if count == BINARY else part.then("ArgMax", axis=1) if count else part).astype(np.float32)
        )
    return x.graph.joined(parts)


class Step:
    """`layout` gives the name and shape of each part of the state, in order. All start an episode at zero."""

    def __init__(self, model: Model, genome: np.ndarray) -> None:
        self.model, self.genome, self.graph = model, genome, Graph()
        self.layout: dict[str, tuple[int, ...]] = {}
        self._state, self._recalled = Symbol(self.graph, "state"), dict[str, Symbol]()
        self._values: dict[str, Any] = {OBSERVATION: observation(self.graph, model.encoder)}
        self._reward = self.graph.input("reward", np.float32, ()).shaped(1) if model.hears_reward else None
        if self._reward is not None and model.repeat > 1:
            self._reward = self._reward + self._last("unseen_reward", 1)
        self._plastic: dict[str, tuple[str, np.ndarray, Symbol]] = {}
        for op in model.ops():
            self._values[op.target] = self._traced(op)
        if model.repeat > 1:
            self._repeat(model.repeat, model.decoder.flat.size)
        declare_action(self._values[ACTION], model.decoder.flat)
        size = [max(self._size, 1)]  # Not every runtime takes an empty tensor.
        self.graph.input("state", np.float32, size)
        parts = [self._values[name].shaped(math.prod(shape)) for name, shape in self.layout.items()]
        self.graph.output("next_state", self.graph.joined(parts or [self._state]), np.float32, size)

    @property
    def _size(self) -> int:
        return sum(map(math.prod, self.layout.values()))

    def _last(self, name: str, *shape: int) -> Symbol:
        """A value of the step before, which so becomes a part of the state."""
        if name not in self.layout:
            start, self.layout[name] = self._size, shape
            self._recalled[name] = self._state.columns(start, self._size).shaped(*shape)
        return self._recalled[name]

    def _repeat(self, steps: int, actions: int) -> None:
        """While `wait` is above zero, the action and all state stay as they were."""
        self._last(ACTION, actions)
        kept, wait = dict(self._recalled), self._last("wait", 1)
        if kept.pop("unseen_reward", None) is not None:
            self._values["unseen_reward"] = where(wait > 0, self._reward, 0.0)
        for name, last in kept.items():
            size = math.prod(self.layout[name])
            self._values[name] = where(wait > 0, last.shaped(size), self._values[name].shaped(size))
        self._values["wait"] = where(wait > 0, wait, float(steps)) - 1

    def _genes(self, values: np.ndarray) -> list[Any]:
        """A symbol for each entry of the last axis."""
        return [self.graph.constant(gene) for gene in np.moveaxis(values, -1, 0)]

    def _traced(self, op: Op) -> Any:
        x = self._values[op.source] if op.source in self._values else self._last(op.source, op.size)
        match op:
            case See():
                return _features(x, op.front)
            case OneHot():
                return _one_hot(x, op.choices)
            case Finite():
                return where(abs(x) == np.inf, clip(x, -FAR, FAR), x)
            case Normalise():
                centre, spread = self.genome[op.genes].reshape(2, -1)
                return clip((x - centre) / spread, -MOST_DEVIATIONS, MOST_DEVIATIONS)
            case Project():
                return self._projected(op, x)
            case Add():
                return self._values[op.target] + x
            case Neurons():
                return self._fired(op, x)
            case Silence():
                return where(op.alive > 0, x, 0.0)
            case Learn():
                return self._learned(op, x)
            case Bound():
                return clip(0.5 * op.high + 0.5 * op.low + (0.5 * op.high - 0.5 * op.low) * x, op.low, op.high)
            case Choose():
                return _chosen(x, op.choices)
        raise InputError(
            f'a "{self.model.config.name}" agent cannot be exported: {op.unexportable}; run it with evosoma.load'
        )

    def _projected(self, op: Project, x: Symbol) -> Symbol:
        weights = op.loaded(self.genome)
        if not op.plastic:
            return x @ weights
        name = f"weight_change_{len(self._plastic)}"
        now = weights + self._last(name, *weights.shape)
        self._plastic[op.target] = name, weights, now
        return (x.shaped(1, len(weights)) @ now).shaped(op.size)

    def _learned(self, op: Learn, x: Symbol) -> Symbol:
        (name, start, now), output = self._plastic[op.link], self._values[op.target]
        pre, post, genes = x.shaped(len(start), 1), output.shaped(1, op.size), self._genes(self.genome[op.genes])
        if op.source_genes is None:
            change = by_synapse(genes, pre, post)
        else:
            change = by_neuron(self._genes(self.genome[op.source_genes][:, None]), genes, pre, post)
        self._values[name] = clip(now + change, -op.bound, op.bound) - start
        return output

    def _fired(self, op: Neurons, drive: Symbol) -> Symbol:
        rule, shape = op.rule, drive.then("Shape")
        context: dict[str, Any] = {
            "reward": self._reward,
            "noise": [drive.then("RandomNormalLike") for _ in range(rule.noise)],
        }
        if "activity" in rule.context:
            context["activity"] = self._last(op.target, op.size).then("ReduceMean", axes=[1])
        names = [f"{op.target.replace('output', 'state')}_{index}" for index in range(rule.states)]
        try:
            genes = self._genes(self.genome[op.genes] * op.factors)
            states = [self._last(name, op.size) for name in names]
            output, following = rule(genes, drive, states, **context)
        except (TypeError, AttributeError) as error:
            raise InputError(
                f'the rule "{rule.function.__name__}" cannot be exported: {explain(error)}. '
                "Use only arithmetic and the functions of evosoma.math"
            ) from None
        output, *expanded = (
            self.graph.apply("Expand", value, shape) for value in (output, *following)
        )  # It may be a constant.
        self._values |= dict(zip(names, expanded))
        return output
