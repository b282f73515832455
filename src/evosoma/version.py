"""The version of evosoma."""

__version__ = "0.4.0"
