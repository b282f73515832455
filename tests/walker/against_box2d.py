"""The twin beside Gymnasium. The tests run these measurements briefly, and benchmarks/walker_fidelity.py in full."""

import json
from pathlib import Path

import gymnasium
import numpy as np

from evosoma.tasks.environments import LaneEnv, LaneVectorEnv

ORIGINALS = {"walker": "BipedalWalker-v3", "walker-hardcore": "BipedalWalkerHardcore-v3"}
POLICIES = Path(__file__).resolve().parents[2].parent / "shared" / "policies"
FLAGS = [8, 13]
ACTIVATIONS = {
    "linear": lambda x: x,
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: 0.5 * np.tanh(0.5 * x) + 0.5,
    "gauss": lambda x: np.exp(-x * x / 2),
    "sin_pi": lambda x: np.sin(np.pi * x),
    "cos_pi": lambda x: np.cos(np.pi * x),
    "neg": np.negative,
    "abs": np.abs,
    "square": np.square,
    "step": lambda x: 1.0 * (x > 0),
}


def outside_policy(path):
    """A stored network as a function from observations, one or many, to actions."""
    layers = []
    for layer in json.loads(path.read_text())["layers"]:
        names = np.broadcast_to(layer["activation"], len(layer["b"]))
        units = [(ACTIVATIONS[name], np.flatnonzero(names == name)) for name in set(names)]
        layers.append((np.array(layer["w"]), np.array(layer["b"]), units))

    def act(x):
        for weights, bias, units in layers:
            x = x @ weights + bias
            for function, which in units:
                x[..., which] = function(x[..., which])
        return x

    return act


def random_policy(seed):
    rng = np.random.default_rng(seed)
    return lambda _: rng.uniform(-1, 1, 4).astype(np.float32)


def started(task, seed):
    """A new real environment (a used one remembers its episodes), the twin, and the first observation of each."""
    real, twin = gymnasium.make(ORIGINALS[task], disable_env_checker=True), LaneEnv(task)
    return real, twin, real.reset(seed=seed)[0], twin.reset(seed=seed)[0]


def state_of(env):
    return env._stepper.groups[0][0].state[0]


def terrain_error(task, seed):
    """The largest difference in metres between the two courses."""
    real, twin, *_ = started(task, seed)
    ground = state_of(twin)["world"]["pack"][0]["ground"][0]
    shapes = [np.array(body.fixtures[0].shape.vertices) for body in reversed(real.unwrapped.terrain)]
    boxes = [(*corners.min(axis=0), *corners.max(axis=0)) for corners in shapes if len(corners) == 4]
    theirs = np.r_[real.unwrapped.terrain_x, real.unwrapped.terrain_y, np.ravel(boxes)]
    ours = np.r_[ground["x"], ground["y"], np.ravel(ground["box"][: ground["boxes"]].tolist())]
    return np.abs(ours - theirs).max() if len(ours) == len(theirs) else np.inf


def opening_errors(task, seeds, steps=5):
    """The differences in the first observations under random actions, as (seed, observation, value)."""
    errors = []
    for seed in seeds:
        real, twin, theirs, ours = started(task, seed)
        actions = map(random_policy(seed), range(steps))
        errors.append([ours - theirs, *(twin.step(action)[0] - real.step(action)[0] for action in actions)])
    return np.abs(errors)


def drop(real, metres):
    """Move a real walker along its course, to above whatever is there."""
    walker = real.unwrapped
    x = walker.hull.position.x + metres
    near = [y for body in walker.terrain for at, y in body.fixtures[0].shape.vertices if abs(at - x) < 2]
    for body in (walker.hull, *walker.legs):
        body.position += (metres, max(near) + 0.3 - walker.terrain_y[0])


def one_step_errors(task, seed, policy, steps, ahead=0):
    """The differences in the 24 observations, the reward and the ending, a row for each step of a real episode.

    The twin's bodies are put in the real ones' poses and velocities before each step. It keeps its own warm start.
    """
    real, twin, theirs, _ = started(task, seed)
    state, errors = state_of(twin), []
    if ahead:
        drop(real, ahead)
    for _ in range(steps):
        walker = real.unwrapped
        for body, copy in zip([walker.hull, *walker.legs], state["world"]["pack"][0]["link"]["body"]):
            values = (*body.worldCenter, body.angle, *body.linearVelocity, body.angularVelocity)
            for name, value in zip(("x", "y", "angle", "vx", "vy", "spin"), values):
                copy[name]["lane"][0] = value
        for name in ("x", "paid", "first_x"):  # Being put there is no progress.
            state["walkers"][0][name]["lane"][0] = walker.hull.position.x
        walker.prev_shaping = 130 * walker.hull.position.x / 30 - 5 * abs(walker.hull.angle)
        action = policy(theirs)
        ours, our_reward, our_end, *_ = twin.step(action)
        theirs, reward, terminated, truncated, _ = real.step(action)
        errors.append([*(ours - theirs), our_reward - reward, our_end != terminated])
        if terminated or truncated:
            break
    return np.abs(errors)


def real_episodes(task, policy, seeds):
    """A row for each seed: the return, and whether the walker fell."""
    rows = []
    for seed in seeds:
        env = gymnasium.make(ORIGINALS[task], disable_env_checker=True)
        observation, total, ended = env.reset(seed=seed)[0], 0.0, [False]
        while not any(ended):
            observation, reward, *ended, _ = env.step(policy(observation))
            total += reward
        rows.append((total, reward == -100))
    return np.array(rows)


def twin_episodes(task, policy, seeds, **settings):
    """As `real_episodes`."""
    envs = LaneVectorEnv(task, len(seeds), **settings)
    observations, rows, live = envs.reset(seed=list(seeds))[0], np.zeros((len(seeds), 2)), np.ones(len(seeds), bool)
    while live.any():
        observations, rewards, terminated, truncated, _ = envs.step(policy(observations))
        rows[live] += np.c_[rewards, rewards == -100][live]
        live &= ~(terminated | truncated)
    return rows
