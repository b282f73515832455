import numpy as np
import pytest
import support

import evosoma
from evosoma.runs.agent import Agent, Score
from evosoma.runs.experiment import config_from
from evosoma.tasks.choice import task_from

TINY = {"brain.hidden": [12, 6], "warmup": [], "search.population": 8, "validation.episodes": 2, "validation.every": 2}


@pytest.fixture(scope="session")
def untrained():
    """Makes an agent with random genes, for a task's name or for a pair of spaces."""

    def make(task="swingup", brain="recurrent", **config):
        table = {"task": {"name": task if isinstance(task, str) else "none"}, "brain": {"name": brain, **config}}
        spaces = task_from(table["task"]).spaces() if isinstance(task, str) else task
        built, rng = config_from(table["brain"]).build(*spaces, 0), np.random.default_rng(0)
        origin, scale = built.coordinates(0.0, 1.0)
        statistics = rng.normal(0, 0.3, built.normalised), rng.uniform(0.05, 2, built.normalised)
        genome = np.concatenate([origin + scale * rng.normal(0, 0.7, built.genes), *statistics], dtype=np.float32)
        score = Score(mean=None, episodes=1, judge="none", generation=1)
        return Agent(table | {"search": {}}, built, genome, score)

    return make


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory):
    """Trains a small swing-up agent, and gives its folder."""

    def train(name="run", generations=4, settings=None, **arguments):
        out, settings = tmp_path_factory.mktemp("runs") / name, TINY | (settings or {})
        arguments |= {"generations": generations, "settings": settings, "out": out, "workers": 1, "progress": False}
        return evosoma.train("swingup", recipe="paper", **arguments).path

    return train


@pytest.fixture
def command(workplace):
    """Runs the command line in an empty folder."""
    return support.command
