"""An optional check against Brian2, which the default tests do not collect:

uv run --extra dev --with brian2 --with "numpy<2.4" pytest tests/zoo/check_brian2.py -s

Brian2 computes in float64 and we in float32. A potential within rounding of its threshold may fire in one and not in
the other, and a large brain is chaotic from there on. So in such a tie, and only there, Brian2 follows our neuron.
"""

import brian2 as b2
import numpy as np
import pytest
from zoo.reference import drive, networks, synapses

from evosoma.brains.policy import Policy

TIE = 1e-5  # about ten float32 steps at a threshold of 9
NEURON = """
dv/dt = -v / (20*ms) : 1
dfatigue/dt = -fatigue / (100*ms) : 1
resting : 1 (constant)
fired_at : 1
ties : 1
lean = tie * (1 - 2 * ours(t, i)) : 1
tick = timestep(t, dt) : integer (shared)
"""
CORRELATE = "w += inhibitory_rate * int(gap < 1e8) * (int(gap <= 20) * (1-w) - int(gap > 20) * 0.25 * (w-least_weight))"
RULES = {
    1: (
        "v_post += w\nw -= loss * clip(1 - (tick_post - fired_at_post) / 20.0, 0, 1) * (w - least_weight)",
        "w += growth * exp(-gap / 10) * int(gap < 40) * (1 - w)",
    ),
    -1: ("v_post -= w\ngap = tick_post - fired_at_post\n" + CORRELATE, CORRELATE),
}


def simulate(config, thresholds, pre, post, delay, sign, inputs, ours):
    b2.prefs.codegen.target, b2.defaultclock.dt = "numpy", 1 * b2.ms
    first = inputs.shape[1]
    times, firing = np.nonzero(inputs)
    sensors = b2.SpikeGeneratorGroup(first, firing, times * b2.ms)
    reset = "v = 0; fatigue += adaptation; fired_at = tick"
    fires = "v >= resting + fatigue + lean"
    neurons = b2.NeuronGroup(len(thresholds), NEURON, threshold=fires, reset=reset, method="exact")
    neurons.resting, neurons.fired_at = thresholds, -1e9
    neurons.run_regularly("v = int(tick - fired_at >= 10) * clip(v, -floor_depth, inf)", when="before_thresholds")
    neurons.run_regularly(f"ties += abs(int({fires}) - int(v >= resting + fatigue))", when="after_thresholds")
    groups = []
    for source, offset, from_source in ((sensors, 0, pre < first), (neurons, first, pre >= first)):
        for kind, (on_pre, on_post) in RULES.items():
            on_pre, on_post = on_pre + "\narrived_at = tick_post", "gap = tick_post - arrived_at\n" + on_post
            group = b2.Synapses(source, neurons, "w : 1\narrived_at : 1", on_pre=on_pre, on_post=on_post)
            chosen = from_source & (sign == kind)
            group.connect(i=pre[chosen] - offset, j=post[chosen])
            # Delivered before the thresholds are tested, a spike reaches the queue a tick after it was fired.
            group.w, group.arrived_at, group.delay = 0.5, -1e9, (delay[chosen] - 1) * b2.ms
            group.pre.when = "after_groups"
            groups.append((group, chosen))
    monitor = b2.SpikeMonitor(neurons)
    constants = {k: v for k, v in config.model_dump().items() if isinstance(v, float)}
    constants |= {"tie": TIE, "ours": b2.TimedArray(ours.astype(float), dt=1 * b2.ms)}
    network = b2.Network(sensors, neurons, monitor, [group for group, _ in groups])
    network.run(len(inputs) * b2.ms, namespace={**constants, "floor_depth": config.threshold, "ms": b2.ms})
    fired, weights = np.zeros((len(inputs), len(thresholds)), bool), np.zeros(len(pre))
    fired[np.rint(monitor.t / b2.ms).astype(int), monitor.i] = True
    for group, chosen in groups:
        weights[chosen] = group.w[:]
    return fired, sign * weights, int(neurons.ties[:].sum())


@pytest.mark.parametrize(("assemblies", "projections", "moves"), [(8, 48, 100), (100, 640, 20)])
def test_spikes_and_weights_equal_brian2(individual, assemblies, projections, moves):
    agent = individual(2, assemblies=assemblies, projections=projections, adaptation=4.0)
    policy = Policy(agent.brain, agent.genome)
    inputs, fired = drive(agent.brain, policy, moves, seed=1, share=0.5)
    wires = synapses(agent.brain, policy, agent.genome)
    expected, weights, ties = simulate(agent.brain.config, networks(policy).thresholds(), *wires, inputs, fired)
    error = np.abs(np.concatenate([w.ravel() for w in networks(policy).weights()]) - weights).max()
    print(f"{expected.sum():,} spikes, {(fired != expected).sum()} differ, {ties} decided by rounding")
    print(f"{len(weights):,} weights within {error:.1e}")
    assert expected.sum() > 1000
    np.testing.assert_array_equal(fired, expected)
    assert ties <= expected.sum() // 50_000
    assert error < 1e-5
