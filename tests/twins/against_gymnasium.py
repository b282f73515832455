"""A twin beside Gymnasium. The tests run these measurements briefly, and benchmarks/twin_fidelity.py in full."""

import gymnasium
import numpy as np

import evosoma  # noqa: F401  It registers the twins' ids.

CLASSIC = {
    "CartPole-v1": ("x", "speed", "angle", "spin"),
    "Acrobot-v1": ("shoulder", "elbow", "shoulder_spin", "elbow_spin"),
    "Pendulum-v1": ("angle", "spin"),
    "MountainCar-v0": ("x", "speed"),
    "MountainCarContinuous-v0": ("x", "speed"),
}
"""The twin's names for the values of the real environment's `state`."""
LANDERS = ("LunarLander-v3", "LunarLanderContinuous-v3")
NAMES = (*CLASSIC, *LANDERS)


def twin_id(name):
    return f"evosoma/{name.rpartition('-v')[0]}-v0"


def started(name, seed, **arguments):
    """A new real environment, the twin, and the first observation of each."""
    real, twin = (gymnasium.make(each, disable_env_checker=True, **arguments) for each in (name, twin_id(name)))
    real.action_space.seed(seed)
    return real, twin, real.reset(seed=seed)[0], twin.reset(seed=seed)[0]


def random_policy(env, observation):
    return env.action_space.sample()


def skilled_policy(env, observation):
    """A simple controller that reaches the task's goal."""
    name, o = env.spec.id, observation
    if name in LANDERS:
        from gymnasium.envs.box2d.lunar_lander import heuristic

        return heuristic(env, o)
    if name == "CartPole-v1":
        return int(o @ [0.1, 0.5, 10, 2] > 0)
    if name == "Acrobot-v1":
        return 2 * int(o[5] > 2 * o[4])
    if name == "Pendulum-v1":
        energy = o[2] ** 2 / 30 + o[0] - 1
        return np.float32([-10 * o[1] - 2 * o[2] if o[0] > 0.9 else -5 * energy * np.sign(o[2])])
    return 2 * int(o[1] > 0) if name == "MountainCar-v0" else np.float32([1.5 if o[1] > 0 else -1.5])


def difference(ours, theirs):
    """The largest among the values, relative to a value's size where that is above 1."""
    return np.max(np.abs(np.subtract(ours, theirs)) / np.maximum(np.abs(theirs), 1))


def opening_errors(name, seeds, steps=5, **arguments):
    """Under random actions, as (seed, observation). The first observation is the reset's."""
    errors = []
    for seed in seeds:
        real, twin, theirs, ours = started(name, seed, **arguments)
        actions = [real.action_space.sample() for _ in range(steps)]
        errors.append([difference(ours, theirs), *(difference(twin.step(a)[0], real.step(a)[0]) for a in actions)])
    return np.array(errors)


def copy_state(real, twin):
    """Put the twin in the real state. The lander keeps its own contacts, warm start and random stream."""
    name, real, state = real.spec.id, real.unwrapped, twin.unwrapped._stepper.groups[0][0].state[0]
    if name in LANDERS:
        for body, copy in zip([real.lander, *real.legs], state["world"]["pack"][0]["link"]["body"]):
            values = (*body.worldCenter, body.angle, *body.linearVelocity, body.angularVelocity)
            for field, value in zip(("x", "y", "angle", "vx", "vy", "spin"), values):
                copy[field]["lane"][0] = value
        state["landers"][0]["potential"]["lane"][0] = real.prev_shaping
        return
    values = dict(zip(CLASSIC[name], real.state))
    if name == "Pendulum-v1":
        angle = np.angle(np.exp(1j * values["angle"]))
        values |= {"angle": angle, "cos": np.cos(angle), "sin": np.sin(angle)}
    for field, value in values.items():
        state[field]["lane"][0] = value


def one_step_errors(name, seed, policy, **arguments):
    """A row for each step of a real episode: the error of the observation, of the reward, and of the ending."""
    real, twin, theirs, _ = started(name, seed, **arguments)
    errors, ended = [], [False]
    while not any(ended):
        copy_state(real, twin)
        action = policy(real, theirs)
        ours, our_reward, *our_end, _ = twin.step(action)
        theirs, reward, *ended, _ = real.step(action)
        errors.append((difference(ours, theirs), difference(our_reward, reward), our_end != ended))
    return np.array(errors)


def episodes(name, seed, policy, **arguments):
    """The return, the steps and the last reward of one episode: a row for Gymnasium, and one for the twin."""
    real, twin, *observations = started(name, seed, **arguments)
    rows = []
    for env, observation in zip((real, twin), observations):
        real.action_space.seed(seed)
        rewards, ended = [], [False]
        while not any(ended):
            observation, reward, *ended, _ = env.step(policy(real, observation))
            rewards.append(reward)
        rows.append((sum(rewards), len(rewards), reward))
    return np.array(rows)
