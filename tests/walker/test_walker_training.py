import numpy as np
import pytest

import evosoma
from evosoma.rollout.rollout import Batch, Rollout
from evosoma.runs.experiment import Experiment
from evosoma.runs.recipes import complete


def experiment(task="walker", **given):
    return Experiment(complete({"task": task, **given}, {}))


@pytest.mark.parametrize("task", ["walker", "walker-hardcore"])
@pytest.mark.parametrize(("brain", "genes"), [("simple", 440), ("recurrent", 1320), ("small", 1396), ("same", 11716)])
def test_the_papers_recipe_has_its_brains_and_its_reward(task, brain, genes):
    paper = experiment(task, brain=brain, recipe="paper")
    assert (paper.model.genes, paper.task.training_fall_reward) == (genes, -100)


def test_a_fall_is_cheaper_only_in_training():
    setup = experiment(brain={"name": "recurrent", "normalise": False})
    rollout = Rollout(setup.task, setup.model)
    limp = Batch(np.zeros((1, setup.model.genes)), np.zeros(3, np.int64), np.arange(3))
    scored, trained = (rollout.play(limp._replace(training=training))["returns"] for training in (False, True))
    assert scored.max() < -80
    np.testing.assert_allclose(trained - scored, 90)


def test_the_default_recipe_soon_walks(tmp_path):
    run = evosoma.train("walker", generations=100, out=tmp_path, settings={"judging.share": 0}, progress=False)
    assert run.score > 0
