"""The race's own rules, and its place among the other parts. Nothing here needs Box2D."""

import time

import gymnasium
import numpy as np
import pytest

import evosoma
from evosoma.rollout.rollout import Batch, Rollout
from evosoma.runs.experiment import Experiment
from evosoma.runs.recipes import complete
from evosoma.tasks.car import task
from evosoma.tasks.car.dashboard import score_pictures


def experiment(recipe="default", brain="recurrent", **settings):
    return Experiment(complete({"task": "car", "recipe": recipe, "brain": brain}, settings))


def pictures(env, seed, actions):
    return np.array([env.reset(seed=seed)[0], *(env.step(action)[0] for action in actions)])


def test_a_race_depends_neither_on_its_neighbours_nor_on_earlier_races():
    actions = np.random.default_rng(0).uniform([-1, 0, 0], [1, 1, 0.2], (70, 18, 3))
    together = pictures(gymnasium.make_vec("evosoma/Car-v0", 18), 5, actions)
    alone = gymnasium.make("evosoma/Car-v0")
    for i in (0, 9, 17):
        np.testing.assert_array_equal(pictures(alone, 5 + i, actions[:, i]), together[:, i])


def parked(training, **settings):
    """The steps and the score of a driver who keeps the wheels locked."""
    built = experiment("paper", **{"task.steps": 60, **settings})
    genomes = np.zeros((1, built.model.genes))
    genomes[0, built.model.neurons[-1][:, 2]] = 0, -20, 20  # the biases of steering, gas and brake
    batch = Batch(genomes, np.zeros(1, int), np.zeros(1, int), training)
    outcome = Rollout(built.task, built.model).play(batch)
    return outcome["steps"].item(), outcome["returns"].item()


def test_only_training_stops_after_more_than_thirty_negative_rewards():
    assert parked(training=True)[0] == 1 + 31  # The first step pays for the tiles under the car.
    assert parked(training=False)[0] == 60


def test_charging_the_rest_gives_a_stopped_car_its_evaluation_score():
    steps, score = parked(True, **{"task.charge_rest": True, "task.patience": 5, "task.steps": 25})
    assert steps == 7
    assert score == pytest.approx(parked(False, **{"task.steps": 25})[1], abs=1e-4)


def test_wheels_on_the_grass_cost_only_in_training():
    def score(training, steps, cost):
        """Of a driver who goes straight on, and so leaves the road at the first bend."""
        built = experiment("paper", **{"task.steps": steps, "task.patience": 999, "task.training_grass_cost": cost})
        genomes = np.zeros((1, built.model.genes))
        genomes[0, built.model.neurons[-1][:, 2]] = 0, 0, -20
        batch = Batch(genomes, np.zeros(1, int), np.zeros(1, int), training)
        return Rollout(built.task, built.model).play(batch)["returns"].item()

    costs = [score(True, steps, 0.0) - score(True, steps, 2.0) for steps in (20, 150, 151)]
    assert (costs[0], costs[2] - costs[1]) == (0, pytest.approx(4 * 2.0, abs=1e-3))
    assert score(False, 151, 2.0) == score(True, 151, 0.0)


@pytest.mark.filterwarnings("ignore:.*(NaN|nan)")
@pytest.mark.parametrize("control", range(3))
def test_a_nan_action_ends_the_race_with_a_nan_reward_and_spoils_no_later_one(control):
    env, action = gymnasium.make("evosoma/Car-v0"), np.full(3, 0.5)
    before = pictures(env, 1, [action] * 3)
    _, reward, ended, *_ = env.step(np.where(np.arange(3) == control, np.nan, action))
    assert np.isnan(reward)
    assert ended
    np.testing.assert_array_equal(pictures(env, 1, [action] * 3), before)


@pytest.mark.parametrize(("brain", "genes"), [("simple", 1686), ("recurrent", 5058), ("small", 5219), ("same", 91523)])
def test_the_paper_recipe_has_the_papers_brains(brain, genes):
    assert experiment("paper", brain).model.genes == genes


def test_threads_never_use_pygame_at_once(monkeypatch):
    inside, overlaps = [], []

    def slow_pictures():
        inside.append(None)
        time.sleep(0.2)
        overlaps.append(len(inside))
        inside.pop()
        return score_pictures()

    monkeypatch.setattr(task, "score_pictures", slow_pictures)
    evosoma.evaluate("pretrained:car", twin=True, episodes=3, settings={"task.steps": 2}, workers=3)
    assert overlaps and max(overlaps) == 1
