"""Whole commands, with start-up, on an empty cache and on a full one: python benchmarks/commands.py [TASK...]"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import hardware

TASKS = ("swingup", "walker", "car", "zoo", "CartPole-v1", "LunarLander-v3", "Hopper-v5", "tmaze", "maze")
MAZE = Path(__file__).parents[1] / "examples" / "grid_world.py"


def timed(*words: object, **environment: object) -> str:
    """One command in a new process, with the time of its own processes included."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    command = [sys.executable, "-m", "evosoma", *map(str, words)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    seconds, after = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return f"{seconds:.2f} s ({after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.2f} s of CPU)"


def first_generation(*words: object, **environment: object) -> str:
    """Until `train` shows its first generation."""
    began, command = time.monotonic(), [sys.executable, "-m", "evosoma", *map(str, words)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | environment) as process:
        next(line for line in process.stderr if line.startswith("gen 1 "))
        process.kill()
    return f"{time.monotonic() - began:.2f} s"


def main() -> None:
    print(hardware())
    for word in ("--help", "list"):
        print(f"{word}: {timed(word)}")
    for task in sys.argv[1:] or TASKS:
        with tempfile.TemporaryDirectory() as name:
            scratch, own = Path(name), ["--import", MAZE] * (task == "maze")
            run, cache, train = scratch / "run", {"EVOSOMA_CACHE": scratch / "cache"}, ["train", task, *own, "--out"]
            for when in ("cold", "warm"):
                print(f"{task}, first generation, {when}: {first_generation(*train, scratch / when, **cache)}")
            for title, words in {
                "train one generation": [*train, run, "--generations", 1, "--set", "judging.share=0"],
                "resume for one more": ["resume", run, *own, "--generations", 2],
                "evaluate": ["evaluate", run, *own, "--twin"],
                "watch 50 steps": ["watch", run, *own, "--steps", 50, "--out", scratch / "agent.mp4"],
                "report": ["report", run, *own],
                **({} if task == "zoo" else {"export": ["export", run, *own, "--out", scratch / "agent.onnx"]}),
            }.items():
                print(f"{task}, {title}: {timed(*words, **cache)}", flush=True)


if __name__ == "__main__":
    main()
