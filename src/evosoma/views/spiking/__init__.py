"""Figures of a spiking brain."""
