"""A compiled twin of Gymnasium's LunarLander-v3 and LunarLanderContinuous-v3."""

from evosoma.tasks.lander.task import Lander

__all__ = ["Lander"]
