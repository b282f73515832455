"""The version of evosoma."""

__version__ = "0.1.0"
