"""The version of evosoma."""

__version__ = "0.3.0"
