import gymnasium
import numpy as np
import pytest
from twins.against_gymnasium import CLASSIC, twin_id

from evosoma.common.settings import look_up
from evosoma.simd import allocate, kernel, view
from evosoma.tasks import TWINS
from evosoma.tasks.lander.pcg import PCG, take_over, uniform

LANDER = pytest.param("LunarLander-v3", 67, {"enable_wind": True}, marks=pytest.mark.xdist_group("lander"))


@pytest.mark.parametrize(("name", "count", "arguments"), [*((name, 19, {}) for name in CLASSIC), LANDER])
def test_an_episode_is_the_same_whatever_is_beside_it_or_came_before(name, count, arguments):
    envs = gymnasium.make_vec(twin_id(name), count, steps=110, **arguments)
    alone = gymnasium.make(twin_id(name), steps=110, disable_env_checker=True, **arguments)
    envs.action_space.seed(0)
    envs.reset(seed=0)
    actions = np.array([envs.action_space.sample() for _ in range(250)])
    together = np.array([np.c_[step[0], step[1]] for step in map(envs.step, actions)])
    for env in range(0, count, 3):
        alone.reset(seed=env)
        ended = [False]
        for action, expected in zip(actions[:, env], together[:, env]):
            observation, reward, *ended = (alone.reset()[0], 0, False) if any(ended) else alone.step(action)[:4]
            assert [*observation, reward] == expected.tolist()


@kernel
def fill(generator, numbers):
    for i in range(len(numbers)):
        numbers[i] = uniform(view(generator))


def test_the_compiled_generator_continues_numpys():
    rng, generator, numbers = np.random.default_rng(7), allocate(PCG), np.empty(5000)
    generator[0] = take_over(rng, len(numbers))
    fill(generator, numbers)
    np.testing.assert_array_equal([*numbers, rng.uniform(-1, 1)], np.random.default_rng(7).uniform(-1, 1, 5001))


def test_another_kind_of_generator_seeds_the_compiled_one():
    first, again, other = (take_over(np.random.Generator(np.random.SFC64(seed)), 10) for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("Acrobot-v1", {"g": 3.0}),
        ("CartPole-v1", {"render_mode": "human"}),
        ("CartPole-v1", {"sutton_barto_reward": "yes"}),
        ("Pendulum-v1", {"g": float("nan")}),
        ("LunarLander-v3", {"continuous": True, "gravity": 3.0}),
        ("LunarLander-v3", {"gravity": "low"}),
    ],
)
def test_an_argument_that_is_not_reproduced_is_named(name, arguments):
    assert f'"{list(arguments)[-1]}"' in look_up("twin", TWINS, name).unsupported(name, arguments)
