"""The memory of a batch of spiking networks, and what Python can read of it."""

from typing import Any

import numpy as np

from evosoma.brains.spiking import memory, stdp
from evosoma.brains.spiking.memory import (
    ASSEMBLY,
    BUCKETS,
    INDEX,
    NETWORK,
    PROJECTION,
    ROW,
    SIZE,
    SOURCE,
    VOLLEY,
    WIDTH,
)
from evosoma.common.arrays import Arrays
from evosoma.simd import FLOAT, INT, allocate, kernel, view


@kernel
def _settle(network: np.ndarray) -> None:
    stdp.settle_all(view(network))


class Networks:
    """`model` is a SpikingModel. A `recorded` network is simulated whole, and keeps the spikes of its last move."""

    def __init__(self, model: Any, count: int, recorded: bool) -> None:
        self.model, self.records = model, allocate(NETWORK, count)
        self.records[:] = model.settings
        self.records["whole"] = recorded
        self._arrays = [self._allocate(self.records[slot : slot + 1], recorded) for slot in range(count)]

    def _allocate(self, network: np.ndarray, recorded: bool) -> Arrays:
        model, config = self.model, self.model.config
        sizes, targets, rows = model.source_sizes, len(model.targets), model.most_rows
        neuron, plasticity, words = config.neuron_rule, config.plasticity_rule, rows // 64 + 1
        shapes = {
            "genes": (FLOAT, model.genes),
            "projections": (PROJECTION, model.projections),
            "assemblies": (ASSEMBLY, targets),
            "cells": (ROW, targets * (neuron.states if neuron else 0)),  # the states of a neuron rule
            "touched": (FLOAT, targets + WIDTH),  # 1 for an assembly that a spike has reached in this tick
            "sources": (SOURCE, len(sizes)),
            "latencies": (FLOAT, model.inputs + WIDTH),
            "first_axon": (INT, sizes.sum() + 1),  # of each neuron that can send: inputs, then internal ones
            "next_input": (INT, model.inputs),
            "first_row": (INT, model.projections),  # -1 for a projection that is left out
            "projection_of": (INDEX, rows),
            "synapses": (ROW, rows * model.row_vectors),
            "axons": (INT, rows),
            "queue": (INT, BUCKETS * (rows + WIDTH)),
        }
        if plasticity:
            shapes["arrival_ms"] = INT, 2 * rows  # for each row, a bit for each ms of this move
            shapes |= {"reached": (INT, words), "tracing": (INT, words), "volleys": (VOLLEY, targets * model.move_ms)}
        else:
            shapes["arrived_at"] = FLOAT, rows + WIDTH  # the latest spike of each row
        if recorded:
            shapes["raster"] = INT, model.move_ms * targets  # who fired: a bit set for each ms and assembly
        arrays = {name: allocate(*shape) for name, shape in shapes.items()}
        arrays["sources"]["size"], arrays["sources"]["first_neuron"] = sizes, sizes.cumsum() - sizes
        arrays["assemblies"]["adaptation"] = config.adaptation
        if config.outer_adaptation is not None:
            arrays["assemblies"]["adaptation"][config.core_assemblies : config.assemblies] = config.outer_adaptation
        for name, array in arrays.items():
            network[name] = array.ctypes.data
        return arrays

    def state(self) -> list[np.ndarray]:
        arrays = [array for each in self._arrays for name, array in each.items() if name != "potentials"]
        return [*(self.records[name] for name in memory.STATE), *arrays]

    def spikes(self, slot: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The last move's spikes: the ms within it, and the neuron. Neuron n is in `model.targets[n // 25]`."""
        raster = self._arrays[slot]["raster"].reshape(self.model.move_ms, -1)
        ms, assembly = np.nonzero(raster)
        volley, neuron = np.nonzero(raster[ms, assembly, None] >> np.arange(SIZE) & 1)
        return ms[volley], SIZE * assembly[volley] + neuron

    def input_spikes(self, slot: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The same for the neurons of the sensors."""
        latencies = self._arrays[slot]["latencies"][: self.model.inputs].astype(int)
        firing = np.argsort(latencies, kind="stable")[np.count_nonzero(latencies < 0) :]
        return latencies[firing], firing

    def watch_potentials(self, slot: int = 0) -> np.ndarray:
        """An array of (ms, assembly, neuron) that each move from now on fills with the membrane potentials."""
        rows = self._arrays[slot]["potentials"] = allocate(ROW, self.model.move_ms * len(self.model.targets))
        self.records["potentials"][slot] = rows.ctypes.data
        return rows["lane"].reshape(self.model.move_ms, -1, WIDTH)[..., :SIZE]

    def weights(self, slot: int = 0) -> list[np.ndarray]:
        """For each projection of `model.wiring`, its signed weights now, by source neuron and target neuron."""
        arrays, signed = self._arrays[slot], self.model.config.plasticity_rule
        if not signed:
            _settle(self.records[slot : slot + 1])
        starts = arrays["projections"]["weight"][arrays["first_row"] >= 0]
        rows = self._by_projection(arrays["synapses"]["lane"][:: self.model.row_vectors, :SIZE], slot)
        return [-weights if start < 0 and not signed else weights.copy() for start, weights in zip(starts, rows)]

    def delays(self, slot: int = 0) -> list[np.ndarray]:
        """For each projection, the delay in ms from each source neuron."""
        axons = np.sort(self._arrays[slot]["axons"][: self.records["rows"][slot]])  # by row
        return self._by_projection(axons % BUCKETS // 2, slot)

    def thresholds(self, slot: int = 0) -> np.ndarray:
        """The resting threshold of each neuron, numbered as in `spikes`. For a neuron rule, its variation."""
        return self._arrays[slot]["assemblies"]["threshold"]["lane"][:, :SIZE].flatten()

    def _by_projection(self, rows: np.ndarray, slot: int) -> list[np.ndarray]:
        arrays = self._arrays[slot]
        places = zip(arrays["first_row"], self.model.source_sizes[arrays["projections"]["source"]])
        return [rows[first : first + size] for first, size in places if first >= 0]
