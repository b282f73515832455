import gymnasium
import numpy as np
import pytest
from walker import against_box2d as both

from evosoma.tasks.environments import LaneEnv

pytest.importorskip("Box2D", reason="Box2D is the reference")

each_task = pytest.mark.parametrize("task", both.ORIGINALS)


def assert_steps_agree(errors):
    worst = errors[:, :24].max(axis=1)
    assert np.median(worst) <= 1e-5
    assert np.percentile(worst, 95) <= 1e-3
    assert np.mean(errors[:, both.FLAGS] == 0) >= 0.995
    assert np.percentile(errors[:, 24], 95) <= 1e-3
    assert not errors[:, 25].any()


@each_task
def test_spaces_and_time_limit_are_gymnasiums(task):
    real, twin = gymnasium.make(both.ORIGINALS[task]), LaneEnv(task)
    assert (twin.observation_space, twin.action_space) == (real.observation_space, real.action_space)
    assert twin.task.steps == real.spec.max_episode_steps
    assert twin.task.solved() == real.spec.reward_threshold
    assert twin.task.judge()[0].name == real.spec.id


@each_task
def test_a_seed_gives_gymnasiums_course(task):
    assert max(both.terrain_error(task, seed) for seed in range(15)) < 1e-5


@each_task
def test_first_observations_are_gymnasiums(task):
    errors = both.opening_errors(task, range(20))
    assert np.percentile(errors.max(axis=(1, 2)), 95) <= 1e-3
    assert np.mean(errors[..., both.FLAGS] == 0) >= 0.99


@each_task
def test_steps_of_a_walker_that_is_dropped_and_flails_are_box2ds(task):
    episodes = [both.one_step_errors(task, seed, both.random_policy(seed), 100, 3 * seed) for seed in range(20)]
    assert any(len(episode) < 100 for episode in episodes)
    assert_steps_agree(np.concatenate(episodes))


def test_steps_of_a_gait_are_box2ds():
    from gymnasium.envs.box2d.bipedal_walker import BipedalWalkerHeuristics

    errors = both.one_step_errors("walker", 0, BipedalWalkerHeuristics().step_heuristic, 800)
    assert len(errors) > 200
    assert_steps_agree(errors)


@pytest.mark.skipif(not both.POLICIES.is_dir(), reason="the outside policies are not beside the repository")
@pytest.mark.parametrize("name", ["estool_biped_9", "wann_biped"])
def test_an_outside_walker_scores_as_in_gymnasium(name):
    policy = both.outside_policy(both.POLICIES / f"{name}.json")
    real, twin = (play("walker", policy, range(3)) for play in (both.real_episodes, both.twin_episodes))
    assert real[:, 0].min() > 300
    np.testing.assert_allclose(twin.mean(axis=0), real.mean(axis=0), atol=1.5)


@pytest.mark.parametrize(("leg", "share"), [("left", [0.25, 0.25, 1, 1]), ("right", [1, 1, 0.25, 0.25])])
def test_a_weak_leg_moves_as_gymnasiums_does_under_smaller_actions(leg, share):
    real, twin = gymnasium.make("BipedalWalker-v3"), LaneEnv("walker", weak_leg=leg, weak_strength=0.25)
    real.reset(seed=2)
    twin.reset(seed=2)
    for action in map(both.random_policy(0), range(10)):
        np.testing.assert_allclose(twin.step(action)[0], real.step(np.float32(action * share))[0], atol=1e-3)
