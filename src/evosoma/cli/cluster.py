"""evosoma scheduler and evosoma worker"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evosoma.cli import options

ClusterFile = Annotated[Path, Argument(metavar="FILE", help="The file with the scheduler's address and credentials.")]


def scheduler(
    file: ClusterFile,
    host: Annotated[str | None, Option(help="The address to listen on; by default this machine's name.")] = None,
    port: Annotated[int, Option(min=0, max=65535, help="The port to listen on; by default a free one.")] = 0,
) -> str:
    """Start a cluster's scheduler, and write FILE for its workers and for --cluster."""
    from evosoma.rollout.cluster.servers import run_scheduler

    run_scheduler(file.expanduser(), host, port)
    return "the scheduler has stopped"


def worker(file: ClusterFile, workers: options.WorkerCount = None) -> str:
    """Give this machine's cores to a cluster, until its scheduler stops."""
    from evosoma.rollout.cluster.servers import run_workers
    from evosoma.rollout.workers import worker_count

    run_workers(file.expanduser(), worker_count(workers))
    return "the workers have stopped"
