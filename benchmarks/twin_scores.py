"""Default runs of the classic and lander twins, beside evosax: python benchmarks/twin_scores.py FOLDER [ID...]

Each run is a whole `evosoma train` command with one worker, and stays in FOLDER. Gymnasium scores its champion.
"""

import contextlib
import ctypes
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import hardware, peer_figures

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from twins.against_gymnasium import NAMES

SEEDS, EPISODES = range(5), 200
EVOSAX = ("CartPole-v1", "Acrobot-v1")
PR_SET_CHILD_SUBREAPER = 36
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}


def command(*words: object, **environment: object) -> tuple[str, float]:
    """What it prints, and the CPU-seconds of all its processes: on Linux, also of those that outlive it."""
    before, line = resource.getrusage(resource.RUSAGE_CHILDREN), [sys.executable, "-m", "evosoma", *map(str, words)]
    done = subprocess.run(line, check=True, capture_output=True, text=True, env=ENVIRONMENT | environment)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(name: str, folder: Path) -> float:
    """Print a line of results, and give the median CPU-seconds of a warm run."""
    scores, seconds, train = [], [], ["train", name, "--workers", 1]
    with tempfile.TemporaryDirectory() as scratch:
        cache = {"EVOSOMA_CACHE": Path(scratch) / "cache"}
        cold, warm = (command(*train, "--generations", 1, "--out", f"{scratch}/{i}", **cache)[1] for i in range(2))
        for seed in SEEDS:
            run = folder / f"{name}-{seed}"
            seconds.append(command(*train, "--seed", seed, "--out", run, **cache)[1])
            printed, _ = command("evaluate", run, "--episodes", EPISODES, "--workers", 1, "--json", **cache)
            scores.append(json.loads(printed)["mean"])
    print(
        f"{name}: score {statistics.median(scores):.1f} ({', '.join(f'{score:.1f}' for score in scores)}) in "
        f"{statistics.median(seconds):.2f} CPU-s ({', '.join(f'{each:.2f}' for each in seconds)}); one generation "
        f"takes {warm:.2f} s, and {cold - warm:.1f} s more with no kernels cached",
        flush=True,
    )
    return statistics.median(seconds)


def main(folder: str, *names: str) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    print(hardware())
    for name in names or NAMES:
        seconds = measure(name, Path(folder))
        if name in EVOSAX:
            (peer,) = peer_figures("classic_evosax.py", name)
            print(f"  evosax: {peer:.1f} CPU-s with compilation, without imports; ours is {seconds / peer:.0%} of it")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
