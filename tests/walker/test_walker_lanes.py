import numpy as np
import pytest

from evosoma.errors import InputError
from evosoma.simd import allocate
from evosoma.tasks.environments import LaneEnv, LaneVectorEnv
from evosoma.tasks.physics.ground import MAX_BOXES
from evosoma.tasks.physics.model import SLOTS
from evosoma.tasks.physics.plane import rotation
from evosoma.tasks.walker import Walker, WalkerHardcore
from evosoma.tasks.walker.task import START

ENVS = SLOTS + 3


def played(envs, actions):
    """Observations and rewards as (step, environment, value), and how many episodes ended."""
    envs.reset(seed=0)
    steps = [envs.step(action) for action in actions]
    return np.array([np.c_[step[0], step[1]] for step in steps]), sum(step[2].sum() for step in steps)


def drawn(task, seed):
    start = allocate(START)
    task.draw_start(np.random.default_rng(seed), start)
    return start[0]


@pytest.mark.parametrize("task", ["walker", "walker-hardcore"])
def test_an_episode_is_the_same_whatever_is_beside_it_or_came_before(task):
    actions = np.random.default_rng(0).uniform(-1, 1, (300, ENVS, 4))
    together, falls = played(LaneVectorEnv(task, ENVS), actions)
    assert falls > ENVS
    alone = LaneEnv(task)
    for env in range(ENVS):
        alone.reset(seed=env)
        ended = False
        for action, expected in zip(actions[:, env], together[:, env]):
            observation, reward, ended = (alone.reset()[0], 0, False) if ended else alone.step(action)[:3]
            assert [*observation, reward] == expected.tolist()


def test_a_nan_action_shows_in_its_own_reward_and_nowhere_else():
    actions = np.random.default_rng(1).uniform(-1, 1, (60, ENVS, 4))
    clean, _ = played(LaneVectorEnv("walker-hardcore", ENVS), actions)
    actions[5:, 0] = np.nan
    spoilt, _ = played(LaneVectorEnv("walker-hardcore", ENVS), actions)
    assert np.isnan(spoilt[5, 0, -1])
    np.testing.assert_array_equal(spoilt[:, 1:], clean[:, 1:])


def test_actions_beyond_one_act_and_cost_as_one():
    actions = np.random.default_rng(2).choice([-1.0, 1.0], (30, 2, 4))
    full, beyond = (played(LaneVectorEnv("walker", 2), size * actions)[0] for size in (1, np.inf))
    np.testing.assert_array_equal(beyond, full)


def test_a_random_weak_leg_is_either_leg_and_leaves_the_course_alone():
    whole, weak = Walker(name="walker"), Walker(name="walker", weak_leg="random", weak_strength=0.25)
    assert {tuple(drawn(weak, seed)["strength"]) for seed in range(20)} == {(0.25, 1), (1, 0.25)}
    assert drawn(weak, 3)[["ground", "push"]] == drawn(whole, 3)[["ground", "push"]]


def test_a_leg_that_weakens_later_acts_from_then_on_as_smaller_actions_would():
    actions = np.random.default_rng(3).uniform(-1, 1, (30, 2, 4))
    weak, _ = played(LaneVectorEnv("walker", 2, weak_leg="right", weak_after=12), actions)
    actions[12:, :, 2:] *= 0.5
    gentle, _ = played(LaneVectorEnv("walker", 2), actions)
    np.testing.assert_array_equal(weak[..., :-1], gentle[..., :-1])


def test_gymnasium_does_not_judge_a_changed_task():
    assert Walker(name="walker", weak_leg="left").judge() is None
    assert WalkerHardcore(name="walker-hardcore", steps=1600).judge() is None


def test_an_unknown_leg_is_refused_by_name():
    with pytest.raises(InputError, match="weak_leg"):
        LaneEnv("walker", weak_leg="middle")


def test_boxes_fit_their_record():
    # Pits are densest: two boxes in five columns, and five of grass before the next.
    assert max(drawn(WalkerHardcore(name=""), seed)["ground"]["boxes"] for seed in range(300)) <= 36 <= MAX_BOXES


def test_rotation_is_cosine_and_sine():
    angles = np.linspace(-20, 20, 10_001)
    np.testing.assert_allclose(rotation(angles), [np.cos(angles), np.sin(angles)], atol=1e-6)
