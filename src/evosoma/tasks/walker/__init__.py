"""A compiled twin of Gymnasium's BipedalWalker-v3 and BipedalWalkerHardcore-v3."""

from evosoma.tasks.walker.task import Walker, WalkerHardcore

__all__ = ["Walker", "WalkerHardcore"]
