"""The twin of Gymnasium's CarRacing-v3: its tracks, its car and its picture."""

from evosoma.tasks.car.task import Car

__all__ = ["Car"]
