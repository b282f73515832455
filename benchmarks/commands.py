"""Whole commands, with start-up, on an empty cache and on a full one: python benchmarks/commands.py [TASK...]"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import hardware


def timed(*words: object, **environment: object) -> str:
    """One command in a new process, with the time of its own processes included."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    command = [sys.executable, "-m", "evosoma", *map(str, words)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    seconds, after = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return f"{seconds:.2f} s ({after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.2f} s of CPU)"


def main() -> None:
    print(hardware())
    for word in ("--help", "list"):
        print(f"{word}: {timed(word)}")
    for task in sys.argv[1:] or ["swingup", "walker", "car", "zoo"]:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            run, train = scratch / "warm", ["train", task, "--generations", 1, "--set", "judging.share=0", "--out"]
            for title, words in {
                "train one generation, with no kernels cached": [*train, scratch / "cold"],
                "train one generation": [*train, run],
                "resume for one more": ["resume", run, "--generations", 2],
                "evaluate": ["evaluate", run, "--twin"],
                "watch 50 steps": ["watch", run, "--steps", 50, "--out", scratch / "agent.mp4"],
                "report": ["report", run],
                **({} if task == "zoo" else {"export": ["export", run, "--out", scratch / "agent.onnx"]}),
            }.items():
                print(f"{task}, {title}: {timed(*words, EVOSOMA_CACHE=scratch / 'cache')}", flush=True)


if __name__ == "__main__":
    main()
