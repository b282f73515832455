"""The virtual zoo of Meunier & Paugam-Moisy (2005): a robot on a grid, among prey and predators."""

from evosoma.tasks.zoo.task import Zoo

__all__ = ["Zoo"]
