"""The version of evosoma."""

__version__ = "0.2.1"
