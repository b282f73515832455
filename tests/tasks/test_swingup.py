import json

import gymnasium
import numpy as np
import plain
import pytest
from gymnasium.utils.env_checker import check_env
from support import ROOT

import evosoma  # noqa: F401 - registers the environments

POLICY = ROOT.parent / "shared" / "policies" / "estool_swingup.json"


@pytest.mark.parametrize("name", ["SwingUp", "SwingUpHard"])
def test_environment_passes_gymnasiums_checker(name):
    check_env(gymnasium.make(f"evosoma/{name}-v0").unwrapped)


@pytest.mark.parametrize("seed", range(5))
def test_steps_follow_the_equations_until_the_cart_leaves_the_track(seed):
    env, state, done = gymnasium.make("evosoma/SwingUp-v0"), plain.swingup_start(seed), False
    np.testing.assert_allclose(env.reset(seed=seed)[0], plain.swingup_observation(state), atol=1e-6)
    actions = np.random.default_rng(seed)
    while not done:
        action = actions.uniform(-1, 2, 1)
        state, expected, done = plain.swingup_step(state, action[0])
        observation, reward, terminated, truncated, _ = env.step(action)
        np.testing.assert_allclose([*observation, reward], [*plain.swingup_observation(state), expected], atol=2e-4)
        assert (terminated, truncated) == (done, False)


def test_an_episode_is_cut_after_a_thousand_steps():
    env = gymnasium.make("evosoma/SwingUp-v0")
    observation, _ = env.reset(seed=0)
    for step in range(1, 1001):
        observation, _, terminated, truncated, _ = env.step(-0.1 * observation[:1] - 0.1 * observation[1:2])
        assert (terminated, truncated) == (False, step == 1000)


def test_hard_starts_fill_their_ranges():
    x, speed, cos, _, spin = gymnasium.make_vec("evosoma/SwingUpHard-v0", 2000).reset(seed=0)[0].T
    ends = [[values.min(), values.max()] for values in (x, speed, cos, spin)]
    np.testing.assert_allclose(ends, [[-2.4, 2.4], [-10, 10], [-1, 0], [-10, 10]], atol=0.05)


def test_hidden_velocities_are_zero_and_change_nothing_else():
    shown, hidden = (gymnasium.make("evosoma/SwingUp-v0", hide_velocities=hide) for hide in (False, True))
    shown.reset(seed=1), hidden.reset(seed=1)
    for _ in range(20):
        assert (shown.step([1.0])[0] * [1, 0, 1, 1, 0] == hidden.step([1.0])[0]).all()


def test_vector_environment_equals_gymnasiums_own_over_single_ones():
    ours, theirs = (gymnasium.make_vec("evosoma/SwingUp-v0", 19, mode, steps=90) for mode in (None, "sync"))
    np.testing.assert_array_equal(ours.reset(seed=4)[0], theirs.reset(seed=4)[0])
    for actions in np.random.default_rng(0).uniform(0, 1, (200, 19, 1)) * np.linspace(0, 3, 19)[:, None]:
        for mine, expected in zip(ours.step(actions)[:4], theirs.step(actions)):
            np.testing.assert_array_equal(mine, expected)


@pytest.mark.skipif(not POLICY.exists(), reason="the outside policy estool_swingup.json is not in ../shared/policies")
def test_estools_policy_scores_916():
    layers, envs = json.loads(POLICY.read_text())["layers"], gymnasium.make_vec("evosoma/SwingUp-v0", 1000)
    (x, _), alive, returns = envs.reset(seed=0), np.ones(1000, bool), np.zeros(1000)
    for _ in range(1000):
        for layer in layers:
            x = np.tanh(x @ np.array(layer["w"]) + layer["b"])
        x, reward, terminated, _, _ = envs.step(x)
        returns, alive = returns + alive * reward, alive & ~terminated
    assert returns.mean() == pytest.approx(916, abs=5)
