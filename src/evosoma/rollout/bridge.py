"""Whole episodes of a Gymnasium environment, with the compiled brain in the same process."""

import math
import threading
from time import monotonic

import gymnasium
import numpy as np

from evosoma.brains.brain import Brain
from evosoma.brains.network.network import Network
from evosoma.errors import EvosomaError
from evosoma.rollout.player import Batch, Outcome, Player
from evosoma.rollout.watchdog import Watchdog
from evosoma.tasks.gymnasium_task import GymnasiumTask
from evosoma.tasks.task import Task
from evosoma.usercode import explain

# A Dask worker may have several threads, which would share the mind, the environment and the watchdog.
_PLAYING = threading.Lock()


class GymnasiumPlayer(Player):
    in_threads = False
    task: GymnasiumTask
    brain: Network

    def __init__(self, task: Task, brain: Brain) -> None:
        super().__init__(task, brain)
        self.task.spec  # noqa: B018 - found here, it travels to the workers with the task
        self._mind = self.brain.mind(np.ones(self.brain.genes + 2 * self.brain.senses))
        self._kept: gymnasium.Env | None = None

    def play(self, batch: Batch) -> Outcome:
        count = len(batch.who)
        returns, steps, sums = np.empty(count), np.empty(count, np.int64), np.empty((count, 2 * self.brain.senses))
        with _PLAYING, Watchdog(self.task.timeout) as watchdog:
            for episode, (who, seed) in enumerate(zip(batch.who, batch.seeds.tolist())):
                self._mind.become(batch.genomes[who])
                env = self._kept or self.task.make()
                try:
                    returns[episode], steps[episode] = self._episode(env, seed, batch.horizon, watchdog)
                    if self.task.reuse:
                        self._kept = env
                    else:
                        env.close()
                except (Exception, SystemExit) as error:
                    cause = str(error) if isinstance(error, EvosomaError) else f"it raised {explain(error)}"
                    raise EvosomaError(f'"{self.task.name}" failed in the episode of seed {seed}: {cause}') from None
                sums[episode] = self._mind.sums
        return {"returns": returns, "steps": steps, "sums": sums}

    def _episode(self, env: gymnasium.Env, seed: int, horizon: int | None, watchdog: Watchdog) -> tuple[float, int]:
        mind, hears_reward, earned, steps = self._mind, self.brain.hears_reward, 0.0, 0
        observation, _ = env.reset(seed=seed)
        while True:
            action = mind.act(observation)
            if not mind.sound:  # The environment never sees a NaN action.
                if not np.isfinite(np.asarray(gymnasium.spaces.flatten(env.observation_space, observation))).all():
                    raise EvosomaError(
                        f"it gave a NaN or infinite observation after {steps} steps; fix the environment"
                    )
                return math.nan, steps
            observation, reward, terminated, truncated, _ = env.step(action)
            earned, steps = earned + float(reward), steps + 1
            if not math.isfinite(earned):
                raise EvosomaError(f"it gave a NaN or infinite reward at step {steps}; fix the environment")
            if monotonic() > watchdog.due:
                watchdog.feed()
            if terminated or truncated or steps == horizon:
                return earned, steps
            if hears_reward:
                mind.reward(float(reward))
