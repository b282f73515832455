"""What the benchmarks share. Each script in peers/ declares its own dependencies, and uv installs them."""

import os
import platform
import resource
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from evosoma.simd import CPU, NATIVE

PEERS = Path(__file__).with_name("peers")
_PEER_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    **dict.fromkeys(("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"), "dummy"),
    "JAX_PLATFORMS": "cpu",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1",
    "MUJOCO_GL": "disable",
}


def _use_one_core() -> None:
    """JAX starts a thread for each core that it may use, and they would add to its CPU time."""
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def run_peer(script: str, *arguments: object) -> str:
    """What the script prints. Its last line holds the figure."""
    command = [find_uv_bin(), "run", "--quiet", "--no-project", str(PEERS / script), *map(str, arguments)]
    options = {"env": os.environ | _PEER_ENVIRONMENT, "preexec_fn": _use_one_core}
    return subprocess.check_output(command, text=True, **options)


def peer_figures(script: str, *cases: str) -> list[float]:
    """For a script whose output ends with CASE=FIGURE for each case that it is given."""
    return [float(word.rpartition("=")[2]) for word in run_peer(script, *cases).split()[-len(cases) :]]


def hardware() -> str:
    return f"{platform.system()} {platform.machine()}, {CPU}, {NATIVE} floats a register, {os.cpu_count()} cores"


def peak_memory() -> int:
    """Of this process so far, in bytes."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
