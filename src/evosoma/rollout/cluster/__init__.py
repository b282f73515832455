"""Dask clusters: the client that sends work, the scheduler and workers, and the file that connects them."""

from importlib.util import find_spec

from evosoma.errors import InputError

if not (find_spec("distributed") and find_spec("cryptography")):
    raise InputError('a cluster needs Dask and cryptography; in evosoma\'s folder, run: pip install ".[cluster]"')

from evosoma.rollout.cluster.client import Cluster

__all__ = ["Cluster"]
