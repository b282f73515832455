"""Assemblies of spiking neurons whose synapses never stop changing (Meunier & Paugam-Moisy 2005)."""

from evosoma.brains.spiking.design import Spiking, SpikingBrain
from evosoma.brains.spiking.genome import Projection
from evosoma.brains.spiking.mind import SpikingMind

__all__ = ["Projection", "Spiking", "SpikingBrain", "SpikingMind"]
