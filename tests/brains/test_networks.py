import numpy as np
import plain
import pytest
from gymnasium import spaces

from evosoma.brains import BRAINS
from evosoma.brains.policy import Policy
from evosoma.errors import InputError
from evosoma.rollout.rollout import Batch, Rollout
from evosoma.runs.experiment import config_from
from evosoma.tasks.choice import task_from

pytestmark = pytest.mark.bounds
NETWORKS = [name for name in BRAINS if name != "spiking"]
SWINGUP = task_from({"name": "swingup", "steps": 100})
CAR_ACTIONS = spaces.Box(np.float32([-1, 0, 0]), np.float32([1, 1, 1]))


def genomes_of(brain, count):
    """Mild genes: a chaotic network would magnify rounding."""
    genomes = np.random.default_rng(0).normal(0, 0.2, (count, brain.genes + 2 * brain.normalised)).astype(np.float32)
    genomes[:, brain.genes + brain.normalised :] += 2
    for genes in (*brain.synapses, *brain.learning):
        if genes.shape[-1] == 5:
            genomes[:, genes[..., 0]] *= 0.2
    return genomes


@pytest.mark.parametrize(
    "shape",
    [{}, {"hidden": [33, 5], "normalise": True}, {"hidden": [1, 81, 17]}, {"hidden": [96, 80], "rounded": True}],
    ids=["usual", "odd", "deep", "rounded"],
)
@pytest.mark.parametrize("name", NETWORKS)
def test_brain_acts_as_the_plain_reference(name, shape):
    config = config_from({"name": name, **shape})
    brain = config.build(spaces.Box(-9, 9, (19,)), CAR_ACTIONS, seed=3)
    (genome,), rng = genomes_of(brain, 1), np.random.default_rng(1)
    policy, seen = Policy(brain, genome), []
    for _ in range(2):
        policy.reset()
        reference = plain.Network(config, brain.sizes, brain.frozen, genome, gas=[1, 2])
        for observation, reward in zip(rng.normal(size=(15, 19)), rng.normal(size=15)):
            policy.reward(reward)
            seen.append(policy.act(observation))
            np.testing.assert_allclose(seen[-1], reference.act(observation, reward), atol=2e-3)
            np.testing.assert_allclose(policy.activity()["output_1"], reference.outputs[1], atol=2e-3)
    assert np.ptp(seen, axis=0).max() > 1e-5


@pytest.mark.parametrize("name", NETWORKS)
def test_episodes_in_lanes_score_as_the_plain_reference(name):
    config = config_from({"name": name, "hidden": [20, 9]})
    brain = config.build(*SWINGUP.spaces(), seed=0)
    genomes, rollout = genomes_of(brain, 19), Rollout(SWINGUP, brain)
    returns = rollout.play(Batch(genomes, np.arange(19), np.arange(19)))["returns"]
    for seed in (0, 7, 18):
        network = plain.Network(config, brain.sizes, brain.frozen, genomes[seed])
        state, reward, earned, done = plain.swingup_start(seed), 0.0, [], False
        while not done and len(earned) < 100:
            state, reward, done = plain.swingup_step(state, network.act(plain.swingup_observation(state), reward)[0])
            earned.append(reward)
        assert returns[seed] == pytest.approx(sum(earned), abs=0.02)
    backwards = rollout.play(Batch(genomes, np.arange(19)[::-1].copy(), np.arange(19)[::-1]))["returns"]
    assert backwards[::-1].tolist() == returns.tolist()


def test_a_brain_too_large_for_the_cache_plays_in_fewer_lanes_with_the_same_scores():
    brain = config_from({"name": "masked", "hidden": [600, 400]}).build(*SWINGUP.spaces(), seed=0)
    genomes, rollout = genomes_of(brain, 9), Rollout(SWINGUP, brain)
    batch = Batch(genomes, np.arange(9), np.arange(9), horizon=10)
    alone = [rollout.play(batch.part(slice(i, i + 1)))["returns"].item() for i in range(9)]
    assert rollout.slots == 4 and rollout.play(batch)["returns"].tolist() == alone


@pytest.mark.parametrize(("name", "genes"), [("recurrent", 1188), ("simple", 396), ("small", 1281), ("same", 9089)])
def test_gene_counts_are_the_papers(name, genes):
    assert config_from({"name": name}).build(*SWINGUP.spaces(), seed=0).genes == genes


def test_frozen_weights_have_the_set_spread_and_follow_their_own_seed():
    first, second, third = (
        config_from({"name": "recurrent", "spread": 0.3, **own}).build(*SWINGUP.spaces(), seed).weights(1)
        for seed, own in [(0, {}), (1, {"weight_seed": 0}), (1, {})]
    )
    assert first.std() == pytest.approx(0.3, rel=0.03)
    assert (first == second).all() and (first != third).all()


@pytest.mark.parametrize(("hidden", "gains"), [([], [1, 4]), ([3], [1, 3, 4]), ([3, 3, 3], [1, 2, 2, 3, 4])])
def test_gains_of_hidden_layers_count_from_the_last(hidden, gains):
    config = config_from({"name": "simple", "hidden": hidden, "gains": [1.0, 2.0, 3.0, 4.0], "spread": 1.0})
    brain = config.build(*SWINGUP.spaces(), seed=0)
    origin, _ = brain.coordinates(0.0, 1.0)
    fan_in = [1, *brain.sizes[:-1]]
    assert [origin[layer[0, 0]] * np.sqrt(n) for layer, n in zip(brain.neurons, fan_in)] == pytest.approx(gains)


@pytest.mark.parametrize("name", ["recurrent", "simple", "adaptive", "aware", "same"])
def test_a_search_starts_with_the_output_biases(name):
    config = config_from({"name": name, "output_biases": [0.5, -3.0]})
    brain = config.build(spaces.Box(-1, 1, (4,)), CAR_ACTIONS, seed=0)
    action = Policy(brain, brain.coordinates(0.0, 1.0)[0]).act(np.zeros(4))
    np.testing.assert_allclose(action, [np.tanh(0.5), 1 / (1 + np.exp(3)), 0.5], atol=1e-4)


@pytest.mark.parametrize("name", ["simple", "same"])
def test_output_gains_multiply_the_drive_of_their_outputs_at_the_start_and_in_a_step(name):
    def drives(**settings):
        config = config_from({"name": name, "gains": [1.0, 1.0, 0.1], **settings})
        brain = config.build(spaces.Box(-1, 1, (4,)), spaces.Box(-1, 1, (3,)), seed=0)
        origin, scale = brain.coordinates(0.0, 1.0)
        genes = brain.neurons[-1][:, 0] if name == "simple" else brain.synapses[-1]
        stepped = origin.copy()
        stepped[genes] += 0.05 * scale[genes]
        return np.arctanh([Policy(brain, genome).act(np.ones(4)) for genome in (origin, stepped)])

    np.testing.assert_allclose(drives(output_gains=[2.0, 3.0]), drives() * [2, 3, 1], rtol=0.01)


def test_more_output_biases_than_outputs_are_refused():
    with pytest.raises(InputError, match="more values than the 1 outputs"):
        config_from({"name": "simple", "output_biases": [0.0, 1.0]}).build(*SWINGUP.spaces(), seed=0)


@pytest.mark.parametrize(("inputs", "size"), [(32, 1e-6), (512, 1.0), (4096, 1e6)])
def test_rounded_products_do_not_overflow_at_any_size_of_input(inputs, size):
    config = config_from({"name": "simple", "hidden": [40], "input_neurons": False, "rounded": True})
    brain = config.build(spaces.Box(-np.inf, np.inf, (inputs,)), CAR_ACTIONS, seed=0)
    genome, weights, gain = np.zeros(brain.genes), brain.weights(0), 1 / (inputs * size)
    genome[brain.neurons[1][:, 0]] = gain
    policy, worst = Policy(brain, genome), size * np.sign(weights[:, abs(weights).sum(axis=0).argmax()])
    policy.act(worst)
    np.testing.assert_allclose(policy.activity()["output_1"], np.tanh(gain * worst @ weights), atol=1e-4)


@pytest.mark.parametrize("rounded", [False, True])
def test_a_nan_gene_gives_a_nan_score_and_spares_its_neighbours(rounded):
    brain = config_from({"name": "recurrent", "rounded": rounded}).build(*SWINGUP.spaces(), seed=0)
    genomes, rollout = genomes_of(brain, 40), Rollout(SWINGUP, brain)
    batch = Batch(genomes, np.arange(40), np.arange(40))
    sound = rollout.play(batch)["returns"]
    genomes[3, 100] = sound[3] = np.nan
    np.testing.assert_array_equal(rollout.play(batch)["returns"], sound)


@pytest.mark.parametrize(
    "space",
    [
        spaces.Box(np.float32([-3, 0, 10]), np.float32([5, 1, 11])),
        spaces.Box(np.array([-np.inf, 2, -np.inf]), np.array([np.inf, np.inf, -1]), dtype=np.float64),
        spaces.Box(-2, 3, (2, 2), np.int32),
        spaces.Box(-2, 2, ()),
        spaces.Discrete(3, start=-1),
        spaces.MultiDiscrete([[2, 3], [4, 2]], start=[[1, 0], [-2, 5]]),
        spaces.MultiBinary((2, 2)),
    ],
    ids=str,
)
def test_actions_lie_in_their_space_and_vary(space):
    parts = {"a": spaces.Discrete(4, start=2), "b": spaces.Tuple([spaces.Box(-1, 1, (2, 2)), spaces.MultiBinary(3)])}
    observations = spaces.Dict(parts, seed=0)
    brain, rng = (
        config_from({"name": "recurrent", "hidden": [9]}).build(observations, space, 0),
        np.random.default_rng(0),
    )
    actions = [Policy(brain, rng.normal(0, 3, brain.genes)).act(observations.sample()) for _ in range(60)]
    assert all(map(space.contains, actions))
    assert (np.ptp(actions, axis=0) > 0).all()
    if isinstance(space, spaces.Box) and space.is_bounded():
        np.testing.assert_allclose(
            [np.min(actions, axis=0), np.max(actions, axis=0)], [space.low, space.high], atol=0.05
        )


def test_an_observation_of_the_wrong_shape_is_refused():
    brain = config_from({"name": "recurrent"}).build(*SWINGUP.spaces(), seed=0)
    with pytest.raises(InputError, match="its shape is"):
        Policy(brain, np.zeros(brain.genes)).act(1.0)
