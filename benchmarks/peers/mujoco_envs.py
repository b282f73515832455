# /// script
# requires-python = ">=3.11"
# dependencies = ["gymnasium[mujoco]==1.4.0", "mujoco==4.2.0", "box2d==2.3.10", "pygame-ce==2.5.9", "envpool==1.2.5",
#                 "numpy==2.3.5"]
# ///
"""Env steps per CPU-second under random actions, with resets: mujoco_envs.py [gym|envpool|raw]-ID ..."""

import statistics
import sys
import time

import gymnasium
import numpy as np

STEPS = {"Hopper-v5": 6_400, "HalfCheetah-v5": 16_000, "Walker2d-v5": 6_400, "Ant-v5": 3_200, "Swimmer-v5": 16_000}
CASES = [f"{peer}-{task}" for task in STEPS for peer in ("gym", "envpool", "raw")]
STEPS |= {"LunarLander-v3": 32_000, "CartPole-v1": 128_000, "Acrobot-v1": 32_000, "Pendulum-v1": 32_000}
CASES += [f"{peer}-{task}" for task in list(STEPS)[5:] for peer in ("gym", "envpool")]


def random_actions(space, *shape):
    rng = np.random.default_rng(0)
    if isinstance(space, gymnasium.spaces.Discrete):
        return rng.integers(space.n, size=shape, dtype="i")
    return rng.uniform(space.low, space.high, shape + space.shape).astype(space.dtype)


def gym_rate(task):
    env = gymnasium.make(task, disable_env_checker=True)
    env.reset(seed=0)
    actions, t0 = random_actions(env.action_space, STEPS[task]), time.process_time()
    for action in actions:
        if any(env.step(action)[2:4]):
            env.reset()
    return len(actions) / (time.process_time() - t0)


def envpool_rate(task):
    """EnvPool spends one call on each reset; those calls are timed, but not counted as steps."""
    import envpool

    envs = 16 if task in list(STEPS)[:5] else 128
    pool = envpool.make_gymnasium(task, num_envs=envs, num_threads=1, seed=0)
    pool.reset()
    actions, resets, t0 = random_actions(pool.action_space, STEPS[task] // envs, envs), 0, time.process_time()
    for action in actions:
        _, _, terminated, truncated, _ = pool.step(action)
        resets += np.count_nonzero(terminated | truncated)
    return (envs * len(actions) - resets) / (time.process_time() - t0)


def raw_rate(task):
    """Only mj_step, with the frame skip, replaying Gymnasium's own episodes so that the contacts are the same."""
    import mujoco

    env = gymnasium.make(task, disable_env_checker=True)
    model, data, skip, episodes, ended = env.unwrapped.model, env.unwrapped.data, env.unwrapped.frame_skip, [], True
    for action in random_actions(env.action_space, STEPS[task]):
        if ended:
            env.reset(seed=len(episodes))
            episodes.append((data.qpos.copy(), data.qvel.copy(), []))
        episodes[-1][2].append(action)
        ended = any(env.step(action)[2:4])
    control, step, t0 = data.ctrl, mujoco.mj_step, time.process_time()
    for position, velocity, actions in episodes:
        mujoco.mj_resetData(model, data)
        data.qpos, data.qvel = position, velocity
        for action in actions:
            control[:] = action
            step(model, data, skip)
    return STEPS[task] / (time.process_time() - t0)


if __name__ == "__main__":
    rates = {}
    for name in sys.argv[1:] or CASES:
        peer, task = name.split("-", 1)
        rounds = [{"gym": gym_rate, "envpool": envpool_rate, "raw": raw_rate}[peer](task) for _ in range(3)]
        rates[name] = statistics.median(rounds)
        print(f"{name}: {rates[name]:,.0f} steps/CPU-s ({min(rounds):,.0f} to {max(rounds):,.0f})", flush=True)
    print("steps per CPU-second:", " ".join(f"{name}={rate:.0f}" for name, rate in rates.items()))
