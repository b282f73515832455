# /// script
# requires-python = ">=3.11"
# dependencies = ["gymnax==1.1.0", "jax==0.10.2", "jaxlib==0.10.2", "numpy==2.3.5"]
# ///
"""gymnax steps per CPU-second: 128 individuals, each its own 32x32 tanh MLP, in one scan. Every step counts as live."""

import itertools
import statistics
import sys
import time

import gymnax
import jax
import jax.numpy as jnp
import numpy as np

POP, STEPS = 128, 500
PRODUCTS = {"matmul": lambda a, w: a @ w, "sum": lambda a, w: (a[:, None] * w).sum(0)}


def rate(task, product, stepper):
    """`step` is the public call, which also computes a reset every step; `step_env` leaves that out."""
    env, params = gymnax.make(task)
    discrete = hasattr(env.action_space(params), "n")
    sizes, rng = (env.observation_space(params).shape[0], 32, 32, env.num_actions), np.random.default_rng(0)
    layers = [
        (jnp.asarray(rng.normal(0, m**-0.5, (POP, m, n)), "f"), jnp.zeros((POP, n)))
        for m, n in itertools.pairwise(sizes)
    ]

    def rollout(layers, key):
        def step(carry, key):
            a, state, total = carry
            for w, b in layers:
                a = jnp.tanh(PRODUCTS[product](a, w) + b)
            a, state, reward, *_ = getattr(env, stepper)(key, state, a.argmax() if discrete else 2 * a, params)
            return (a, state, total + reward), None

        return jax.lax.scan(step, (*env.reset(key, params), 0.0), jax.random.split(key, STEPS))[0][2]

    keys, t0, rounds = jax.random.split(jax.random.key(0), POP), time.process_time(), []
    run = jax.jit(jax.vmap(rollout)).lower(layers, keys).compile()
    compile_s = time.process_time() - t0
    for _ in range(9):
        t0 = time.process_time()
        run(layers, keys).block_until_ready()
        rounds.append(POP * STEPS / (time.process_time() - t0))
    print(f"{task} {product} {stepper}: {statistics.median(rounds):,.0f} steps/CPU-s, compiled in {compile_s:.1f} s")
    return statistics.median(rounds)


if __name__ == "__main__":
    tasks = sys.argv[1:] or ["CartPole-v1", "Acrobot-v1", "Pendulum-v1"]
    best = {task: max(rate(task, p, s) for p in PRODUCTS for s in ("step", "step_env")) for task in tasks}
    print("steps per CPU-second, best layout:", " ".join(f"{task}={value:.0f}" for task, value in best.items()))
