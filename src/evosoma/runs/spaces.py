"""Gymnasium spaces as plain data, so that an agent acts without its environment."""

import math
from typing import Any

import numpy as np
from gymnasium import Space, spaces

MAX_VALUES = 2**26  # in one Box


def _compact(values: np.ndarray) -> Any:
    return values.flat[0].item() if (values == values.flat[0]).all() else values.tolist()


def describe(space: Space) -> dict[str, Any]:
    match space:
        case spaces.Box():
            data = {"low": _compact(space.low), "high": _compact(space.high), "shape": space.shape}
            return {"kind": "box", **data, "dtype": str(space.dtype)}
        case spaces.Discrete():
            return {"kind": "discrete", "n": int(space.n), "start": int(space.start), "dtype": str(space.dtype)}
        case spaces.MultiDiscrete():
            data = {"n": space.nvec.tolist(), "start": space.start.tolist()}
            return {"kind": "multidiscrete", **data, "dtype": str(space.dtype)}
        case spaces.MultiBinary():
            return {"kind": "multibinary", "shape": space.shape}
        case spaces.Dict():
            return {"kind": "dict", "parts": [[key, describe(part)] for key, part in space.items()]}
        case spaces.Tuple():
            return {"kind": "tuple", "parts": [describe(part) for part in space]}
    raise TypeError(f"cannot store the space {space}")


def _box(low: np.ndarray, high: np.ndarray, shape: tuple[int, ...]) -> Space:
    """Bounds that are all alike take no memory, since a small file may name a large shape."""
    low, high = (end.copy() for end in np.broadcast_arrays(low, high))
    box = spaces.Box(low, high, dtype=low.dtype.type)
    for name in ("low", "high", "bounded_below", "bounded_above"):
        setattr(box, name, np.broadcast_to(getattr(box, name), shape))
    box._shape = box.low.shape
    return box


def rebuild(data: dict[str, Any]) -> Space:
    if math.prod(map(int, data.get("shape", ()))) > MAX_VALUES:
        raise ValueError(f"a space of shape {data['shape']} is too large")
    match data["kind"]:
        case "box":
            low, high = (np.array(data[end], data["dtype"]) for end in ("low", "high"))
            return _box(low, high, tuple(data["shape"]))
        case "discrete":
            return spaces.Discrete(data["n"], start=data["start"], dtype=data.get("dtype", "int64"))
        case "multidiscrete":
            return spaces.MultiDiscrete(data["n"], data["dtype"], start=data["start"])
        case "multibinary":
            return spaces.MultiBinary(data["shape"])
        case "dict":
            return spaces.Dict([(key, rebuild(part)) for key, part in data["parts"]])
        case "tuple":
            return spaces.Tuple([rebuild(part) for part in data["parts"]])
    raise ValueError(f"unknown kind of space {data['kind']!r}")
