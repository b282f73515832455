from importlib.util import find_spec

import gymnasium
import numpy as np
import pytest
from twins import against_gymnasium as both

WINDY = {"enable_wind": True, "wind_power": 10.0, "turbulence_power": 2, "gravity": -7.0}
# In one group, so that one process compiles the lander.
LANDER = [
    pytest.mark.skipif(not find_spec("Box2D"), reason="Box2D is the reference"),
    pytest.mark.xdist_group("lander"),
]
CASES = [
    *((name, {}) for name in both.NAMES),
    ("CartPole-v1", {"sutton_barto_reward": True}),
    ("Pendulum-v1", {"g": 4.0}),
    ("MountainCar-v0", {"goal_velocity": 0.03}),
    ("MountainCarContinuous-v0", {"goal_velocity": 0.06}),
    ("LunarLander-v3", {"continuous": True, **WINDY}),
    ("LunarLanderContinuous-v3", {"continuous": False}),
]
each_case = pytest.mark.parametrize(
    ("name", "arguments"),
    [pytest.param(n, a, id="-".join([n, *a]), marks=LANDER if n in both.LANDERS else ()) for n, a in CASES],
)


@each_case
def test_spaces_time_limit_and_judge_are_gymnasiums(name, arguments):
    real, twin = gymnasium.make(name, **arguments), gymnasium.make(both.twin_id(name), **arguments)
    task = twin.unwrapped.task
    assert task.unsupported(name, arguments) is None
    assert (twin.observation_space, twin.action_space) == (real.observation_space, real.action_space)
    assert task.steps == real.spec.max_episode_steps
    assert task.judge()[0].spec.kwargs == real.spec.kwargs


@each_case
def test_a_seed_gives_gymnasiums_first_observations(name, arguments):
    assert both.opening_errors(name, range(10), **arguments).max() <= 1e-4


@each_case
@pytest.mark.parametrize("policy", [both.random_policy, both.skilled_policy])
def test_one_step_from_a_real_state_is_gymnasiums(name, arguments, policy):
    observation, reward, ending = np.concatenate([both.one_step_errors(name, s, policy, **arguments) for s in (0, 1)]).T
    assert np.median(observation) <= 1e-5
    assert np.percentile(observation, 99) <= 1e-4
    assert np.percentile(reward, 99) <= 1e-3
    assert not ending.any()


@pytest.mark.parametrize("name", [pytest.param(name, marks=LANDER) for name in both.LANDERS])
def test_a_landing_ends_by_falling_asleep_as_in_gymnasium(name):
    real, twin = np.stack([both.episodes(name, seed, both.skilled_policy) for seed in range(7)], axis=1)
    assert (real[:, 2] == 100).all() and (twin[:, 2] == 100).all()
    assert np.median(np.abs(twin[:, 0] - real[:, 0])) <= 0.1
    assert np.median(np.abs(twin[:, 1] - real[:, 1])) == 0
