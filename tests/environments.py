"""A user's own Gymnasium environments. Tests copy this file and name it with --import or in an id."""

import faulthandler
import os
import random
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
                faulthandler._sigsegv()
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


class Idle(gymnasium.Env):
    observation_space = action_space = spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, 1.0, False, False, {}


gymnasium.register("Idle-v0", Idle)
gymnasium.register("Guess-v0", Guess)
gymnasium.register("Stillborn-v0", Stillborn)
gymnasium.register("Wordy-v0", Wordy)
gymnasium.register("Needy-v0", "a_package_that_is_missing:Env")


class Picky(Idle):
    """It pays 1 if its `value` is exactly the one expected."""

    def __init__(self, value=None, expected=""):
        self.pay = float(repr(value) == expected)

    def step(self, action):
        return 0, self.pay, False, False, {}


class Legacy(gymnasium.Env):
    """Written as for Gym: it seeds a RandomState, and draws from the global generators, in its constructor too."""

    observation_space = action_space = spaces.Box(-9, 9, (1,))

    def __init__(self, rewards=1):
        self.bias, self.rewards = np.random.normal(), rewards

    def reset(self, seed=None, options=None):
        self.x = np.random.RandomState(seed).normal() + np.random.normal() + random.random() + self.bias
        return np.float32([self.x]), {}

    def step(self, action):
        return np.float32([self.x]), np.repeat(-abs(action - self.x), self.rewards), False, False, {}


class Shift(Idle):
    """It ends itself, as an Atari game does."""

    def reset(self, seed=None, options=None):
        self.age = 0
        return 0, {}

    def step(self, action):
        self.age += 1
        return 0, 1.0, False, self.age == 2048, {}


class Range(gymnasium.Env):
    """Say whether the pressure is high. The range finder mostly sees nothing."""

    observation_space = spaces.Dict(pressure=spaces.Box(0, np.inf, (2,)), mission=spaces.Text(5))
    action_space = spaces.Dict(say=spaces.Discrete(2), hum=spaces.Box(0, 1, (2,)))

    def look(self):
        self.pressure = self.np_random.normal(1000, 10)
        return {
            "pressure": np.float32([self.pressure, np.inf if self.np_random.random() < 0.7 else 5]),
            "mission": "go",
        }

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        return self.look(), {}

    def step(self, action):
        assert action in self.action_space
        reward = float(action["say"] == (self.pressure > 1000))
        return self.look(), reward, False, False, {}


class Scaled(gymnasium.RewardWrapper):
    def __init__(self, env, factor=2.0):
        super().__init__(env)
        self.factor = factor

    def reward(self, reward):
        return self.factor * reward


class Drawn(Idle):
    """Like highway-env, it draws nothing under SDL's dummy driver."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, render_mode=None, hangs=False):
        self.hangs = hangs

    def render(self):
        time.sleep(1000 * self.hangs)
        return np.full((40, 60, 3), 0 if os.environ.get("SDL_VIDEODRIVER") == "dummy" else 255, np.uint8)


if os.environ.get("IMPORT_LOG"):
    with Path(os.environ["IMPORT_LOG"]).open("a") as imports:
        print(os.getpid(), file=imports)
for kind, steps in ((Picky, 1), (Legacy, 3), (Shift, None), (Range, 10), (Drawn, 3)):
    gymnasium.register(f"{kind.__name__}-v0", kind, max_episode_steps=steps)
gymnasium.register("Wrapped-v0", lambda: Scaled(gymnasium.make("Picky-v0", expected="None")))
