# /// script
# requires-python = ">=3.11"
# dependencies = ["jax==0.10.2", "jaxlib==0.10.2", "numpy==2.3.5"]
# ///
"""Swing-up env-steps per CPU-second in JAX: 128 individuals, 1000 steps, 5-128-64-1, float32."""

import itertools
import statistics
import sys
import time

import jax
import jax.numpy as jnp
import numpy as np

POP, STEPS, SIZES = 128, 1000, (5, 128, 64, 1)
G, M_POLE, M_TOTAL, LENGTH, FORCE, FRICTION, DT, X_MAX = 9.82, 0.5, 1.0, 0.6, 10.0, 0.1, 0.01, 2.4

rng = np.random.default_rng(0)
WEIGHTS = [rng.normal(0, 0.5, s).astype("f") for s in itertools.pairwise(SIZES)]
GENOMES = rng.normal(0, 1, (POP, sum(SIZES), 2, 3)).astype("f")
STARTS = rng.normal([0, 0, np.pi, 0], 0.2, (POP, 4)).astype("f")
CUTS = np.cumsum(SIZES)[:-1]


def physics(state, action):
    """One Euler step of Gaier & Ha's CartPoleSwingUp."""
    x, v, theta, omega = state
    s, c, f = jnp.sin(theta), jnp.cos(theta), FORCE * action
    spin = M_POLE * LENGTH * omega**2 * s
    dv = (-2 * spin + 3 * M_POLE * G * s * c + 4 * f - 4 * FRICTION * v) / (4 * M_TOTAL - 3 * M_POLE * c**2)
    domega = (-3 * spin * c + 6 * M_TOTAL * G * s + 6 * (f - FRICTION * v) * c) / (
        LENGTH * (4 * M_TOTAL - 3 * M_POLE * c**2)
    )
    return x + v * DT, v + dv * DT, theta + omega * DT, omega + domega * DT


def rollout(layers, state, neuron, axis, unroll=1):
    """Scan one episode; `axis` is the neuron axis. Returns (reward, steps before leaving the track)."""

    def step(carry, _):
        state, hidden, alive, total, live = carry
        x, v, theta, omega = state
        a, new_hidden = jnp.stack([x, v, jnp.cos(theta), jnp.sin(theta), omega], axis), []
        for i, (n, h) in enumerate(zip(layers, hidden)):
            if i:
                a = a @ WEIGHTS[i - 1] if axis == -1 else WEIGHTS[i - 1].T @ a
            a, h = neuron(n, a, h)
            new_hidden.append(h)
        state = physics(state, a.squeeze(axis))
        reward = (jnp.cos(state[2]) + 1) / 2 * jnp.cos(state[0] / X_MAX * jnp.pi / 2)
        still_alive = alive * (jnp.abs(state[0]) <= X_MAX)
        return (state, new_hidden, still_alive, total + alive * reward, live + alive), None

    zero = jnp.zeros_like(state[0])
    hidden = [jnp.zeros_like(n[0][0]) for n in layers]
    return jax.lax.scan(step, (state, hidden, zero + 1, zero, zero), length=STEPS, unroll=unroll)[0][3:]


def by_einsum(n, x, h):
    return tuple(jnp.tanh(jnp.einsum("ijn,jn->in", n, jnp.stack([x, h, jnp.ones_like(x)]))))


def by_planes(n, x, h):
    return tuple(jnp.tanh(row[0] * x + row[1] * h + row[2]) for row in n)


def vmapped(genomes, starts):
    """The textbook form: write one individual, vmap it."""

    def one(genome, start):
        return rollout(jnp.split(genome.transpose(1, 2, 0), CUTS, -1), tuple(start), by_einsum, -1)

    return jax.vmap(one)(genomes, starts)


def batched(axis, unroll=1):
    """The tuned form: six contiguous parameter planes per layer, one matmul for the whole population."""

    def run(genomes, starts):
        layers = [
            [[g[:, :, i, j] if axis == -1 else g[:, :, i, j].T for j in range(3)] for i in range(2)]
            for g in jnp.split(genomes, CUTS, 1)
        ]
        return rollout(layers, tuple(starts.T), by_planes, axis, unroll)

    return run


VARIANTS = {
    "vmap-einsum": vmapped,
    "pop-major": batched(-1),
    "neuron-major": batched(0),
    "neuron-major-unroll4": batched(0, 4),
}

if __name__ == "__main__":
    rates = {}
    for name in sys.argv[1:] or VARIANTS:
        t0 = time.process_time()
        run = jax.jit(VARIANTS[name]).lower(GENOMES, STARTS).compile()
        compile_s = time.process_time() - t0
        reward, live = jax.block_until_ready(run(GENOMES, STARTS))
        times = []
        for _ in range(9):
            t0 = time.process_time()
            jax.block_until_ready(run(GENOMES, STARTS))
            times.append(time.process_time() - t0)
        rates[name] = POP * STEPS / statistics.median(times)
        print(
            f"{name}: {rates[name]:,.0f} steps/CPU-s (best {POP * STEPS / min(times):,.0f}), "
            f"compile {compile_s:.2f} s, mean reward {reward.mean():.2f}, on track {live.mean() / STEPS:.1%}"
        )
    print(f"{max(rates.values()):.0f} env-steps per CPU-second")
