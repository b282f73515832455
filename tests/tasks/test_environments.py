"""The registered environments follow Gymnasium's API, and can be copied."""

import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from support import ENVIRONMENT

import evosoma

pytestmark = pytest.mark.bounds
SWINGUP = "evosoma/SwingUp-v0"


def played(env, actions):
    return pickle.dumps([env.step(action)[:4] for action in actions])


@pytest.mark.parametrize("count", [None, 19])
@pytest.mark.parametrize("name", ["SwingUp", "Zoo"])
def test_a_copy_goes_on_alone_from_the_same_state_in_another_process_too(name, count):
    env = gymnasium.make_vec(f"evosoma/{name}-v0", count) if count else gymnasium.make(f"evosoma/{name}-v0")
    unused = copy.deepcopy(env)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(12)]
    for each in (env, unused):
        each.reset(seed=1)
        played(each, actions)
    stored, twin = pickle.dumps((env, actions)), copy.deepcopy(env)
    expected = played(env, actions)
    assert played(twin, actions) == played(unused, actions) == expected
    script = "import pickle, sys; e, a = pickle.load(sys.stdin.buffer)\n"
    script += "pickle.dump([e.step(x)[1] for x in a], sys.stdout.buffer)"
    rewards = pickle.loads(subprocess.check_output([sys.executable, "-c", script], input=stored, env=ENVIRONMENT))
    np.testing.assert_array_equal(rewards, [step[1] for step in pickle.loads(expected)])


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
@pytest.mark.parametrize(
    ("limit", "length"),
    [({}, 1000), ({"max_episode_steps": 1200}, 1200), ({"max_episode_steps": 5}, 5), ({"steps": 1100}, 1100)],
)
def test_an_episode_ends_at_the_limit_that_was_given(mode, limit, length):
    envs = gymnasium.make_vec(SWINGUP, 1, mode, **limit)
    observation, ends = envs.reset(seed=0)[0], []
    for _ in range(length):
        observation, _, terminated, truncated, _ = envs.step(-0.1 * observation[:, :1] - 0.1 * observation[:, 1:2])
        ends.append((terminated.item(), truncated.item()))
    assert ends == [(False, False)] * (length - 1) + [(False, True)]


@pytest.mark.parametrize("name", ["SwingUp", "Walker"])
def test_partial_resets_equal_those_of_gymnasiums_own_vector(name):
    both = [gymnasium.make_vec(f"evosoma/{name}-v0", 3, mode, steps=7) for mode in (None, "sync")]
    rng, calls = (
        np.random.default_rng(0),
        [lambda envs: envs.reset(seed=0), lambda envs: envs.reset(seed=[1, None, None])],
    )
    for turn in range(30):
        actions, mask = rng.uniform(-1, 1, both[0].action_space.shape), np.arange(3) == turn % 3
        calls.append(lambda envs, actions=actions: envs.step(actions))
        if turn % 4 == 0:
            calls.append(lambda envs, mask=mask: envs.reset(options={"reset_mask": mask}))
    for call in calls:
        for ours, theirs in zip(*(call(envs)[:-1] for envs in both)):
            np.testing.assert_array_equal(ours, theirs)


def test_actions_of_another_shape_are_refused():
    envs = gymnasium.make_vec("evosoma/Walker-v0", 3)
    envs.reset(seed=0)
    with pytest.raises(evosoma.InputError, match=r"its shape is \(4, 3\), and should be \(3, 4\)"):
        envs.step(np.zeros((4, 3)))
