"""Continuous genes, plasticity rules and neuron rules, against a dense float64 simulation."""

import runpy

import numpy as np
import pytest
from support import ROOT, refusal
from zoo.reference import SIZE, drive, networks, synapses

import evosoma
from evosoma.brains.policy import Policy
from evosoma.brains.spiking.rules import NEURONS, PLASTICITIES
from evosoma.rollout.recording import record_life

pytestmark = pytest.mark.usefixtures("workplace")
COMPLETE = {"wiring": "complete", "assemblies": 2, "plasticity": "gated"}


def simulate(brain, policy, genome, inputs, ours):
    """Every synapse and neuron in every ms. It follows `ours`, the spikes under test, and gives those it expects."""
    config, ms, genes = (
        brain.config,
        brain.move_ms,
        {name: genome[at].astype(float) for name, at in brain.gene_places().items()},
    )
    pre, post, delay, _ = synapses(brain, policy, genome)
    sizes = [SIZE * len(delays) for delays in networks(policy).delays()]
    start, own = genes["weights"][:, 0].repeat(sizes), list(genes["plasticity"].repeat(sizes, axis=0).T)
    cell_genes, variation = list(genes["neurons"].repeat(SIZE, axis=0).T), networks(policy).thresholds().astype(float)
    sent, weight, trace, expected = np.hstack([inputs, ours]), start.copy(), 0 * start, np.zeros_like(ours)
    v, u, fired_at = np.zeros(len(variation)), np.zeros(len(variation)), np.full(len(variation), -99)
    lag, sensor = np.arange(ms) - np.arange(ms)[:, None], np.repeat(list(brain.sensors), list(brain.sensors.values()))
    for first in range(0, len(inputs), ms):
        times = np.arange(first, first + ms)[:, None]
        arrived = (times >= delay) & sent[times - delay, pre]
        for t, reached in enumerate(arrived, first):
            current = np.bincount(post[reached], weight[reached], len(v))
            if config.neuron == "lif":
                v = np.maximum(v * np.exp(-1 / np.clip(20 * np.exp(cell_genes[0]), 2, 100)) + current, -9) * (
                    t - fired_at >= 10
                )
                expected[t] = v >= variation + (u := u * np.exp(-1 / 100))
                v, u, fired_at = v * ~ours[t], u + 0.5 * ours[t], np.where(ours[t], t, fired_at)
            else:
                expected[t], v, u = NEURONS[config.neuron].function(cell_genes, current, v, u, variation)
        windows = (np.exp(-abs(lag) / 10) * side @ ours[first : first + ms] for side in (lag >= 0, lag < 0))
        causal, anticausal = ((arrived * window[:, post]).sum(axis=0) for window in windows)
        gates = {name: float(inputs[first : first + ms, sensor == name].sum() > 25) for name in ("reward", "pain")}
        rule = PLASTICITIES[config.plasticity]
        weight, trace = rule.function(
            own, weight, causal, anticausal, trace, *((gates | {"start": start})[name] for name in rule.context)
        )
        trace = trace * (abs(trace).reshape(-1, SIZE).max(axis=1) >= 0.01).repeat(SIZE)
    return expected, weight


@pytest.mark.parametrize(
    ("config", "task"),
    [
        ({"diverse": True}, {}),
        ({"diverse": True, "wiring": "random", "assemblies": 4}, {"move_ms": 100}),
        ({"neuron": "izhikevich", "plasticity": "rstdp"}, {}),
    ],
    ids=["gated", "random", "own"],
)
def test_spikes_and_weights_equal_a_plain_reference(individual, config, task):
    runpy.run_path(str(ROOT / "examples" / "own_spiking.py"))
    agent = individual(3, task, **COMPLETE | config)
    brain, genome = agent.brain, 0.2 * agent.genome
    genome[brain.gene_places()["weights"]] += 0.15 if config == {"diverse": True} else 0.5
    genome[brain.gene_places()["plasticity"][:, -1]] *= 4
    policy = Policy(brain, genome)
    inputs, fired = drive(brain, policy, 8, 0, share=0.5)
    expected, weights = simulate(brain, policy, genome, inputs, fired)
    assert fired.sum() > 500 and (fired != expected).sum() <= fired.sum() // 500
    ours = np.concatenate([each.ravel() for each in networks(policy).weights()])
    np.testing.assert_allclose(ours, weights, atol=2e-3)
    assert len(np.unique(ours.round(2))) > 50


def test_a_trace_lets_a_late_reward_change_an_earlier_pair(individual):
    agent = individual([("sight_centre", "assembly_0", 0.5)], **COMPLETE)
    silent = {name: np.full(size, -1.0) for name, size in agent.brain.sensors.items()}
    place, changes = agent.brain.wiring(agent.genome).index(("sight_centre", "assembly_0", 0.5)), []
    for memory in (0.0, 0.8):
        agent.genome[agent.brain.gene_places()["plasticity"][place]] = 0, 0.1, 0, memory
        policy = Policy(agent.brain, agent.genome)
        for senses in ({"sight_centre": np.zeros(100)}, {}, {"reward": np.zeros(50)}):
            policy.act(silent | senses)
        changes.append(networks(policy).weights()[place].max() - 0.5)
    assert changes[0] == 0 and changes[1] > 0.03


def test_a_random_wiring_has_six_projections_in_and_out_of_every_assembly(individual):
    agent = individual(0, wiring="random", assemblies=100)
    for ends in list(zip(*agent.brain.wiring(agent.genome)))[:2]:
        assert {ends.count(f"assembly_{index}") for index in range(100)} == {6}


def test_with_symmetry_a_step_moves_the_mirror_image_too(individual):
    brain = individual(0, **COMPLETE | {"symmetry": 0.5}).brain
    step = brain.mixed(brain.genome([("ear_left", "body_right", 1), ("pain", "assembly_0", 1)])[None])[0]
    assert {each for each in brain.wiring(step) if each.weight} == {
        ("ear_left", "body_right", 1), ("ear_right", "body_left", 0.5), ("pain", "assembly_0", 1),
        ("pain", "assembly_1", 0.5)
    }  # fmt: skip


def test_recorded_potentials_leak_between_spikes_and_a_lesion_silences_its_source(individual):
    agent = individual([("hum", "assembly_0", 0.1)], {"own_hum": True, "moves": 1, "arena_trials": 1}, **COMPLETE)
    potential = record_life(agent, neurons=[3]).life.potentials[:, 0]
    assert not potential[:26].any() and 1.5 < potential[35] < 2.5
    np.testing.assert_allclose(potential[36:] / potential[35:-1], np.exp(-1 / 20), rtol=1e-5)
    hunter = evosoma.load("pretrained:zoo")
    assert evosoma.evaluate(hunter.lesion(hunter.brain.sensors), episodes=2).mean == pytest.approx(199)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@evosoma.spiking_neuron(genes=1)\ndef f(genes, current):\n    return current > 0", "1 to 8 states"),
        (
            "@evosoma.plasticity(genes=1)\ndef f(genes, w, a, b, trace):\n    return w",
            "the weight and then its 1 states",
        ),
        ("@evosoma.plasticity(genes=1)\ndef f(genes, w, a, b):\n    return w % 2", "line 4"),
    ],
)
def test_a_wrong_rule_is_named(workplace, text, message):
    (workplace / "mine.py").write_text(f"import evosoma\n{text}")
    assert message in refusal("train", "zoo", "--import", "mine.py", "--set", "brain.plasticity=f")
