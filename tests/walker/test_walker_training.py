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


def played(training, **settings):
    """Three short episodes of the shipped walker."""
    agent = evosoma.load("pretrained:walker")
    batch = Batch(agent.genome[None], np.zeros(3, np.int64), np.arange(3), training, horizon=200)
    return Rollout(experiment({"name": "walker", **settings}).task, agent.brain).play(batch)


def test_effort_costs_more_only_in_training():
    true, dear = played(False, training_effort=3.0), played(True, training_effort=3.0)
    cost = 0.00035 * 80 * 4 * 200 * true["effort"]  # Gymnasium's, for four motors of 80 N·m
    assert true["returns"].min() > 20
    np.testing.assert_allclose(dear["returns"], true["returns"] - 2 * cost, rtol=1e-4)


def test_progress_beyond_a_speed_earns_nothing_only_in_training():
    true, capped = played(False, training_speed=0.5), played(True, training_speed=0.5)
    beyond = true["distance"] - 0.5 * 200 / 50  # Gymnasium takes 50 steps a second.
    assert beyond.min() > 5
    np.testing.assert_allclose(capped["returns"], true["returns"] - 130 / 30 * beyond, atol=1e-3)
    np.testing.assert_array_equal(played(True, training_speed=20.0)["returns"], true["returns"])


def test_patience_ends_only_a_training_episode_that_makes_no_headway():
    assert (played(True, training_patience=100)["steps"] == 200).all()
    assert (played(False, training_patience=3)["steps"] == 200).all()
    impatient = played(True, training_patience=3, training_fall_reward=-50.0)
    assert (impatient["steps"] == 4).all()
    np.testing.assert_allclose(impatient["returns"], -50, atol=1)


def test_fewer_iterations_change_only_training():
    whole = played(False)["returns"]
    np.testing.assert_array_equal(played(False, training_iterations=0.2)["returns"], whole)
    assert (played(True, training_iterations=0.2)["returns"] != whole).all()


def test_fewer_iterations_leave_the_first_pose_as_it_is():
    """A brain that had learned another one fell at once when it was scored."""
    agent, poses = evosoma.load("pretrained:walker"), []
    for iterations in (0.33, 1.0):
        rollout = Rollout(experiment({"name": "walker", "training_iterations": iterations}).task, agent.brain)
        batch = Batch(agent.genome[None], np.zeros(3, np.int64), np.arange(3), training=True, horizon=1)
        poses.append(rollout.play(batch)["input_sums"][:, :24])
    np.testing.assert_allclose(*poses, atol=0.01)


def test_the_default_recipe_soon_walks(tmp_path):
    run = evosoma.train("walker", generations=100, out=tmp_path, settings={"judging.share": 0}, progress=False)
    assert run.score > 0
