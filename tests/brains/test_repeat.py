"""`brain.repeat`, against the same brain in a plain loop that asks it less often."""

import numpy as np
import plain
import pytest

import evosoma
from evosoma.brains.policy import Policy
from evosoma.rollout.recording import record_episode
from evosoma.rollout.rollout import Batch, Rollout
from evosoma.runs.agent import load
from evosoma.runs.experiment import config_from
from evosoma.runs.files import read_archive, write_archive
from evosoma.tasks.choice import task_from

SWINGUP = task_from({"name": "swingup", "steps": 100})


def brain_of(name="recurrent", **settings):
    brain = config_from({"name": name, "hidden": [20, 9], **settings}).build(*SWINGUP.spaces(), seed=0)
    return brain, np.random.default_rng(0).normal(0, 0.2, (19, brain.genes)).astype(np.float32)


@pytest.mark.parametrize("name", ["recurrent", "aware", "hebbian-neuron"])
def test_episodes_score_as_a_plain_loop_that_repeats_actions_and_sums_rewards(name):
    brain, genomes = brain_of(name, repeat=3)
    genomes[:, np.concatenate([genes[:, :1] for genes in brain.learning])] *= 0.2
    returns = Rollout(SWINGUP, brain).play(Batch(genomes, np.arange(19), np.arange(19)))["returns"]
    for seed in (0, 7, 18):
        network = plain.Network(brain.config, brain.sizes, brain.frozen, genomes[seed])
        state, earned, done = plain.swingup_start(seed), [], False
        while not done and len(earned) < 100:
            if len(earned) % 3 == 0:
                action = network.act(plain.swingup_observation(state), sum(earned[-3:]))[0]
            state, reward, done = plain.swingup_step(state, action)
            earned.append(reward)
        assert returns[seed] == pytest.approx(sum(earned), abs=0.02)


def test_each_episode_of_a_batch_counts_from_its_own_reset():
    (brain, genomes), seen = brain_of(repeat=3), np.random.default_rng(1).normal(size=(8, 2, 5))
    batch, alone = Policy(brain, genomes[0], rows=2), Policy(brain_of()[0], genomes[0])
    batch.act(seen[0])
    batch.reset(mask=np.array([False, True]))
    actions = np.array([batch.act(observations) for observations in seen[1:]])
    expected = np.repeat([alone.act(observation) for observation in seen[1::3, 1]], 3, axis=0)[:7]
    np.testing.assert_array_equal(actions[:, 1], expected)
    assert (np.diff(actions[:, 0, 0]) != 0).tolist() == [False, True, False] * 2


def test_a_recording_has_every_observation():
    brain, genomes = brain_of(repeat=4)
    rows = record_episode(Rollout(SWINGUP, brain), genomes[0], 0, 12)
    assert [len(np.unique(rows[key], axis=0)) for key in ("observations", "actions")] == [12, 3]


def test_statistics_are_those_of_the_inputs_that_the_brain_saw(tmp_path):
    """Its cosine stays near −1 in so few steps."""
    settings = {"brain.repeat": 4, "brain.normalise": True, "task.steps": 6, "judging.share": 0, "warmup": []}
    evosoma.train("swingup", settings=settings, generations=1, out=tmp_path, progress=False)
    assert load(tmp_path).genes["input_centre"][2] == pytest.approx(-1, abs=0.1)


def test_a_parent_that_is_older_than_the_setting_keeps_acting_in_every_step(tmp_path):
    settings = {"task.steps": 4, "judging.share": 0, "validation.episodes": 1, "search.population": 2, "warmup": []}
    common = {"generations": 1, "progress": False, "workers": 1}
    parent = evosoma.train("car", settings=settings | {"brain.repeat": 1}, out=tmp_path / "parent", **common)
    header, arrays = read_archive(parent.path / "champion.npz", "agent", "")
    del header["experiment"]["brain"]["repeat"]
    write_archive(tmp_path / "old.npz", "agent", header, arrays)
    child = evosoma.train("car", settings=settings, init_from=tmp_path / "old.npz", out=tmp_path / "child", **common)
    assert load(child.path).config.repeat == 1
