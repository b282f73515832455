# /// script
# requires-python = ">=3.11"
# dependencies = ["evosax==0.3.2", "gymnax==1.1.0", "jax==0.10.2", "jaxlib==0.10.2", "numpy==2.3.5"]
# ///
"""CPU-seconds until evosax's Open_ES (untuned; 64 candidates, 32x32 tanh MLP, gymnax) passes an aim on 256 episodes."""

import itertools
import statistics
import sys
import time

import gymnax
import jax
import jax.numpy as jnp
import numpy as np
import optax
from evosax.algorithms import Open_ES

POP, LIMIT_S = 64, 20
TASKS = {"CartPole-v1": (495, 1), "Acrobot-v1": (-90, 1), "Pendulum-v1": (-180, 4)}  # aim, episodes a candidate


def seconds(task):
    (aim, episodes), (env, params), t0 = TASKS[task], gymnax.make(task), time.process_time()
    discrete = hasattr(env.action_space(params), "n")
    sizes = (env.observation_space(params).shape[0], 32, 32, env.num_actions)

    def network(rng):
        return [(rng.normal(0, m**-0.5, (m, n)).astype("f"), np.zeros(n, "f")) for m, n in itertools.pairwise(sizes)]

    def rollout(layers, key):
        def step(carry, _):
            a, state, alive, total = carry
            for w, b in layers:
                a = jnp.tanh(a @ w + b)
            a, state, reward, ended, *_ = env.step_env(key, state, a.argmax() if discrete else 2 * a, params)
            return (a, state, alive * (1 - ended), total + alive * reward), None

        return jax.lax.scan(step, (*env.reset(key, params), 1.0, 0.0), length=params.max_steps_in_episode)[0][3]

    def score(layers, key, count):
        return jax.vmap(rollout, (None, 0))(layers, jax.random.split(key, count)).mean()

    es = Open_ES(POP, network(np.random.default_rng(0)), optimizer=optax.adam(0.02), std_schedule=lambda _: 0.1)

    def generation(state, key):
        ask, play, tell = jax.random.split(key, 3)
        candidates, state = es.ask(ask, state, es.default_params)
        scores = jax.vmap(lambda layers: score(layers, play, episodes))(candidates)
        return es.tell(tell, candidates, -scores, state, es.default_params)[0], None

    def ten_generations(state, key):
        state = jax.lax.scan(generation, state, jax.random.split(key, 10))[0]
        return state, score(es.get_mean(state), jax.random.key(999), 256)

    states = [es.init(jax.random.key(s), network(np.random.default_rng(s)), es.default_params) for s in range(3)]
    advance, runs = jax.jit(ten_generations).lower(states[0], jax.random.key(0)).compile(), []
    compile_s = time.process_time() - t0
    for seed, state in enumerate(states):
        t0, rounds, mean = time.process_time(), 0, -np.inf
        while mean < aim and time.process_time() - t0 < LIMIT_S:
            state, mean = advance(state, jax.random.key(10_000 * seed + (rounds := rounds + 1)))
            mean = float(mean)
        runs.append(time.process_time() - t0 if mean >= aim else np.inf)
        print(
            f"{task} seed {seed}: {mean:.1f} after {10 * rounds} generations, {runs[-1]:.2f} s",
            flush=True,
        )
    return compile_s + statistics.median(runs)


if __name__ == "__main__":
    totals = {task: seconds(task) for task in sys.argv[1:] or TASKS}
    print("CPU-seconds with compilation:", " ".join(f"{task}={value:.1f}" for task, value in totals.items()))
