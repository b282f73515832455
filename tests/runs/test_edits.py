"""A run knows the user's code that made it."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from support import TINY, command, flags, log, refusal, results

import evosoma
from evosoma.common import plugins
from evosoma.runs import code

pytestmark = pytest.mark.usefixtures("workplace")
TEXT = """
import gymnasium, numpy as np, evosoma
from evosoma.math import tanh

GAIN, PAY, STEP = 1.0, 2.0, 3.0

def squash(x):
    return tanh(GAIN * x)

@evosoma.rule(genes=2)
def mine(genes, x):
    return squash(genes[0] * x + genes[1])

@evosoma.task(start=lambda rng: (rng.uniform(),), observe=lambda x: (x,), steps=5)
def pay(action, x):
    return PAY * action[0], False, x

class Walk:
    def __init__(self, mean, population, seed):
        self.mean, self.shape, self.rng = mean, (population, len(mean)), np.random.default_rng(seed)
    def ask(self):
        return self.mean + STEP * self.rng.normal(size=self.shape)
    def tell(self, candidates, losses):
        pass

@evosoma.optimiser
def walk(mean, sigma, population, seed):
    return Walk(mean, population, seed)

class Dial(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)
    def reset(self, seed=None, options=None):
        return 0, {}
    def step(self, action):
        return 0, 7.0, False, False, {}

gymnasium.register("Dial-v0", Dial, max_episode_steps=2)
"""
SMALL = TINY | {"task.steps": 5, "search.method": "walk", "limits.generations": 2}


@pytest.fixture
def edit(monkeypatch):
    """Writes the file with some changes, and has it imported anew."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(old="", new=""):
        assert old in TEXT
        Path("mine.py").write_text(TEXT.replace(old, new) if old else TEXT)
        sys.modules.pop("mine", None)
        plugins.import_modules(["mine.py"])

    write()
    return write


@pytest.mark.parametrize(
    ("old", "new", "named", "verbs"),
    [
        ("= 1.0,", "= 1.5,", 'rule "mine"', ["evaluate", "resume", "watch"]),
        ("GAIN * x", "GAIN + x", 'rule "mine"', ["evaluate", "resume"]),
        ("2.0,", "-2.0,", 'task "pay"', ["evaluate", "resume"]),
        ("rng.uniform()", "rng.normal()", 'task "pay"', ["evaluate", "resume"]),
        ("3.0", "4.0", 'optimiser "walk"', ["resume"]),
    ],
)
def test_an_edit_stops_what_would_mix_old_and_new_code(edit, old, new, named, verbs):
    results("train", "pay", "--brain", "mine", *flags(SMALL), "--out", "run")
    assert "return tanh(GAIN * x)" in (source := Path("run/source.txt").read_text()) and "PAY = 2.0" in source
    edit(old, new)
    for verb in verbs:
        assert f"the {named} in {Path('mine.py').absolute()} has been edited" in (message := refusal(verb, "run"))
        assert "--accept-edits" in message


def test_comments_docstrings_and_other_functions_are_no_edit_under_any_python(edit, monkeypatch):
    before = results("train", "pay", "--brain", "mine", *flags(SMALL), "--out", "run")["fresh"]
    edit("def squash(x):\n", 'def other(): pass\n\n# A comment.\ndef squash(x):\n    """Words."""\n')
    assert results("evaluate", "run")["mean"] == before
    monkeypatch.setattr(code, "PYTHON", "3.99")
    assert results("evaluate", "run")["mean"] == before
    edit("GAIN * x", "GAIN / x")
    assert "has been edited" in refusal("evaluate", "run")


def test_an_accepted_edit_scores_the_champion_again(edit):
    old = results("train", "pay", *flags(TINY), "--generations", 3, "--out", "run")["score"]
    edit("2.0,", "0.002,")
    new = results("resume", "run", "--generations", 4, "--accept-edits")["score"]
    assert 0 < new < old / 100 and new == results("evaluate", "run", "--validation")["mean"]
    assert len(log("run")) == 4 and Path("run/source.txt").read_text().count("def pay") == 2


def test_an_edited_environment_is_named(edit):
    assert (
        results("train", "Dial-v0", *flags(TINY | {"task.steps": 2}), "--generations", 1, "--out", "run")["score"] == 14
    )
    edit("7.0", "1.0")
    for words in (["evaluate", "run", "--episodes", 2], ["resume", "run"]):
        done = command(*words, "--json")
        assert "mine.py has been edited" in done.stderr and done.exit_code == 0
    assert json.loads(done.stdout)["score"] == 2


def test_a_study_never_pools_two_versions_of_a_rule(edit):
    grid = {"tasks": ["pay"], "brains": ["mine"], "seeds": [0], "episodes": 2, "settings": SMALL}
    Path("grid.toml").write_text(tomli_w.dumps(grid))
    table = results("study", "grid.toml", "--workers", 1)
    edit("= 1.0,", "= 0.0,")
    Path("grid.toml").write_text(tomli_w.dumps(grid | {"seeds": [0, 1]}))
    assert 'rule "mine"' in (message := refusal("study", "grid.toml")) and "another --out" in message
    edit()
    assert results("study", "grid.toml", "--workers", 1)["rows"][0]["seed_0"] == table["rows"][0]["seed_0"]


def test_noise_is_seeded_and_separate_for_each_neuron_step_and_episode():
    @evosoma.rule(genes=1, noise=2)
    def noisy(genes, x, last, noise):
        return noise[0], noise[1]

    @evosoma.task(start=lambda rng: (0.0,), observe=lambda x: (x,), steps=400, noise=2)
    def gusts(action, x, noise):
        return noise[0], False, noise[1]

    agent = evosoma.Problem("gusts", brain="noisy", settings={"brain.hidden": [40], "brain.normalise": False})
    agent = agent.agent(np.zeros(agent.genes))
    first, again, other = (evosoma.record(agent, seed=seed) for seed in (0, 0, 1))
    assert all(np.array_equal(first[name], again[name]) for name in first)
    streams = np.hstack(
        [
            np.c_[each["output_1"], each["state_1"][..., 0], each["output_0"], each["rewards"], each["observations"]]
            for each in (first, other)
        ]
    )[1:]
    assert abs(streams.mean()) < 0.02 and streams.std() == pytest.approx(1, abs=0.02)
    assert abs(np.corrcoef(np.c_[streams[1:], streams[:-1]].T) - np.eye(2 * streams.shape[1])).max() < 0.27
    few, many = (evosoma.evaluate(agent, episodes=count).returns for count in (3, 40))
    assert few == many[:3]
