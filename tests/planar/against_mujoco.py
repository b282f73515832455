"""A twin beside its real environment: the measurements of the first two checks, for tests and benchmarks."""

from pathlib import Path
from unittest import mock

import gymnasium
import numpy as np

from evosoma.tasks.environments import LaneVectorEnv

ENVS = 64
TRIPOD = str(Path(__file__).with_name("tripod.xml"))
ROBOTS = {
    **{name: (f"{name}-v5", {}) for name in ("Hopper", "Walker2d", "HalfCheetah", "Swimmer")},
    **{name: (f"{name}-v5", {}) for name in ("InvertedPendulum", "InvertedDoublePendulum")},
    "tripod": ("HalfCheetah-v5", {"xml_file": TRIPOD}),
}
"""Each one's Gymnasium id and arguments."""


def tripod_with(*changes):
    """The path of a copy in the current folder, in which each (old, new) pair of texts is replaced."""
    text, path = Path(TRIPOD).read_text("utf-8"), Path("changed.xml").resolve()
    for old, new in changes:
        assert old in text, old
        text = text.replace(old, new)
    path.write_text(text, "utf-8")
    return str(path)


def random_policy(space, seed=0):
    rng = np.random.default_rng(seed)
    return lambda observation: rng.uniform(space.low, space.high).astype(np.float32)


def first_errors(name, arguments, episodes, steps=5):
    """The largest error of each observation after the same seeds and random actions, as (steps + 1, episodes)."""
    twin, real = LaneVectorEnv(name, episodes, arguments=arguments), gymnasium.make(name, **arguments)
    policy = random_policy(real.action_space)
    actions = np.array([[policy(None) for _ in range(episodes)] for _ in range(steps)])
    ours = [twin.reset(seed=0)[0], *(twin.step(action)[0] for action in actions)]
    errors = np.full((steps + 1, episodes), np.nan)  # Steps after an episode's end stay NaN.
    for episode in range(episodes):
        errors[0, episode] = abs(real.reset(seed=episode)[0] - ours[0][episode]).max()
        for step in range(steps):
            observation, _, terminated, _, _ = real.step(actions[step, episode])
            errors[step + 1, episode] = abs(observation - ours[step + 1][episode]).max()
            if terminated:
                break
    return errors


def real_steps(name, arguments, count, agent=None, longest=1000):
    """Steps of real episodes, under an agent or else random actions: a dictionary of arrays with a row for each."""
    env, rows, episode = gymnasium.make(name, max_episode_steps=longest, **arguments), [], 0
    data, policy = env.unwrapped.data, agent.act if agent else random_policy(env.action_space)
    while len(rows) < count:
        (observation, _), ended, episode = env.reset(seed=episode), False, episode + 1
        if agent:
            agent.reset()
        while not ended:
            before = data.qpos.copy(), data.qvel.copy(), policy(observation)
            observation, reward, terminated, truncated, _ = env.step(before[-1])
            moving = sum(env.unwrapped.model.geom_bodyid[geoms].all() for geoms in data.contact.geom)
            rows.append((*before, observation, reward, terminated, data.ncon - moving, moving))
            ended = terminated or truncated
    names = "qpos", "qvel", "action", "observation", "reward", "terminated", "ground_contacts", "self_contacts"
    return dict(zip(names, map(np.array, zip(*rows[:count]))))


def step_errors(name, arguments, real):
    """One step of the twin from each real state: the largest error of its observation and the error of its reward,
    both relative to values above 1, and whether it agrees on the episode's end."""
    envs, results = LaneVectorEnv(name, ENVS, arguments=arguments), []
    for first in range(0, len(real["qpos"]), ENVS):
        rows = np.arange(first, first + ENVS) % len(real["qpos"])
        states = zip(real["qpos"][rows], real["qvel"][rows])
        with mock.patch.object(
            type(envs.task), "draw_start", lambda task, _, start, states=states: task.start_at(*next(states), start)
        ):
            envs.reset()
        results.append(envs.step(real["action"][rows])[:3])
    observations, rewards, terminated = (np.concatenate(each)[: len(real["qpos"])] for each in zip(*results))
    return (
        (abs(observations - real["observation"]) / np.maximum(abs(real["observation"]), 1)).max(axis=1),
        abs(rewards - real["reward"]) / np.maximum(abs(real["reward"]), 1),
        terminated == real["terminated"],
    )
