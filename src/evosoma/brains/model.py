"""What every brain offers: a config (its settings), and the model that is built from that and a task's spaces."""

import functools
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
from gymnasium import Space

from evosoma.brains.ops.decoder import Decoder
from evosoma.brains.ops.encoder import Encoder
from evosoma.brains.plan import Op, Plan
from evosoma.common.arrays import Arrays
from evosoma.common.settings import Settings
from evosoma.errors import InputError
from evosoma.loop.policy_batch import TILE, PolicyBatch

CACHED = 5_000_000  # bytes of slots in use: beyond, idle lanes cost less than weights that come from memory


class Model:
    """All that the genomes of a run share. It never changes.

    A genome is a float32 vector: `genes` numbers, and then the centre and the spread of each of `normalised` inputs.
    """

    config: Any
    encoder: Encoder
    decoder: Decoder
    genes: int
    normalised: int = 0
    hears_reward: bool = False
    repeat: int = 1
    """Steps for which each action is taken. The brain runs only in the first of them."""
    logged: ClassVar[tuple[str, ...]] = ()
    totals: ClassVar[tuple[str, ...]] = ()
    """Its metrics whose means go into the log, and those that a run adds up."""
    _frozen: Arrays

    def ops(self) -> list[Op]:
        """One step, from the observation to the action."""
        raise NotImplementedError

    def coordinates(self, centre: np.ndarray | float, spread: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """An origin and a scale, given typical observations: the search's point x has the genes origin + scale·x."""
        return np.zeros(self.genes), np.ones(self.genes)

    def mixed(self, points: np.ndarray) -> np.ndarray:
        """A search's points, after any linear map that makes related genes move together."""
        return points

    def gene_places(self) -> Arrays:
        """For each named group of genes, their places in a genome."""
        return dict(zip(("input_centre", "input_spread"), self.statistics.reshape(2, -1))) if self.normalised else {}

    def weights_of(self, genome: np.ndarray) -> Arrays:
        """The weights with which an episode of this genome starts."""
        raise NotImplementedError

    def evolves(self, name: str) -> bool:
        """Whether genes take the place of a frozen array."""
        return False

    def lesion(self, units: Mapping[Any, Sequence[int]] | Sequence[Any]) -> Arrays:
        """The frozen arrays that silence these units, beside any that are silent already."""
        raise NotImplementedError

    def activity(self, batch: PolicyBatch, slot: int = 0) -> Arrays:
        """Copies of what its neurons did in the last step."""
        raise NotImplementedError

    def slots_that_fit(self) -> int:
        return max(CACHED // self.plan.layout.template.nbytes, TILE)

    @property
    def frozen(self) -> Mapping[str, np.ndarray]:
        """What was drawn at random once. Agents and checkpoints store it, and `Config.build` takes it back."""
        return MappingProxyType(self._frozen)

    @property
    def genome_size(self) -> int:
        return self.genes + 2 * self.normalised

    @property
    def statistics(self) -> np.ndarray:
        """The places of the inputs' centres and spreads in a genome."""
        return np.arange(self.genes, self.genome_size)

    def checked(self, genomes: Any, axes: int = 1) -> np.ndarray:
        """One genome or, with two axes, rows of them, as compiled code reads them."""
        array = np.ascontiguousarray(genomes, np.float32)
        if array.ndim != axes or array.shape[-1] != self.genome_size:
            raise InputError(f"a genome of this brain has {self.genome_size:,} numbers, not the shape {array.shape}")
        return array

    @functools.cached_property
    def plan(self) -> Plan:
        return Plan(self.ops(), self.encoder.flat.size, self.encoder.dtype, self.repeat)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is built anew, since a plan holds addresses of this process."""
        return self.config.build, (self.encoder.flat.space, self.decoder.flat.space, 0, self._frozen)


class Config(Settings):
    """The [brain] table of an experiment. The first line of its docstring shows in `list`."""

    name: str
    family: ClassVar[str]
    """Brains of a family share their settings, and so their recipes."""
    panel: ClassVar[str]
    charts: ClassVar[str]
    """As "module:name": what draws its activity in a video, and its figures in a report."""

    def build(
        self, observations: Space, actions: Space, seed: int, frozen: Mapping[str, np.ndarray] | None = None
    ) -> Model:
        """Quick, and compiles nothing. `frozen` may come from a damaged file: raise InputError if it does not fit."""
        raise NotImplementedError

    def controls(self) -> tuple[str, ...]:
        """The names under which `evaluate --control` keeps its weights from changing."""
        return ()

    def user_functions(self) -> dict[str, Any]:
        """The rules that it uses, by kind and name, so that a run can store those of a user."""
        return {}
