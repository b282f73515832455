from types import SimpleNamespace

import numpy as np
import pytest

from evosoma.brains.spiking.config import Spiking
from evosoma.tasks.zoo import Zoo

PAPERS_EARS = {"hearing_range": 2, "wide_ears": False, "own_hum": False}


@pytest.fixture
def individual():
    """Makes an agent from a wiring, or from the seed of a random genome, in a world with the paper's ears."""

    def make(source, task=None, **config):
        task = Zoo(name="zoo", **PAPERS_EARS | (task or {}))
        brain = Spiking(name="spiking", **config).build(*task.spaces(), seed=0)
        if isinstance(source, int):
            genome = np.random.default_rng(source).uniform(-1, 1, brain.genes).astype(np.float32)
        else:
            genome = brain.genome(source)
        return SimpleNamespace(task=task, brain=brain, genome=genome)

    return make
