"""Training's steps a second beside the bare environment's, on all cores: python benchmarks/environments.py [ID...]

Both go by the clock, once their processes have started. The bare one takes random actions. Training's rate counts only
training steps, although its time includes validation.
"""

import os
import sys
import time

import gymnasium
from harness import hardware
from loky import ProcessPoolExecutor
from rates import training_rate

SECONDS = 8


def bare(name: str) -> float:
    env, steps = gymnasium.make(name), 0
    env.reset(seed=0)
    began = time.perf_counter()
    while time.perf_counter() - began < SECONDS:
        steps += 1
        if any(env.step(env.action_space.sample())[2:4]):
            env.reset()
    return steps / (time.perf_counter() - began)


if __name__ == "__main__":
    print(hardware())
    for name in sys.argv[1:] or ("LunarLander-v3", "BipedalWalker-v3", "Hopper-v5", "FrozenLake-v1"):
        with ProcessPoolExecutor() as pool:
            theirs = sum(pool.map(bare, [name] * os.cpu_count()))
        ours = training_rate(name, 2 * SECONDS, time.perf_counter, settings={"task.twin": False})
        print(f"{name}: bare {theirs:,.0f} steps/s; training {ours:,.0f} ({ours / theirs:.0%})", flush=True)
