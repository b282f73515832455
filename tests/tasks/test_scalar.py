"""A task written as a class does in compiled code what it does in plain Python."""

import types

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete
from support import ROOT, genome, refusal, results

import evosoma
from evosoma.tasks.environments import LaneEnv

pytestmark = pytest.mark.usefixtures("workplace")
SMALL = {"brain.hidden": [4], "search.population": 8, "validation.episodes": 4}


def spread(cells, rng):
    """A helper with a loop, which takes an array and the generator."""
    for i in range(1, len(cells)):
        if cells[i - 1] and rng.random() < 0.3:
            cells[i] = True


class fire:
    wind = 0.5
    length = 12
    burning = np.zeros(12, bool)
    heat = np.zeros((2, 3), np.float32)
    water: float
    turns: int

    def reset(self, rng):
        self.burning[rng.integers(0, 4)], self.water = True, rng.uniform(2, 3)

    def observe(self):
        return np.array([self.water, (~self.burning).sum(), self.heat.sum()])

    def step(self, action, rng):
        spread(self.burning, rng)
        self.turns += 1
        self.water -= abs(action[0]) * 0.25
        self.heat[self.turns % 2] += self.wind * rng.normal() + action[1]
        return np.arange(12)[self.burning].sum() + float(self.burning[5]), self.water < 0 or self.turns == self.length


def test_an_episode_is_the_plain_pythons_with_numpys_generator():
    evosoma.task(actions=Box(0, 2, (2,)), steps=30)(fire)
    env = LaneEnv("fire", wind=2.0)
    for seed in range(3):
        seen, _ = env.reset(seed=seed)
        own = types.SimpleNamespace(wind=2.0, length=12, burning=fire.burning.copy(), heat=fire.heat.copy(), turns=0)
        bits, words = np.random.SFC64(), gymnasium.utils.seeding.np_random(seed)[0].bit_generator.random_raw(4)
        bits.state = bits.state | {"state": {"state": words}}
        fire.reset(own, rng := np.random.Generator(bits))
        done = False
        while not done:
            np.testing.assert_allclose(seen, fire.observe(own), rtol=1e-5)
            action = np.float32([0.5 * seed, 1.5])
            seen, reward, done, _, _ = env.step(action)
            assert (reward, done) == fire.step(own, action, rng)


def test_the_tutorial_trains_alike_on_any_workers_and_takes_settings():
    words = "train", "maze", "--import", ROOT / "examples/grid_world.py", "--generations", 3
    one, two = (results(*words, "--set", "task.slip=0.2", "--workers", count)["run"] for count in (1, 2))
    assert genome(one) == genome(two) and evosoma.load(one).experiment["task"]["slip"] == 0.2
    assert "slip" in refusal(*words, "--set", "task.slipp=0.2")
    assert "valid number" in refusal(*words, "--set", "task.slip=much")


def test_an_index_out_of_range_names_its_line():
    @evosoma.task(actions=Discrete(2), observations=Discrete(3), steps=400)
    class counter:
        seen = np.zeros(350)
        count: int

        def reset(self, rng): ...

        def observe(self):
            return self.count % 3

        def step(self, action, rng):
            self.count += 1
            return self.seen[self.count], False

    with pytest.raises(evosoma.EvosomaError, match=r"IndexError.*test_scalar.py"):
        evosoma.train("counter", generations=1, settings=SMALL)


def changes_a_setting(self, action, rng):
    self.wind = 1.0


def rounds(self, action, rng):
    self.turns += 0.5


def misspells(self, action, rng):
    self.turn = 1


@pytest.mark.parametrize(
    ("step", "cause"),
    [(changes_a_setting, "is a setting"), (rounds, "declare it as float"), (misspells, "not declared")],
)
def test_what_compiled_code_would_get_wrong_is_refused(step, cause):
    with pytest.raises(evosoma.InputError, match=cause):
        evosoma.task(actions=2)(type("wrong", (), {**vars(fire), "step": step}))
