"""The spiking brain's settings, and what all individuals of a run share."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from gymnasium import Space, spaces
from pydantic import Field

from evosoma.arrays import Arrays, fitting
from evosoma.brains.brain import Brain, Design
from evosoma.brains.spiking import network
from evosoma.brains.spiking.birth import START_WEIGHT
from evosoma.brains.spiking.genome import GENE_SIZE, Code, Projection
from evosoma.brains.spiking.mind import SpikingMind
from evosoma.errors import InputError, suggestion
from evosoma.seeds import Purpose, generator

MAX_ASSEMBLIES = 2_000
MAX_PROJECTIONS = 20_000


class Spiking(Design):
    """Assemblies of 25 spiking neurons with STDP; a gene is one projection between two of them."""

    players: ClassVar[tuple[str, ...]] = ("life",)

    assemblies: int = Field(8, ge=1, le=MAX_ASSEMBLIES, description="Internal assemblies.")
    projections: int = Field(48, ge=1, le=MAX_PROJECTIONS, description="Genes, each one projection.")
    core_assemblies: int = Field(
        8, ge=1, le=MAX_ASSEMBLIES, description="The internal assemblies that the `core_projections` choose from."
    )
    core_projections: int = Field(
        0, ge=0, le=MAX_PROJECTIONS, description="Leading genes that wire only a small core, for a brain that grows."
    )
    reflexes: bool = Field(False, description="Let a gene join a sensor straight to a motor; if not, it is ignored.")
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

    def build(self, observations: Space, actions: Space, seed: int, frozen: Arrays | None = None) -> "SpikingBrain":
        pairs = isinstance(actions, spaces.Dict) and all(pair == spaces.Discrete(4) for pair in actions.values())
        if not (isinstance(observations, spaces.Dict) and isinstance(actions, spaces.Dict) and pairs):
            raise InputError('the brain "spiking" needs spike times to sense and pairs of motors; use the task "zoo"')
        drawn = {"key": generator(seed, Purpose.WEIGHTS).integers(2**32, size=1, dtype=np.uint32)}
        return SpikingBrain(self, observations, actions, drawn if frozen is None else fitting(frozen, drawn))


class SpikingBrain(Brain):
    """Each entry of the observation is an input assembly, and each entry of the action a pair of motors."""

    def __init__(self, design: Spiking, observations: spaces.Dict, actions: spaces.Dict, frozen: Arrays) -> None:
        self.design, self.frozen, self.genes = design, frozen, GENE_SIZE * design.projections
        self.sensors = {name: spaces.flatdim(space) for name, space in observations.items()}
        self.motor_pairs = list(actions)
        internal = [f"assembly_{index}" for index in range(design.assemblies)]
        self.sources = [*self.sensors, *internal]
        self.targets = [*internal, *(f"{pair}_{side}" for pair in actions for side in ("left", "right"))]
        self.source_sizes = np.array([*self.sensors.values(), *[network.SIZE] * design.assemblies])
        self.move_ms = 1 + int(max(space.high.max() for space in observations.values()))  # type: ignore[attr-defined]
        if self.move_ms > network.MAX_MOVE:
            raise InputError(f"a move lasts {self.move_ms} ms, and the limit is {network.MAX_MOVE}")
        reach = np.full(design.projections, design.assemblies)
        reach[: design.core_projections] = min(design.core_assemblies, design.assemblies)
        self.code = Code(len(self.sensors), design.assemblies, 2 * len(actions), reach, design.reflexes)
        self._template = self._blank_network()

    def _blank_network(self) -> np.ndarray:
        lags = np.arange(-network.MAX_PENDING, network.MAX_PENDING)
        values = self.design.model_dump() | {
            "sensors": self.code.sensors,
            "inputs": sum(self.sensors.values()),
            "internal": self.code.internal,
            "motors": self.code.motors,
            "move_ms": self.move_ms,
            "fixed_key": self.frozen["key"] if self.design.delays == "fixed" else -1,
            "loss_per_ms": self.design.loss / network.ANTICAUSAL_WINDOW,
            "leak": network.decay_table(network.LEAK),
            "recovery": network.decay_table(network.RECOVERY),
            "causal": np.exp(-lags / network.CAUSAL_DECAY),
        }
        blank = np.zeros(1, network.NETWORK)
        for name in values.keys() & set(network.NETWORK.names or ()):
            blank[name] = values[name]
        return blank

    def decode(self, genomes: np.ndarray) -> np.ndarray:
        """GENE records, a row for each genome."""
        if genomes.shape[1:] != (self.genes,):
            raise InputError(f"a genome of this brain has {self.genes} numbers, not the shape {genomes.shape[1:]}")
        return self.code.decode(genomes)

    def allocate(self, genes: np.ndarray) -> Arrays:
        """Room for any one of these decoded genomes to live in."""
        rows = (self.source_sizes[genes["source"]] * (genes["sign"] != 0)).sum(axis=-1).max(initial=0)
        design = self.design
        memory = network.allocate_network(self._template, self.source_sizes, design.projections, int(rows))
        adaptation = memory["assemblies"]["adaptation"]
        adaptation[:] = design.adaptation
        if design.outer_adaptation is not None:
            adaptation[design.core_assemblies : design.assemblies] = design.outer_adaptation
        return memory

    def wiring(self, genome: np.ndarray) -> list[Projection]:
        """The projections that a genome expresses, in its order. One that occurs twice is twice as strong."""
        (genes,) = self.decode(np.asarray(genome)[None])
        expressed = genes[genes["sign"] != 0].tolist()
        return [Projection(self.sources[s], self.targets[t], START_WEIGHT * sign) for s, t, sign in expressed]

    def genome(self, wiring: Sequence[tuple[str, str, float]]) -> np.ndarray:
        """The inverse of `wiring`, to try a circuit of your own."""
        if len(wiring) > self.design.projections:
            raise InputError(f"{len(wiring)} projections do not fit in {self.design.projections}; raise `projections`")
        genome = np.zeros((self.design.projections, GENE_SIZE), np.float32)
        for place, (source, target, weight) in enumerate(wiring):
            for name, known in ((source, self.sources), (target, self.targets)):
                if name not in known:
                    raise InputError(f'unknown assembly "{name}"; {suggestion(name, known)}')
            genome[place] = self.code.encode(place, self.sources.index(source), self.targets.index(target), weight)
        if self.wiring(genome.ravel()) != [tuple(projection) for projection in wiring]:
            raise InputError("this brain cannot express that wiring: check weights of ±0.5, `reflexes` and the core")
        return genome.ravel()

    def mind(self, genome: np.ndarray) -> SpikingMind:
        return SpikingMind(self, genome)
