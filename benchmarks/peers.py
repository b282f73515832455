"""Run the peers' benchmarks, which are not part of evosoma: each is a script that declares its own dependencies."""

import os
import platform
import resource
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from evosoma.simd import CPU, NATIVE

PEERS = Path(os.environ.get("EVOSOMA_PEERS") or Path(__file__).parents[2] / "shared" / "peers")


def run_peer(script: str | Path, *arguments: object) -> str:
    """What the script prints. Its last line holds the figure."""
    if not (PEERS / script).exists():
        sys.exit(f"{PEERS / script} is missing; set EVOSOMA_PEERS to the folder of the peers' scripts")
    command = [find_uv_bin(), "run", "--quiet", "--no-project", str(PEERS / script), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def hardware() -> str:
    return f"{platform.system()} {platform.machine()}, {CPU}, {NATIVE} floats a register, {os.cpu_count()} cores"


def peak_memory() -> int:
    """Of this process so far, in bytes."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
