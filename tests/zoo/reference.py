"""The spiking model as plainly as it can be written: dense, in float64, every synapse updated at once."""

import numpy as np

SIZE = 25


def networks(policy):
    return policy.model.networks(policy.batch)


def synapses(brain, policy, genome):
    """For each synapse: its source neuron (inputs first), its target neuron, its delay and its sign."""
    first = dict(zip(brain.sources, np.cumsum([0, *brain.source_sizes])))
    parts = []
    for projection, delays in zip(brain.wiring(genome), networks(policy).delays()):
        i, j = np.divmod(np.arange(len(delays) * SIZE), SIZE)
        post = SIZE * brain.targets.index(projection.target) + j
        parts.append((first[projection.source] + i, post, delays[i], np.full(len(i), np.sign(projection.weight))))
    return [np.concatenate(column) for column in zip(*parts)]


def simulate(config, thresholds, pre, post, delay, sign, inputs, plastic=True):
    """`inputs[t, i]` says whether input i fires at t ms. Gives the same for the neurons, and the signed weights."""
    ticks, neurons = len(inputs), len(thresholds)
    fired = np.hstack([inputs, np.zeros((ticks, neurons), bool)])
    potential, fatigue, fired_at = np.zeros(neurons), np.zeros(neurons), np.full(neurons, -np.inf)
    weight, arrived_at, least = np.full(len(pre), 0.5), np.full(len(pre), -np.inf), config.least_weight
    assembly = np.arange(neurons) // SIZE
    outer = (config.core_assemblies <= assembly) & (assembly < config.assemblies)
    adaptation = np.where(outer, config.outer_adaptation or config.adaptation, config.adaptation)

    def inhibitory(w, gap):
        change = np.where(gap <= 20, 1 - w, -0.25 * (w - least))
        return w + config.inhibitory_rate * change * np.isfinite(gap)

    for t in range(ticks):
        s = np.flatnonzero((t >= delay) & fired[t - delay, pre])
        potential = potential * np.exp(-1 / 20) + np.bincount(post[s], sign[s] * weight[s], neurons)
        potential = np.where(t - fired_at < 10, 0, np.maximum(potential, -config.threshold))
        fatigue *= np.exp(-1 / 100)
        if plastic:
            w, age = weight[s], t - fired_at[post[s]]
            excitatory = w - config.loss * np.maximum(1 - age / 20, 0) * (w - least)
            weight[s], arrived_at[s] = np.where(sign[s] > 0, excitatory, inhibitory(w, age)), t
        fires = potential >= thresholds + fatigue
        fired[t, inputs.shape[1] :] = fires
        potential[fires], fired_at[fires] = 0, t
        fatigue += adaptation * fires
        if plastic:
            s = np.flatnonzero(fires[post])
            w, lag = weight[s], t - arrived_at[s]
            excitatory = w + config.growth * np.exp(-lag / 10) * (lag < 40) * (1 - w)
            weight[s] = np.where(sign[s] > 0, excitatory, inhibitory(w, lag))
    return fired[:, inputs.shape[1] :], sign * weight


def drive(brain, policy, moves, seed, share=0.2, each_move=lambda: None):
    """Feed a policy random input spikes. Gives them and its own spikes, as `simulate` has them."""
    rng, ms = np.random.default_rng(seed), brain.move_ms
    sizes = list(brain.sensors.values())
    inputs, fired = np.zeros((moves * ms, sum(sizes)), bool), np.zeros((moves * ms, SIZE * len(brain.targets)), bool)
    for move in range(moves):
        firing = rng.random(sum(sizes)) < share * (move % 7 < 5)  # The pauses outlast every window.
        latencies = np.where(firing, rng.integers(ms, size=sum(sizes)), -1)
        inputs[move * ms + latencies[firing], firing] = True
        policy.act(dict(zip(brain.sensors, np.split(latencies, np.cumsum(sizes)[:-1]))))
        times, neurons = networks(policy).spikes()
        fired[move * ms + times, neurons] = True
        each_move()
    return inputs, fired
