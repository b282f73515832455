"""Assemblies of spiking neurons whose synapses never stop changing (Meunier & Paugam-Moisy 2005)."""
