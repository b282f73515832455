"""The elements of a Gymnasium space as flat vectors, the form in which they pass between tasks and brains."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space, spaces

from evosoma.errors import InputError

LEAVES = spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary
UNBOUNDED = 1e30  # a bound beyond this is none
REACH = 1.01  # an unbounded action is y / (REACH - |y|) of an output y, so it reaches ±100


class Leaf(NamedTuple):
    """A part of a space that has no parts itself."""

    path: tuple[str | int, ...]
    space: Any
    span: slice

    def name(self, root: str) -> str:
        return ".".join(map(str, (root, *self.path)))


def parts(space: Space, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    """The leaves of nested Dicts and Tuples, in Gymnasium's order, each with its keys."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, part in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            yield from parts(part, (*path, key))
    else:
        yield path, space


def _choices(space: Any) -> Any:
    return space.n if isinstance(space, spaces.Discrete) else getattr(space, "nvec", 0)


class Flat:
    """A vector holds each value of a Box or MultiBinary, and the index of each discrete choice, counted from 0."""

    def __init__(self, space: Space, what: str = "observation") -> None:
        self.space, self.what, self.size = space, what, 0
        self.leaves: list[Leaf] = []
        for path, part in parts(space):
            if not isinstance(part, LEAVES):
                raise InputError(
                    f"the {what} space {space} is not supported; wrap the environment so that it has Box, Discrete, "
                    "MultiDiscrete or MultiBinary values, or a Dict or Tuple of those"
                )
            first, self.size = self.size, self.size + math.prod(part.shape or ())
            self.leaves.append(Leaf(path, part, slice(first, self.size)))

    def choices(self) -> np.ndarray:
        """For each value of the vector, the number of choices, or 0 if it is no discrete choice."""
        counts = np.zeros(self.size, np.int64)
        for _, space, span in self.leaves:
            counts[span] = np.ravel(_choices(space))
        return counts

    def batch_shape(self, element: Any) -> tuple[int, ...]:
        """The axes that an element has in front of those of the space."""
        path, space, _ = self.leaves[0]
        shape = np.shape(self._part(element, path))
        return shape[: max(len(shape) - len(space.shape), 0)]

    def _part(self, element: Any, path: tuple[str | int, ...]) -> Any:
        try:
            for key in path:
                element = element[key]
        except (KeyError, IndexError, TypeError):
            raise InputError(f"the {self.what} does not fit {self.space}: it has no part {path[-1]!r}") from None
        return element

    def write(self, element: Any, out: np.ndarray) -> None:
        """Check an element and write it to `out`. If `out` has rows, the element has as many."""
        batch = out.shape[:-1]
        for path, space, span in self.leaves:
            part = self._part(element, path)
            try:
                part = np.asarray(part)
                single = span.stop - span.start == 1 and part.shape in (batch, (*batch, 1))
                if part.shape != batch + space.shape and not single:
                    raise ValueError(f"its shape is {part.shape}, and should be {batch + space.shape}")
                if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
                    part = part - space.start
                    if ((part < 0) | (part >= _choices(space)) | (part % 1 != 0)).any():
                        raise ValueError(f"{part + space.start} is none of its choices")
                out[..., span] = part.reshape(*batch, -1)
            except (ValueError, TypeError) as error:
                raise InputError(f"the {self.what} does not fit {self.space}: {error}") from None

    def writer(self, out: np.ndarray) -> Callable[[Any], None]:
        """`write` to one vector, with a short cut for the commonest spaces, since it runs at every step."""
        space: Any = self.space
        shape, shaped = (space.shape, out.reshape(space.shape)) if isinstance(space, spaces.Box) else (None, out)
        choices = range(space.start, space.start + space.n) if isinstance(space, spaces.Discrete) else range(0)

        def write(element: Any) -> None:
            if type(element) is np.ndarray and element.shape == shape:
                shaped[...] = element
            elif isinstance(element, int | np.integer) and int(element) in choices:
                out[0] = element - choices.start
            else:
                self.write(element, out)

        return write

    def reader(self, values: np.ndarray) -> Callable[[], Any]:
        """The same for `read`."""
        space: Any = self.space
        if isinstance(space, spaces.Discrete):
            start = int(space.start)
            return lambda: int(values.item()) + start
        if isinstance(space, spaces.Box) and self._is_plain(space):
            return values.reshape(space.shape).copy
        return lambda: self.read(values)

    def _is_plain(self, space: spaces.Box) -> bool:
        """Whether a Box's values are those of the vector."""
        return space.dtype == np.float32

    def read(self, values: np.ndarray) -> Any:
        """The inverse of `write`, as new arrays."""
        leaves = (self._leaf(space, values[..., span], span) for _, space, span in self.leaves)
        return _assembled(self.space, leaves)

    def _leaf(self, space: Any, values: np.ndarray, span: slice) -> Any:
        part = values.reshape(values.shape[:-1] + space.shape).astype(space.dtype)
        if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
            part += space.start
            return part if part.shape else int(part)
        return part


def _assembled(space: Space, leaves: Iterator[Any]) -> Any:
    if isinstance(space, Mapping):
        return {key: _assembled(part, leaves) for key, part in space.items()}
    return tuple(_assembled(part, leaves) for part in space) if isinstance(space, spaces.Tuple) else next(leaves)


class Actions(Flat):
    """A brain's actions. It gives a value that lacks a bound within ±1, and `read` stretches that towards the bound."""

    def __init__(self, space: Space) -> None:
        super().__init__(space, "action")
        self.low, self.high = np.full(self.size, -1.0), np.full(self.size, 1.0)
        for _, part, span in self.leaves:
            if isinstance(part, spaces.Box):
                self.low[span], self.high[span] = part.low.ravel(), part.high.ravel()
        self.low, self.high = self.low.clip(-UNBOUNDED, UNBOUNDED), self.high.clip(-UNBOUNDED, UNBOUNDED)
        self.bounded = (self.low > -UNBOUNDED) & (self.high < UNBOUNDED)
        self._all_bounded = bool(self.bounded.all())

    def stretched(self, values: Any, span: slice) -> Any:
        """The values of one Box. It takes arrays and ONNX symbols."""
        low, high, bounded = self.low[span], self.high[span], self.bounded[span]
        y = np.where(bounded, 0.0, values)
        free = np.where(high < UNBOUNDED, high - (1 - y) / (REACH + y), y / (REACH - abs(y)))
        return np.where(bounded, values, np.where(low > -UNBOUNDED, low + (1 + y) / (REACH - y), free))

    def _is_plain(self, space: spaces.Box) -> bool:
        return self._all_bounded and super()._is_plain(space)

    def _leaf(self, space: Any, values: np.ndarray, span: slice) -> Any:
        if isinstance(space, spaces.Box) and not self._is_plain(space):
            values = self.stretched(values.astype(float), span)
            values = np.clip(values if space.dtype.kind == "f" else np.rint(values), self.low[span], self.high[span])
        return super()._leaf(space, values, span)
