"""A grid world in ordinary Python: evosoma train maze --import examples/grid_world.py --set task.slip=0.2"""

import numpy as np
from gymnasium.spaces import Discrete

import evosoma

MOVES = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])


@evosoma.task(actions=Discrete(4), steps=60)
class maze:
    slip = 0.1  # A number with a value is a setting.
    x: int  # One without a value is state, and so is an array.
    y: int
    walls = np.ones((9, 9), bool)

    def reset(self, rng):
        self.walls[1:-1, 1:-1] = rng.random((7, 7)) < 0.1
        self.x, self.y = rng.integers(1, 4), rng.integers(1, 8)
        self.walls[self.y, self.x] = self.walls[7, 7] = False

    def observe(self):
        x, y, walls = self.x, self.y, self.walls
        return x, y, walls[y - 1, x], walls[y, x + 1], walls[y + 1, x], walls[y, x - 1]

    def step(self, action, rng):
        dx, dy = MOVES[rng.integers(0, 4) if rng.random() < self.slip else action]
        if not self.walls[self.y + dy, self.x + dx]:
            self.x, self.y = self.x + dx, self.y + dy
        arrived = self.x == 7 and self.y == 7
        return (1.0 if arrived else -0.01), arrived
