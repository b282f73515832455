import tomllib

import numpy as np
import pytest

import evosoma
from evosoma.runs.agent import PRETRAINED, pretrained


@pytest.mark.parametrize("task", pretrained())
def test_a_pretrained_agent_loads_beside_the_experiment_that_made_it(task):
    agent, text = evosoma.load(f"pretrained:{task}"), (PRETRAINED / f"{task}.toml").read_text("utf-8")
    experiment = tomllib.loads(text)
    assert agent.task.name == experiment["task"]["name"] == task
    assert agent.config.name == experiment["brain"]["name"]
    assert np.isfinite(agent.genome).all()
    assert text.startswith("#") and f"evosoma evaluate pretrained:{task}" in text


def test_they_take_under_3_mb_together():
    assert sum(path.stat().st_size for path in PRETRAINED.glob("*")) < 3_000_000
