# /// script
# requires-python = ">=3.11"
# dependencies = ["gymnasium==1.4.0", "envpool==1.2.5", "numpy==2.3.5"]
# ///
"""EnvPool's steps a CPU-second on one thread, under random actions and with no policy. twin_speed.py runs it."""

import sys
import time

import envpool
import numpy as np

ENVIRONMENTS, STEPS = 32, 1500


def rate(name: str) -> float:
    pool = envpool.make_gymnasium(name, num_envs=ENVIRONMENTS, num_threads=1, seed=0)
    space = pool.action_space
    space.seed(0)
    actions = np.array([[space.sample() for _ in range(ENVIRONMENTS)] for _ in range(STEPS)])
    pool.reset()
    began = time.process_time()
    for action in actions:
        pool.step(action)
    return ENVIRONMENTS * STEPS / (time.process_time() - began)


if __name__ == "__main__":
    print(*(f"{name}={rate(name):.0f}" for name in sys.argv[1:]))
