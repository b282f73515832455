"""An agent in the user's hands."""

import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from support import ENVIRONMENT

import evosoma

SHORT = {"task.steps": 50}


def random_agent(brain, task="swingup", **settings):
    with evosoma.Problem(task, brain=brain, settings=settings, workers=1) as problem:
        return problem.agent(np.random.default_rng(0).normal(0, 0.5, problem.genes))


def observations(count, *batch):
    return np.random.default_rng(1).normal(size=(count, *batch, 5)).astype(np.float32)


def acted(agent, seen):
    return np.array([agent.act(observation, 0.5) for observation in seen])


@pytest.mark.parametrize("brain", ["recurrent", "hebbian", "spiking"])
def test_a_copy_goes_on_alone_from_the_same_state_in_another_process_too(brain):
    agent, (first, second) = random_agent(brain), np.split(observations(20), 2)
    unused = copy.deepcopy(agent)
    np.testing.assert_array_equal(acted(agent, first), acted(unused, first))
    stored, copies = pickle.dumps((agent, second)), [copy.deepcopy(agent), copy.copy(agent), unused]
    found = [acted(each, second) for each in copies]
    script = "import pickle, sys; a, s = pickle.load(sys.stdin.buffer)\n"
    script += "pickle.dump([a.act(o, 0.5) for o in s], sys.stdout.buffer)"
    found.append(pickle.loads(subprocess.check_output([sys.executable, "-c", script], input=stored, env=ENVIRONMENT)))
    expected = acted(agent, second)
    assert np.ptp(expected) > 0 and all(np.array_equal(each, expected) for each in found)


def test_a_change_takes_effect_everywhere_or_is_refused():
    agent = evosoma.load("pretrained:swingup")
    assert acted(agent, observations(3)).any()
    for each in (agent, copy.deepcopy(agent)):
        for array in (each.genome, each.genes["neurons_1"], each.weights["weights_0"], each.brain.weights(0)):
            with pytest.raises(ValueError, match="read-only"):
                array[...] = 0
        with pytest.raises(TypeError):
            each.brain.frozen["weights_0"] = 0
    with pytest.raises(evosoma.InputError, match="1,188 numbers"):
        agent.genome = agent.genome[:-1]
    agent.genome = np.zeros(1188)
    assert not acted(agent, observations(3)).any() and agent.score.mean is None
    assert evosoma.evaluate(agent, episodes=4).mean < 50


def test_genes_and_weights_by_name_are_those_that_act():
    agent, x = random_agent("same", **{"brain.hidden": [6], "brain.normalise": False}), observations(1)[0]
    hidden = np.tanh(x @ agent.weights["weights_0"] + agent.genes["neurons_1"][:, 0])
    np.testing.assert_allclose(
        agent.act(x), np.tanh(hidden @ agent.weights["weights_1"] + agent.genes["neurons_2"][0]), atol=1e-3
    )
    changed = agent.replace(genes={"synapses_1": 0, "neurons_2": 0.5})
    assert changed.act(x) == pytest.approx(np.tanh(0.5), abs=1e-3)
    with pytest.raises(evosoma.InputError, match="evolves in this brain"):
        agent.replace(weights={"weights_0": 0})
    with pytest.raises(evosoma.InputError, match='did you mean "neurons_2"'):
        agent.replace(genes={"neuron_2": 0})


def test_a_lesion_equals_cutting_the_neurons_weights_and_is_saved(tmp_path):
    agent = evosoma.load("pretrained:swingup")
    weights = agent.weights["weights_1"].copy()
    weights[:40] = 0
    agent.lesion({1: range(20)}).lesion({1: range(20, 40)}).save(tmp_path / "cut.npz")
    cut, same = evosoma.load(tmp_path / "cut.npz"), agent.replace(weights={"weights_1": weights})
    np.testing.assert_allclose(acted(cut, observations(1)), acted(same, observations(1)), atol=2e-3)
    assert not cut.activity()["output_1"][:40].any() and cut.activity()["output_1"][40:].all()
    with pytest.raises(evosoma.InputError, match="layers have"):
        agent.lesion({1: [128]})


def test_redrawn_weights_are_those_of_the_seed_under_the_same_genes():
    agent = evosoma.load("pretrained:swingup")
    other = agent.redraw(7)
    assert other.genome.tobytes() == agent.genome.tobytes() and other.experiment["brain"]["weight_seed"] == 7
    np.testing.assert_array_equal(other.weights["weights_1"], random_agent("recurrent", seed=7).weights["weights_1"])


@pytest.mark.parametrize("brain", ["aware", "spiking"])
def test_a_batch_acts_as_single_agents_do(brain):
    agent, seen = random_agent(brain), observations(6, 7)
    agent.reset(seed=10)
    together = acted(agent, seen)
    agent.reset(seed=10, mask=np.arange(7) == 2)
    restarted = acted(agent, seen)
    np.testing.assert_array_equal(restarted[:, 2], together[:, 2])
    assert not np.array_equal(restarted, together)
    for row in (0, 6):
        agent.reset(seed=10 + row)
        np.testing.assert_array_equal(acted(agent, seen[:, row]), together[:, row])


@pytest.mark.parametrize("task", ["swingup", "Pendulum-v1"])
def test_a_recording_is_the_episode_that_evaluate_plays(task):
    agent = random_agent("recurrent", task, **SHORT)
    episode = evosoma.record(agent, seed=2)
    assert episode["rewards"].sum() == pytest.approx(evosoma.evaluate(agent, episodes=1, seed=2, workers=1).mean)
    assert (episode["output_1"].shape, episode["state_1"].shape) == ((50, 128), (50, 128, 1))
    np.testing.assert_array_equal(acted(agent, episode["observations"]), episode["actions"])


def test_a_discrete_observation_outside_its_space_is_refused():
    agent = evosoma.load("pretrained:swingup").config.build(*[gymnasium.spaces.Discrete(3, start=1)] * 2, 0)
    policy = evosoma.Agent({}, agent, np.zeros(agent.genes), None)
    assert policy.act(3) == 1
    with pytest.raises(evosoma.InputError, match="none of its choices"):
        policy.act(0)
