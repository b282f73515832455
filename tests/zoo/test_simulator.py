import numpy as np
import pytest
from zoo.reference import drive, networks, simulate, synapses

from evosoma import InputError
from evosoma.brains.policy import Policy


def flat(weights):
    return np.concatenate([projection.ravel() for projection in weights])


@pytest.mark.parametrize(
    ("seed", "config"),
    [
        (1, {}),
        (2, {"adaptation": 4.0, "reflexes": True, "least_weight": 0.05, "growth": 0.1, "loss": 0.2}),
        (3, {"assemblies": 40, "projections": 160, "adaptation": 4.0, "threshold_spread": 0.5}),
        (4, {"plastic": False}),
        (5, {"core_assemblies": 3, "core_projections": 20, "outer_adaptation": 10.0}),
    ],
)
def test_spikes_and_weights_equal_a_plain_reference(individual, seed, config):
    agent = individual(seed, **config)
    brain, policy = agent.brain, Policy(agent.brain, agent.genome)
    inputs, fired = drive(brain, policy, 20, seed, share=0.5)
    wires = synapses(brain, policy, agent.genome)
    expected, weights = simulate(brain.config, networks(policy).thresholds(), *wires, inputs, brain.config.plastic)
    assert expected.sum() > 1000
    np.testing.assert_array_equal(fired, expected)
    np.testing.assert_allclose(flat(networks(policy).weights()), weights, atol=1e-5)


def test_reading_the_weights_changes_no_spike(individual):
    agent = individual(1)
    watched, alone = (Policy(agent.brain, agent.genome) for _ in range(2))
    _, fired = drive(agent.brain, watched, 20, 0, each_move=networks(watched).weights)
    np.testing.assert_array_equal(fired, drive(agent.brain, alone, 20, 0)[1])
    np.testing.assert_array_equal(flat(networks(watched).weights()), flat(networks(alone).weights()))


def test_a_reset_forgets_what_was_learned(individual):
    agent = individual(1)
    policy = Policy(agent.brain, agent.genome)
    drive(agent.brain, policy, 10, 0)
    assert np.abs(np.abs(flat(networks(policy).weights())) - 0.5).max() > 0.1
    policy.reset()
    assert set(np.abs(flat(networks(policy).weights()))) == {0.5}


@pytest.mark.parametrize(("delays", "same"), [("fresh", False), ("fixed", True)])
def test_delays_span_one_to_ten_ms_and_are_fresh_or_fixed(individual, delays, same):
    agent = individual(1, delays=delays)
    policy = Policy(agent.brain, agent.genome)
    first = flat(networks(policy).delays())
    policy.reset()
    assert np.array_equal(first, flat(networks(policy).delays())) == same
    np.testing.assert_allclose(np.bincount(first) / len(first), [0] + [0.1] * 10, atol=0.03)


def test_a_wiring_survives_the_round_trip_through_a_genome(individual):
    agent = individual(5, assemblies=30, projections=400, core_projections=40, reflexes=True)
    wiring = agent.brain.wiring(agent.genome)
    assert agent.brain.wiring(agent.brain.genome(wiring)) == wiring
    assert np.mean([projection.weight < 0 for projection in wiring]) == pytest.approx(0.25, abs=0.06)
    core = {name for projection in wiring[:40] for name in projection[:2] if name.startswith("assembly")}
    assert core == {f"assembly_{index}" for index in range(8)}


def test_any_numbers_are_a_genome(individual):
    brain = individual(0, projections=4).brain
    genome = np.array([np.nan, np.inf, 1, -1, 1, -np.inf, 3e38, -3e38, -7, 0.99999994, -1e-30, -1e-30], np.float32)
    assert brain.wiring(genome) == [
        ("sight_far_left", "assembly_0", 0.5),
        ("sight_far_left", "assembly_0", 0.5),
        ("assembly_7", "head_right", -0.5),
    ]


def test_bad_input_is_refused_by_name(individual):
    agent = individual(0)
    policy, observation = Policy(agent.brain, agent.genome), agent.task.spaces()[0].sample()
    with pytest.raises(InputError, match="its shape is"):
        policy.act({**observation, "pain": np.zeros(51)})
    with pytest.raises(InputError, match="numbers, not the shape"):
        Policy(agent.brain, agent.genome[:-3])
    with pytest.raises(InputError, match='did you mean "pain"'):
        agent.brain.genome([("pane", "assembly_0", 0.5)])
    with pytest.raises(InputError, match="reflexes"):
        individual([("pain", "body_left", 0.5)], reflexes=False)
    with pytest.raises(InputError, match='stored "key"'):
        agent.brain.config.build(*agent.task.spaces(), seed=0, frozen={})
