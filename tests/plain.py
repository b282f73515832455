"""The swing-up and every network in plain float64, from the papers' equations."""

from itertools import pairwise

import numpy as np


def swingup_start(seed):
    return np.random.default_rng(seed).normal([0, 0, np.pi, 0], 0.2)


def swingup_observation(state):
    x, v, theta, omega = state
    return np.array([x, v, np.cos(theta), np.sin(theta), omega])


def swingup_step(state, action):
    g, m, total, length, b, dt = 9.82, 0.5, 1.0, 0.6, 0.1, 0.01
    _, v, theta, omega = state
    s, c, force = np.sin(theta), np.cos(theta), 10 * np.clip(action, -1, 1)
    dv = (-2 * m * length * omega**2 * s + 3 * m * g * s * c + 4 * force - 4 * b * v) / (4 * total - 3 * m * c**2)
    domega = (-3 * m * length * omega**2 * s * c + 6 * total * g * s + 6 * (force - b * v) * c) / (
        4 * length * total - 3 * m * length * c**2
    )
    state = state + dt * np.array([v, dv, omega, domega])
    return state, (1 + np.cos(state[2])) / 2 * np.cos(np.pi * state[0] / 4.8), abs(state[0]) > 2.4


class Network:
    """It reads the genome in the order that docs/formats.md gives. `gas` are the outputs that go from 0 to 1."""

    def __init__(self, config, sizes, frozen, genome, gas=()):
        self.config, self.gas, rest = config, list(gas), list(map(float, genome))

        def take(*shape):
            count = int(np.prod(shape))
            taken, rest[:] = np.reshape(rest[:count], shape), rest[count:]
            return taken

        genes = {"recurrent": 6, "simple": 2, "plain": 1, "adaptive": 6, "aware": 10}[config.rule]
        self.neurons = [
            take(1 if config.shared else size, genes).T if layer or config.input_neurons else None
            for layer, size in enumerate(sizes)
        ]
        self.weights = [frozen[f"weights_{link}"].astype(float) for link in range(len(sizes) - 1)]
        if config.weights == "evolved":
            self.weights = [take(*shape) for shape in pairwise(sizes)]
        if config.weights == "masked":
            self.weights = [weights * (take(*weights.shape) > 0) for weights in self.weights]
        if config.weights == "hebbian":
            self.plastic = [np.moveaxis(take(*shape, 5), -1, 0) for shape in pairwise(sizes)]
        if config.weights == "hebbian-neuron":
            self.plastic = [take(size, 5).T for size in sizes]
        self.senses = take(2, sizes[0]) if config.normalise else None
        assert not rest
        self.loop = frozen.get("loop")
        self.states, self.outputs = ([np.zeros(size) for size in sizes] for _ in range(2))

    def fire(self, layer, x, reward):
        g, h, rule = self.neurons[layer], self.states[layer], self.config.rule
        if g is None:
            return x
        drive = x + g[0] if rule == "plain" else g[0] * x + g[1]
        if rule == "adaptive":
            average, memory = (x, 0 * x) if h.ndim == 1 else h
            drive = drive + g[0] * g[2] * (x - average) + g[4] * memory
        if rule in ("recurrent", "aware"):
            drive, inner = g[0] * x + g[1] * h + g[2], g[3] * x + g[4] * h + g[5]
            if rule == "aware":
                activity = self.outputs[layer].mean()
                drive, inner = drive + g[6] * reward + g[7] * activity, inner + g[8] * reward + g[9] * activity
            self.states[layer] = np.tanh(inner)
        output = np.tanh(drive)
        if layer == len(self.weights):
            output[self.gas] = 2 / (1 + np.exp(-drive[self.gas])) - 1
        if rule == "adaptive":
            rates = 1 - np.clip(0.1 - g[3], 0, 1), 1 / (1 + np.exp(-2 * g[5]))
            self.states[layer] = np.array([average + rates[0] * (x - average), memory + rates[1] * (output - memory)])
        return output

    def learn(self, link):
        pre, post = self.outputs[link][:, None], self.outputs[link + 1]
        if self.config.weights == "hebbian":
            rate, a, b, c, d = self.plastic[link]
            change = rate * (a * pre * post + b * pre + c * post + d)
        else:
            i, j = self.plastic[link][..., None], self.plastic[link + 1]
            change = (i[0] + j[0]) / 2 * (i[1] * j[1] * pre * post + i[2] * pre + j[3] * post + i[4] * j[4])
        bound = 6 * self.config.spread
        self.weights[link] = np.clip(self.weights[link] + change, -bound, bound)

    def act(self, x, reward=0.0):
        if self.senses is not None:
            x = np.clip((x - self.senses[0]) / self.senses[1], -10, 10)
        self.outputs[0] = self.fire(0, x, reward)
        for link, weights in enumerate(self.weights):
            drive = self.outputs[link] @ weights
            if self.loop is not None and link == len(self.weights) - 2:
                drive += self.outputs[link + 1] @ self.loop
            self.outputs[link + 1] = self.fire(link + 1, drive, reward)
            if self.config.weights.startswith("hebbian"):
                self.learn(link)
        action = self.outputs[-1].copy()
        action[self.gas] = (action[self.gas] + 1) / 2
        return action
