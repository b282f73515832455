"""What a twin reads from Gymnasium's own environment: its model, its spaces and its arguments."""

import contextlib
import importlib.util
import inspect
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from evosoma.tasks.gymnasium_task import GymnasiumTask
from evosoma.tasks.planar.geometry import Geometry, Unsupported
from evosoma.tasks.planar.model import read_model

RENDERING = (
    *("render_mode", "width", "height", "max_geom", "visual_options"),
    *("camera_id", "camera_name", "default_camera_config"),
)
"""Arguments that every MuJoCo environment takes, and that change only its pictures."""


@dataclass(frozen=True, eq=False)
class Original:
    arguments: dict[str, Any]
    """Those given, and the defaults of the others."""
    robot: np.ndarray
    geometry: Geometry
    observations: int
    action_space: Box


def read_original(name: str, arguments: dict[str, Any], understood: tuple[str, ...]) -> Original:
    """Raises `Unsupported` for a model or an argument that the twin cannot follow."""
    if not importlib.util.find_spec("mujoco"):
        raise Unsupported('MuJoCo is not installed (in evosoma\'s folder: pip install ".[mujoco]")')
    task = GymnasiumTask(name=name, arguments=arguments)
    constructor: Any = task.registered.entry_point
    defaults = {key: each.default for key, each in inspect.signature(constructor).parameters.items()}
    for key, value in arguments.items():
        if key not in (*understood, *RENDERING):
            raise Unsupported(f'it has no argument "{key}"')
        if key in understood and (wanted := _wanted(value, defaults[key])):
            raise Unsupported(f'its argument "{key}" must be {wanted}')
    with _without_warnings(), contextlib.closing(task.make()) as env:
        real: Any = env.unwrapped
        robot, geometry = read_model(real.model)
        return Original(defaults | arguments, robot, geometry, real.observation_space.shape[0], real.action_space)


def _wanted(value: Any, default: Any) -> str | None:
    """What an argument should be, if it is of another kind than its default."""
    match default:
        case bool():
            return None if isinstance(value, bool) else "true or false"
        case int():
            return None if isinstance(value, int) and value > 0 else "a whole number above 0"
        case float():
            return None if isinstance(value, int | float) and math.isfinite(value) else "a finite number"
        case tuple():
            pair = isinstance(value, tuple | list) and len(value) == 2
            return None if pair and all(isinstance(end, int | float) for end in value) else "two numbers"
    return None


@contextlib.contextmanager
def _without_warnings() -> Iterator[None]:
    """A model is loaded several times as a run is set up. The judge loads it too, and shows MuJoCo's warnings."""
    import mujoco

    handler = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda message: None)
    try:
        yield
    finally:
        mujoco.set_mju_user_warning(handler)
