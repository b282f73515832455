"""The spiking brain's settings."""

import functools
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

import numpy as np
from gymnasium import Space
from pydantic import Field, model_validator

from evosoma.brains.model import Config
from evosoma.brains.spiking.memory import MAX_DELAY, MAX_MOVE
from evosoma.brains.spiking.model import SpikingModel
from evosoma.brains.spiking.rules import LIF, NEURONS, PLASTICITIES, STDP, SpikingRule
from evosoma.common.settings import look_up

MAX_ASSEMBLIES = 2_000
MAX_PROJECTIONS = 20_000


class Spiking(Config):
    """Assemblies of 25 spiking neurons, joined by projections whose synapses change with the timing of spikes."""

    family: ClassVar[str] = "spiking"
    panel: ClassVar[str] = "evosoma.views.spiking.raster:RasterPanel"
    charts: ClassVar[str] = "evosoma.views.spiking.charts:charts"

    wiring: Literal["evolved", "complete", "random"] = Field(
        "evolved", description="Genes choose projections of ±0.5; or they weigh all possible ones, or six in and out."
    )
    plasticity: str = Field(STDP, description="The paper's stdp, gated, or a rule of your own.")
    neuron: str = Field(LIF, description="The paper's lif, or a neuron of your own.")
    diverse: bool = Field(False, description="For lif: evolve each assembly's time constant and threshold.")
    symmetry: float = Field(0.0, ge=0, lt=1, description="The share of a gene's step that its mirror image takes too.")
    rule_steps: float = Field(1.0, gt=0, le=1000, description="The size of a search's steps in the plasticity genes.")
    unused_motors: list[str] = Field([], description="Pairs of motors that a fixed wiring leaves out.")
    window_ms: float = Field(10.0, ge=0.1, le=1000, description="For a rule: the time constant of a pair of spikes.")
    step_ms: int = Field(20, gt=MAX_DELAY, le=MAX_MOVE, description="The time for a step, unless the task sets it.")
    least_picture: int = Field(32, ge=1, description="Pixels a side: a smaller table of bytes is not a picture.")
    assemblies: int = Field(8, ge=1, le=MAX_ASSEMBLIES, description="Internal assemblies.")
    projections: int = Field(48, ge=1, le=MAX_PROJECTIONS, description="Of an evolved wiring.")
    core_assemblies: int = Field(
        8, ge=1, le=MAX_ASSEMBLIES, description="The internal assemblies that the `core_projections` choose from."
    )
    core_projections: int = Field(
        0, ge=0, le=MAX_PROJECTIONS, description="Leading genes that wire only a small core, for a brain that grows."
    )
    reflexes: bool = Field(False, description="Let an evolved or random wiring join sensors straight to motors.")
    delays: Literal["fresh", "fixed"] = Field(
        "fresh", description="Draw delays and thresholds anew for each life, or once for the whole evolution."
    )
    plastic: bool = Field(True, description="Whether STDP acts in life. False freezes the weights.")
    threshold: float = Field(9.0, ge=0.1, le=1000, description="The mean firing threshold; the floor is its negative.")
    threshold_spread: float = Field(
        0.2, ge=0, le=0.9, description="Thresholds lie evenly within this share of the mean. At 0, neurons are clones."
    )
    adaptation: float = Field(0.5, ge=0, le=1000, description="What a spike adds to the threshold, fading over 100 ms.")
    outer_adaptation: float | None = Field(
        None, ge=0, le=1000, description="The same in internal assemblies beyond the `core_assemblies`, if it differs."
    )
    growth: float = Field(0.2, ge=0, le=1, description="The rate of excitatory growth, at a spike after an arrival.")
    loss: float = Field(0.05, ge=0, le=1, description="The rate of excitatory loss, at an arrival after a spike.")
    inhibitory_rate: float = Field(0.1, ge=0, le=1, description="The rate of inhibitory plasticity.")
    least_weight: float = Field(0.25, ge=0.001, le=0.5, description="The lower bound of a weight's magnitude.")
    least_spikes: int = Field(8, ge=1, le=1000, description="The spikes in a move that make a motor active.")
    turning_lead: int = Field(12, ge=1, le=1000, description="The lead in spikes by which one motor of a pair wins.")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        self.neuron_rule, self.plasticity_rule  # noqa: B018 - once looked up, they travel to workers with the config
        if self.wiring == "random" and self.assemblies % 2:
            raise ValueError("a random wiring pairs its assemblies, so their number must be even")
        return self

    @functools.cached_property
    def neuron_rule(self) -> SpikingRule | None:
        return look_up("neuron", NEURONS, self.neuron)

    @functools.cached_property
    def plasticity_rule(self) -> SpikingRule | None:
        return look_up("plasticity", PLASTICITIES, self.plasticity)

    def build(
        self, observations: Space, actions: Space, seed: int, frozen: Mapping[str, np.ndarray] | None = None
    ) -> SpikingModel:
        return SpikingModel(self, observations, actions, seed, frozen)

    def controls(self) -> tuple[str, ...]:
        return ("no-stdp",)

    def user_functions(self) -> dict[str, Any]:
        return {f'neuron "{self.neuron}"': self.neuron_rule, f'plasticity "{self.plasticity}"': self.plasticity_rule}
