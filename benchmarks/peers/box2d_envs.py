# /// script
# requires-python = ">=3.11"
# dependencies = ["gymnasium==1.4.0", "box2d==2.3.10", "pygame-ce==2.5.9", "envpool==1.2.5", "numpy==2.3.5"]
# ///
"""Steps per CPU-second of BipedalWalker-v3 and CarRacing-v3 in Gymnasium and EnvPool (random actions, auto-reset)."""

import sys
import time

import numpy as np

# name: (peer, task, parallel envs, steps per env); every CarRacing env runs at least one whole episode
CASES = {
    "gym-walker": ("gymnasium", "BipedalWalker-v3", 1, 20_000),
    "envpool-walker": ("envpool", "BipedalWalker-v3", 32, 2_000),
    "gym-car": ("gymnasium", "CarRacing-v3", 1, 1_000),
    "envpool-car": ("envpool", "CarRacing-v3", 2, 1_001),
}


def random_actions(space, *shape):
    return np.random.default_rng(0).uniform(space.low, space.high, shape + space.shape).astype("f")


def gymnasium_rate(task, _, steps):
    import gymnasium

    env = gymnasium.make(task, disable_env_checker=True)
    env.reset(seed=0)
    actions, episodes, t0 = random_actions(env.action_space, steps), 0, time.process_time()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
            episodes += 1
    return steps / (time.process_time() - t0), episodes


def envpool_rate(task, envs, steps):
    import envpool

    pool = envpool.make_gymnasium(task, num_envs=envs, num_threads=1, seed=0)
    pool.reset()
    actions, episodes, t0 = random_actions(pool.action_space, steps, envs), 0, time.process_time()
    for action in actions:
        _, _, terminated, truncated, _ = pool.step(action)
        episodes += int((terminated | truncated).sum())
    return envs * steps / (time.process_time() - t0), episodes


if __name__ == "__main__":
    rates = {}
    for name in sys.argv[1:] or CASES:
        peer, *case = CASES[name]
        rates[name], episodes = {"gymnasium": gymnasium_rate, "envpool": envpool_rate}[peer](*case)
        print(f"{name}: {rates[name]:,.0f} steps/CPU-s, {episodes} episodes ended", flush=True)
    print("steps per CPU-second:", " ".join(f"{name}={rate:.0f}" for name, rate in rates.items()))
