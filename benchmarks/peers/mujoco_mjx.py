# /// script
# requires-python = ">=3.11"
# dependencies = ["gymnasium[mujoco]==1.4.0", "jax==0.10.2", "mujoco==4.2.0", "mujoco-mjx==4.2.0"]
# ///
"""MJX's side of mujoco_speed.py: environment steps a CPU-second on one core, for the Gymnasium ids that are given.

Only the physics is timed, in float32 and without compilation, at the best of several batch sizes. Each robot starts
from a state of Gymnasium's episodes under random actions. The solver is cut to four iterations, which favours MJX.
"""

import sys
import time

import gymnasium
import jax
import numpy as np
from mujoco import mjx

BATCHES = (1, 16, 256)
STEPS = 2048  # in a round
ITERATIONS = 4  # of Newton's method, and of its line search
RUN = 8  # steps from each state


def rate(name: str) -> float:
    env = gymnasium.make(name).unwrapped
    env.model.opt.iterations = env.model.opt.ls_iterations = ITERATIONS
    model, blank = mjx.put_model(env.model), mjx.make_data(env.model)
    actions = np.random.default_rng(0).uniform(-1, 1, (STEPS // RUN, RUN, env.model.nu)).astype(np.float32)
    states = []
    env.reset(seed=0)
    for action in actions[:, 0]:
        states.append(np.float32([env.data.qpos, env.data.qvel]))
        if env.step(action)[2]:
            env.reset()

    def run(start):
        (qpos, qvel), controls = start
        held, data = controls.repeat(env.frame_skip, axis=0), blank.replace(qpos=qpos, qvel=qvel)
        return jax.lax.scan(lambda data, ctrl: (mjx.step(model, data.replace(ctrl=ctrl)), None), data, held)[0].qpos

    rates, starts = [], (np.array(states), actions)
    for batch in BATCHES:
        size = batch if batch > 1 else None
        compiled = jax.jit(lambda starts, size=size: jax.lax.map(run, starts, batch_size=size)).lower(starts).compile()
        for _ in range(3):
            began = time.process_time()
            compiled(starts).block_until_ready()
            rates.append(STEPS / (time.process_time() - began))
        print(f"{name}, batches of {batch}: {max(rates[-3:]):,.0f}", file=sys.stderr)
    return max(rates)


if __name__ == "__main__":
    print(*(f"{name}={rate(name):.0f}" for name in sys.argv[1:]))
