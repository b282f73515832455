"""From Gymnasium's spaces to a network's inputs, and from its outputs back to actions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from evosoma.brains.vision import FrontEnd, is_picture
from evosoma.errors import InputError
from evosoma.math import where
from evosoma.settings import MAX_INPUTS, MAX_LAYER

UNBOUNDED = 1e30  # a bound beyond this is none
REACH = 1.01  # an unbounded action is y / (REACH - |y|) of an output y, so it reaches ±100


class Senses:
    """A picture goes through the front end. All else is flattened, with discrete values one-hot."""

    def __init__(self, space: Space, rng: np.random.Generator) -> None:
        self.space = space
        self.front = FrontEnd(space, rng) if isinstance(space, spaces.Box) and is_picture(space) else None
        if not _flat(space):
            raise InputError(
                f"the observation space {space} is not supported; wrap the environment so that it gives Box, "
                "Discrete, MultiDiscrete or MultiBinary values, or a Dict or Tuple of those"
            )
        self.count = self.front.features if self.front else int(spaces.flatdim(space))
        if not 1 <= self.count <= MAX_INPUTS:
            raise InputError(f"the observation has {self.count:,} values; a brain takes 1 to {MAX_INPUTS:,}")
        self.is_array = isinstance(space, spaces.Box | spaces.MultiBinary)
        self.shape: tuple[int, ...] = space.shape if self.is_array and space.shape is not None else (self.count,)
        self.dtype = np.dtype(space.dtype if self.front else np.float32)


def _flat(space: Space) -> bool:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return all(map(_flat, space.values() if isinstance(space, spaces.Dict) else space))
    return isinstance(space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary)


class Motors:
    """Compiled code maps each output from ±1 onto `low` to `high`; `decode` makes those values an action."""

    decode: Callable[[np.ndarray], Any]

    def __init__(self, space: Space) -> None:
        self.space = space
        if isinstance(space, spaces.Dict | spaces.Tuple) or not _flat(space):
            raise InputError(
                f"the action space {space} is not supported; wrap the environment so that it takes a Box, "
                "Discrete, MultiDiscrete or MultiBinary"
            )
        self.count = int(spaces.flatdim(space))
        if not 1 <= self.count <= MAX_LAYER:
            raise InputError(f"the action needs {self.count:,} outputs; a brain has 1 to {MAX_LAYER:,}")
        self.low, self.high = np.full(self.count, -1, np.float32), np.full(self.count, 1, np.float32)
        if isinstance(space, spaces.Box):
            ends = np.array([space.low, space.high], float).reshape(2, -1)
            self._ends = low, high = ends.clip(-UNBOUNDED, UNBOUNDED)
            self._floored = space.bounded_below.ravel() & (low > -UNBOUNDED)
            self._capped = space.bounded_above.ravel() & (high < UNBOUNDED)
            self.bounded = self._floored & self._capped
            self.low[self.bounded], self.high[self.bounded] = self._ends[:, self.bounded]
            ready = self.bounded.all() and space.dtype == np.float32
            self.decode = self._as_they_are if ready else self._box
        else:
            self.decode = self._discrete if isinstance(space, spaces.Discrete) else self._several
        self.sigmoid = (self.low == 0) & (self.high == 1)

    def _as_they_are(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(self.space.shape or ()).copy()

    def stretched(self, values: Any) -> Any:
        """A Box's values, with those that lack a bound spread out towards it. It takes arrays and ONNX symbols."""
        (low, high), y = self._ends, where(self.bounded, 0.0, values)
        free = where(self._capped, high - (1 - y) / (REACH + y), y / (REACH - abs(y)))
        return where(self.bounded, values, where(self._floored, low + (1 + y) / (REACH - y), free))

    def _box(self, values: np.ndarray) -> np.ndarray:
        space: Any = self.space
        action = self.stretched(values.astype(float))
        action = np.clip(action if space.dtype.kind == "f" else np.rint(action), *self._ends)
        return action.astype(space.dtype).reshape(space.shape)

    def _discrete(self, values: np.ndarray) -> int:
        return int(values.argmax()) + int(self.space.start)  # type: ignore[attr-defined]

    def _several(self, values: np.ndarray) -> np.ndarray:
        space: Any = self.space
        if isinstance(space, spaces.MultiBinary):
            return (values > 0).astype(space.dtype).reshape(space.shape)
        choices = [part.argmax() for part in np.split(values, np.cumsum(space.nvec)[:-1])]
        return (np.reshape(choices, space.shape) + space.start).astype(space.dtype)
