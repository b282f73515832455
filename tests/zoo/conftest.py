from types import SimpleNamespace

import numpy as np
import pytest

from evosoma.brains.spiking.config import Spiking
from evosoma.tasks.zoo import Zoo


@pytest.fixture
def individual():
    """Makes an agent from a wiring, or from the seed of a random genome."""

    def make(source, task=None, **config):
        task = Zoo(name="zoo", **(task or {}))
        brain = Spiking(name="spiking", **config).build(*task.spaces(), seed=0)
        if isinstance(source, int):
            genome = np.random.default_rng(source).uniform(-1, 1, brain.genes).astype(np.float32)
        else:
            genome = brain.genome(source)
        return SimpleNamespace(task=task, brain=brain, genome=genome)

    return make
