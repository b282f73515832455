"""One spiking brain, stepped from Python, with its spikes and weights in view."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from evosoma.brains.spiking.birth import be_born, rest, settle_all
from evosoma.brains.spiking.network import BUCKETS, SIZE, WIDTH
from evosoma.brains.spiking.simulator import decision, think
from evosoma.errors import InputError
from evosoma.settings import MAX_SEED
from evosoma.simd import kernel, view

if TYPE_CHECKING:
    from evosoma.brains.spiking.design import SpikingBrain

MAX_AGE = 2**24  # ms that a float32 counts exactly


@kernel
def _be_born(network: np.ndarray, genes: np.ndarray, seed: int) -> None:
    be_born(view(network), view(genes), len(genes), seed, True)


@kernel
def _settle(network: np.ndarray, forget: bool) -> None:
    settle_all(view(network))
    if forget:
        rest(view(network))


@kernel
def _act(network: np.ndarray, latencies: np.ndarray, plastic: bool, decisions: np.ndarray) -> None:
    think(view(network), view(latencies), plastic)
    for pair in range(len(decisions)):
        decisions[pair] = decision(view(network), pair)


class SpikingMind:
    """It learns as it acts, until `reset` starts a new life."""

    def __init__(self, brain: "SpikingBrain", genome: np.ndarray) -> None:
        self.brain, self.plastic = brain, brain.design.plastic
        (self._genes,) = brain.decode(np.asarray(genome)[None])
        self._memory = brain.allocate(self._genes)
        self._network = self._memory["network"]
        self._latencies = np.full(self._network["inputs"].item() + WIDTH, -1, np.float32)
        self._raster = np.zeros((brain.move_ms, len(brain.targets)), np.int64)
        self._network["raster"] = self._raster.ctypes.data
        self._seeds = np.random.default_rng(brain.frozen["key"])
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        """Be born again. With the seed of a life in training or evaluation, the delays are that life's."""
        if seed is not None and not 0 <= seed <= MAX_SEED:
            raise InputError(f"the seed is {seed}, but should be from 0 to {MAX_SEED}")
        _be_born(self._network, self._genes, int(self._seeds.integers(MAX_SEED) if seed is None else seed))
        self.plastic = self.brain.design.plastic

    def rest(self, plastic: bool) -> None:
        """Forget everything but the weights, and from now on let them change or freeze them."""
        _settle(self._network, True)
        self.plastic = plastic

    def act(self, observation: Mapping[str, np.ndarray]) -> dict[str, int]:
        """Run for one move. For each pair of motors: 0 neither, 1 left, 2 right, 3 both."""
        sensors = self.brain.sensors
        if not isinstance(observation, Mapping) or any(
            np.shape(observation.get(k, ())) != (n,) for k, n in sensors.items()
        ):
            raise InputError(f"an observation is a dictionary of vectors of these sizes: {sensors}")
        np.concatenate([observation[name] for name in sensors], out=self._latencies[:-WIDTH])
        if not (self._latencies < self.brain.move_ms).all():
            raise InputError(f"a spike's time is under {self.brain.move_ms} ms, or -1 for no spike")
        if self._network["now"].item() + self.brain.move_ms > MAX_AGE:
            raise InputError(f"a life lasts at most {MAX_AGE:,} ms; call reset")
        self._raster[:] = 0
        decisions = np.zeros(len(self.brain.motor_pairs), np.int64)
        _act(self._network, self._latencies, self.plastic, decisions)
        return dict(zip(self.brain.motor_pairs, decisions.tolist()))

    def spikes(self) -> tuple[np.ndarray, np.ndarray]:
        """The last move's spikes: the ms within it, and the neuron. Neuron n is in `brain.targets[n // 25]`."""
        ms, assembly = np.nonzero(self._raster)
        volley, neuron = np.nonzero(self._raster[ms, assembly, None] >> np.arange(SIZE) & 1)
        return ms[volley], SIZE * assembly[volley] + neuron

    def weights(self) -> list[np.ndarray]:
        """For each projection of `brain.wiring`, its signed weights now, by source neuron and target neuron."""
        _settle(self._network, False)
        signs = self._genes["sign"][self._genes["sign"] != 0].astype(np.float32)
        return [
            sign * rows for sign, rows in zip(signs, self._by_projection(self._memory["weights"]["lane"][:, :SIZE]))
        ]

    def delays(self) -> list[np.ndarray]:
        """For each projection, the delay in ms from each source neuron."""
        axons = np.sort(self._memory["axons"])  # by row
        return self._by_projection(axons % BUCKETS // 2)

    def thresholds(self) -> np.ndarray:
        """The resting threshold of each neuron, numbered as in `spikes`."""
        return self._memory["assemblies"]["threshold"]["lane"][:, :SIZE].flatten()

    def _by_projection(self, rows: np.ndarray) -> list[np.ndarray]:
        places = zip(self._memory["first_row"], self.brain.source_sizes[self._genes["source"]])
        return [rows[first : first + size] for first, size in places if first >= 0]
