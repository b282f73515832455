"""The version of evosoma."""

__version__ = "0.5.0"
