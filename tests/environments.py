"""A user's own Gymnasium environments. Tests copy this file and name it with --import or in an id."""

import ctypes
import os
import time
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium import spaces


class Guess(gymnasium.Env):
    """Repeat the number shown, with no time limit. While the file `trigger` exists, it commits its `fault`."""

    def __init__(self, choices=3, fault=None, trigger=None, pause=0.0):
        self.observation_space = spaces.Dict(shown=spaces.Discrete(choices), noise=spaces.Box(990, 1010, (2,)))
        self.action_space = spaces.Discrete(choices, start=10)
        self.fault, self.trigger, self.pause = fault, trigger, pause

    def look(self):
        self.shown = self.np_random.integers(self.action_space.n)
        return {"shown": self.shown, "noise": self.np_random.uniform(990, 1010, 2).astype(np.float32)}

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        if self.pause:
            time.sleep(self.pause)
        return self.look(), {}

    def step(self, action):
        reward, observation = float(action - 10 == self.shown), self.look()
        if self.trigger and Path(self.trigger).exists():
            Path(f"{self.trigger}-{os.getpid()}").touch()
            if self.fault == "raise":
                raise KeyError("wheel")
            if self.fault == "crash":
                ctypes.string_at(0)
            while self.fault == "hang":
                pass
            reward = np.nan if self.fault == "reward" else reward
            observation["noise"][0] = np.nan if self.fault == "observation" else 1000
        return observation, reward, False, False, {}


class Stillborn(Guess):
    def __init__(self, hangs=False):
        time.sleep(1000) if hangs else os._exit(7)


class Wordy(gymnasium.Env):
    observation_space, action_space = spaces.Text(5), spaces.Discrete(2)


gymnasium.register("Guess-v0", Guess)
gymnasium.register("Stillborn-v0", Stillborn)
gymnasium.register("Wordy-v0", Wordy)
gymnasium.register("Needy-v0", "a_package_that_is_missing:Env")
