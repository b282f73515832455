"""The bandit and the T-maze, under strategies whose returns have a closed form."""

import gymnasium
import numpy as np
import pytest

import evosoma  # noqa: F401


def mean_return(name, strategy, episodes, **settings):
    env, total = gymnasium.make(f"evosoma/{name}-v0", **settings), 0.0
    for seed in range(episodes):
        seen, done, memory = env.reset(seed=seed)[0], False, {}
        while not done:
            seen, reward, _, done, _ = env.step(strategy(seen, memory))
            total += reward
    return total / episodes


def win_stay_lose_shift(seen, memory):
    return int(seen[1] > seen[0])


def by_the_evidence(seen, memory):
    memory["lead"] = memory.get("lead", 0) + seen[1] - seen[0]
    return int(memory["lead"] > 0)


def test_the_bandit_pays_as_its_chances_say():
    assert mean_return("Bandit", win_stay_lose_shift, 100) == pytest.approx(0.5 + 99 * (0.9**2 + 0.1**2), abs=1.5)
    assert mean_return("Bandit", by_the_evidence, 100) == pytest.approx(89.5, abs=1.2)
    assert mean_return("Bandit", lambda *_: 0, 20, good=1.0, bad=1.0) == 100


def remembers(seen, memory):
    if seen[2:].any():
        memory["arm"] = 1 if seen[2] > seen[3] else 2
    return memory.get("arm", 1) if seen[1] else 0


def test_in_the_maze_a_perfect_memory_loses_the_swap_and_half_of_the_first_trial():
    returns = {mean_return("TMaze", remembers, episodes) * episodes for episodes in (1, 40)}
    assert min(returns) in (18, 19) and max(returns) / 40 == pytest.approx(18.5, abs=0.25)
    assert mean_return("TMaze", lambda seen, _: int(seen[1]), 40) == pytest.approx(10, abs=1.5)


@pytest.mark.parametrize("action", range(3))
def test_one_action_throughout_reaches_no_arm(action):
    assert mean_return("TMaze", lambda *_: np.int64(action), 2) == 0
