"""A twin that reproduces some keyword arguments of the real environment."""

import math
from typing import Any, ClassVar

import gymnasium

from evosoma.tasks.twin import Twin


class TwinWithArguments(Twin):
    defaults: ClassVar[dict[str, bool | float]] = {}
    """The arguments that it reproduces, each with the real environment's default."""

    @classmethod
    def unsupported(cls, name: str, arguments: dict[str, Any]) -> str | None:
        for key, value in arguments.items():
            if key not in cls.defaults:
                return super().unsupported(name, {key: value})
            if isinstance(cls.defaults[key], bool):
                if not isinstance(value, bool):
                    return f'its argument "{key}" must be true or false'
            elif not (isinstance(value, int | float) and math.isfinite(value)):
                return f'its argument "{key}" must be a finite number'
        return None

    def argument(self, key: str) -> Any:
        """As given, or else as the id registers it, or else the default."""
        return (self.defaults | gymnasium.spec(self.name).kwargs | self.keywords)[key]
