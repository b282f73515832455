"""Two one-core Dask workers on this machine beside two local ones: python benchmarks/cluster.py"""

import tempfile
import time

from distributed import LocalCluster
from harness import hardware

import evosoma
from evosoma.rollout.workers import Workers

GENERATIONS = {"zoo": 15, "swingup": 100}
RECIPES = {"zoo": "wiring"}
TASKS = 300


def milliseconds(task: str, cluster: str | None) -> float:
    """Of a generation, after the first."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        options = {"workers": 2, "cluster": cluster, "callback": rows.append, "progress": False}
        evosoma.train(task, recipe=RECIPES.get(task), generations=1 + GENERATIONS[task], out=folder, **options)
    return 1e3 * (rows[-1]["seconds"] - rows[0]["seconds"]) / GENERATIONS[task]


def overhead(cluster: str) -> float:
    """The milliseconds of one empty piece of work among many."""
    with Workers(cluster=cluster) as pool:
        began = time.perf_counter()
        for future in [pool.remote.submit(abs, number) for number in range(TASKS)]:
            pool.remote.result(future)
        return 1e3 * (time.perf_counter() - began) / TASKS


if __name__ == "__main__":
    print(hardware())
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as dask:
        for task in GENERATIONS:
            local, spread = (milliseconds(task, address) for address in (None, dask.scheduler_address))
            print(f"a generation of {task}: local {local:.0f} ms; Dask {spread:.0f} ms ({local / spread:.0%})")
        print(f"an empty piece of work: {overhead(dask.scheduler_address):.1f} ms")
