"""The settings of a network, and the named brains, which differ only in their defaults."""

import functools
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from gymnasium import Space
from pydantic import Field, field_validator, model_validator

from evosoma.brains.model import Config
from evosoma.brains.network.model import Network
from evosoma.brains.rules import RULES, Rule
from evosoma.common.settings import MAX_LAYER, MAX_LAYERS, MAX_SEED, MAX_STEPS, look_up

Weights = Literal["frozen", "evolved", "masked", "hebbian", "hebbian-neuron"]
Hidden = Annotated[list[Annotated[int, Field(ge=1, le=MAX_LAYER)]], Field(max_length=MAX_LAYERS)]
Gains = Annotated[list[Annotated[float, Field(ge=0, le=1000)]], Field(min_length=3, max_length=MAX_LAYERS + 2)]
Steps = Annotated[list[Annotated[float, Field(gt=0, le=1000)]], Field(min_length=3, max_length=MAX_LAYERS + 2)]


class Recurrent(Config):
    """Evolved recurrent neurons in a frozen random network (Pedersen & Risi 2023)."""

    family: ClassVar[str] = "network"
    panel: ClassVar[str] = "evosoma.views.network.panel:NeuronPanel"
    charts: ClassVar[str] = "evosoma.views.network.charts:charts"

    rule: str = Field(
        "recurrent", description="The neuron rule: recurrent, adaptive, simple, aware, plain or your own."
    )
    hidden: Hidden = Field([128, 64], description="Neurons in each hidden layer.")
    spread: float = Field(0.5, gt=0, le=1000, description="The standard deviation of the random weights.")
    weight_seed: int | None = Field(None, ge=0, le=MAX_SEED, description="Their seed; by default the run's.")
    rounded: bool = Field(False, description="Round them to 1/256 of the spread; x86 then multiplies in 16 bits.")
    weights: Weights = Field("frozen", description="What happens to the weights between layers.")
    loop: bool = Field(False, description="Give the last hidden layer frozen random weights onto itself.")
    shared: bool = Field(False, description="Give all neurons of a layer the same genes.")
    input_neurons: bool = Field(True, description="Pass each input through a neuron of its own.")
    normalise: bool = Field(False, description="Centre and scale inputs by their running statistics in training.")
    repeat: int = Field(
        1, ge=1, le=MAX_STEPS, description="Take each action for so many steps, and run the brain only in the first."
    )
    least_picture: int = Field(32, ge=1, description="Pixels a side: a smaller table of bytes is not a picture.")
    scaled: bool = Field(True, description="Search in coordinates scaled by fan-in. The model stays the same.")
    gains: Gains = Field([1.0, 2.0, 0.0], description="With `scaled`: each layer's gain at the start.")
    output_gains: list[Annotated[float, Field(gt=0, le=1000)]] = Field(
        [], description="With `scaled`: factors on the first output neurons' gains, at the start and in the steps."
    )
    output_biases: list[Annotated[float, Field(ge=-1000, le=1000)]] = Field(
        [], description="The biases of the first output neurons at the start, if each has a bias of its own."
    )
    gain_steps: Steps = Field([1.0, 1.0, 1.0], description="With `scaled`: the size of a search's steps in the gains.")
    bias_steps: Steps = Field([1.0, 1.0, 1.0], description="The same for all other genes of a layer's neurons.")
    gene_steps: list[Annotated[float, Field(gt=0, le=1000)]] = Field(
        [], description="With `scaled`: a further factor on the steps in each of a neuron's first genes."
    )

    @field_validator("rule")
    @classmethod
    def _is_known(cls, name: str) -> str:
        look_up("rule", RULES, name)
        return name

    @model_validator(mode="after")
    def _loop_has_a_layer(self) -> "Recurrent":
        if self.loop and not self.hidden:
            raise ValueError("loop needs a hidden layer; add one to hidden")
        return self

    def build(
        self, observations: Space, actions: Space, seed: int, frozen: Mapping[str, np.ndarray] | None = None
    ) -> Network:
        return Network(self, observations, actions, seed if self.weight_seed is None else self.weight_seed, frozen)

    @functools.cached_property
    def neuron_rule(self) -> Rule:
        """Once looked up, it travels to workers with the config."""
        return RULES[self.rule]

    def controls(self) -> tuple[str, ...]:
        return ("no-plasticity",) if self.weights.startswith("hebbian") else ()

    def user_functions(self) -> dict[str, Any]:
        return {f'rule "{self.rule}"': self.neuron_rule}


class Adaptive(Recurrent):
    """Neurons with evolved time scales, which feel change and can hold a value, in a frozen random network."""

    rule: str = "adaptive"


class Simple(Recurrent):
    """Evolved stateless neurons in a frozen random network."""

    rule: str = "simple"


class Same(Recurrent):
    """An ordinary network of the same shape, with evolved weights."""

    rule: str = "plain"
    weights: Weights = "evolved"
    input_neurons: bool = False
    gains: Gains = Field([1.0, 1.0, 0.0])


class Small(Same):
    """An ordinary network with about as many genes as `recurrent`, with evolved weights."""

    hidden: Hidden = Field([32, 32])


class Linear(Same):
    """Evolved weights straight from the inputs to the outputs. With discrete observations, that is a table."""

    hidden: Hidden = Field([])


class Aware(Recurrent):
    """Recurrent neurons that also see the last reward and their layer's mean activity."""

    rule: str = "aware"


class Joint(Recurrent):
    """Recurrent neurons and weights, evolved together."""

    weights: Weights = "evolved"


class Masked(Recurrent):
    """Recurrent neurons with an evolved mask over the frozen weights."""

    weights: Weights = "masked"


class Hebbian(Recurrent):
    """Recurrent neurons with an evolved ABCD rule at each synapse."""

    weights: Weights = "hebbian"


class HebbianByNeuron(Recurrent):
    """Recurrent neurons with ABCD plasticity, five genes a neuron."""

    weights: Weights = "hebbian-neuron"


class Reservoir(Recurrent):
    """Recurrent neurons inside a frozen recurrent layer."""

    loop: bool = True


class Shared(Recurrent):
    """One recurrent rule for all neurons of a layer: the control for diversity."""

    shared: bool = True


class Custom(Recurrent):
    """A rule of your own in a frozen random network."""

    @model_validator(mode="before")
    @classmethod
    def _rule_is_the_name(cls, table: Any) -> Any:
        return {"rule": table.get("name"), **table}
