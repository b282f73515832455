import gymnasium
import numpy as np
import pytest
from planar.against_mujoco import ROBOTS

import evosoma
from evosoma.tasks.environments import LaneEnv, LaneVectorEnv
from evosoma.tasks.planar.records import WIDTH

pytest.importorskip("mujoco", reason="MuJoCo loads the models: install evosoma[mujoco]")
pytestmark = [pytest.mark.xdist_group("planar"), pytest.mark.usefixtures("workplace")]  # MuJoCo logs to the folder.

ENVS = WIDTH + 3


def played(robot, actions):
    """Observations and rewards as (step, environment, value), in episodes of at most 60 steps."""
    name, arguments = ROBOTS[robot]
    envs = LaneVectorEnv(name, ENVS, arguments=arguments, steps=60)
    envs.reset(seed=0)
    return np.array([np.c_[envs.step(action)[:2]] for action in actions])


@pytest.mark.parametrize(("robot", "motors"), [("Walker2d", 6), ("tripod", 7)])
def test_an_episode_is_the_same_whatever_is_beside_it_or_came_before(robot, motors):
    actions = np.random.default_rng(0).uniform(-1, 1, (150, ENVS, motors))
    together, (name, arguments) = played(robot, actions), ROBOTS[robot]
    alone = gymnasium.wrappers.TimeLimit(LaneEnv(name, arguments=arguments), 60)
    for env in range(ENVS):
        alone.reset(seed=env)
        ended = [False]
        for action, expected in zip(actions[:, env], together[:, env]):
            observation, reward, *ended = (alone.reset()[0], 0, False) if any(ended) else alone.step(action)[:4]
            assert [*observation, reward] == expected.tolist()


def test_a_nan_action_shows_in_its_own_episode_and_nowhere_else():
    actions = np.random.default_rng(1).uniform(-1, 1, (100, ENVS, 7))
    clean = played("tripod", actions)
    actions[30, 0] = np.nan
    spoilt = played("tripod", actions)
    assert np.isnan(spoilt[30, 0, -1])
    np.testing.assert_array_equal(spoilt[:, 1:], clean[:, 1:])
    np.testing.assert_array_equal(spoilt[60:], clean[60:])


def test_only_training_drops_part_of_the_healthy_reward():
    with evosoma.Problem("Hopper-v5", settings={"task.training_healthy_share": 0.25}, workers=1) as problem:
        scored, trained = (problem.evaluate(np.zeros(problem.genes), steps=20, training=each) for each in (False, True))
    assert scored - trained == pytest.approx([0.75 * 20], abs=1e-3)


@pytest.mark.parametrize("name", ["Hopper-v5", "Walker2d-v5", "HalfCheetah-v5", "Swimmer-v5"])
def test_a_champion_scores_alike_on_the_twin_and_in_gymnasium(name):
    real, twin = (evosoma.evaluate(f"pretrained:{name}", episodes=6, twin=twin, workers=1) for twin in (False, True))
    assert np.median(twin.returns) == pytest.approx(np.median(real.returns), rel=0.03)
