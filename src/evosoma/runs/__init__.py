"""Experiments, the loop that runs them, and what it stores."""
