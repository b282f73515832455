"""How time and memory grow with a job, on one core: python benchmarks/growth.py [TASK|BRAIN|long|study...]

Each cell is a process of its own, and gives the steps a CPU-second of whole generations, and its peak memory.
"""

import sys
import tempfile
import time
from pathlib import Path

import psutil
import tomli_w
from harness import hardware, peak_memory
from loky import ProcessPoolExecutor
from rates import training_rate

import evosoma
from evosoma.brains import BRAINS
from evosoma.runs.recipes import complete

SECONDS = 0.5
TASKS = ("swingup", "walker", "car", "zoo", "CartPole-v1", "LunarLander-v3", "Hopper-v5", "tmaze")
UNVALIDATED = {"warmup": [], "validation.every": 10**6, "validation.episodes": 1, "judging.share": 0}
TINY = {"search.population": 4, "brain.hidden": [4], "task.steps": 5, "validation.episodes": 2}


def sizes(task: str, brain: str | None) -> dict[str, dict]:
    usual = complete({"task": task}, {"brain.name": brain} if brain else {})
    widths = (
        [{"brain.assemblies": 30}, {"brain.assemblies": 7}]
        if task == "zoo"
        else [{"brain.hidden": [320, 320] if brain == "small" else [1280, 640]}, {"brain.hidden": [33, 5]}]
    )
    return {
        "usual": {},
        "10x population": {"search.population": 10 * usual["search"]["population"]},
        "population 7": {"search.population": 7},
        "10x episodes": {"training.episodes": 10 * (usual.get("training", {}).get("episodes") or 1)},
        **dict(zip(("10x widths", "odd widths"), widths)),
    }


def rate(task: str, brain: str | None, changes: dict) -> str:
    try:
        steps = training_rate(task, SECONDS, brain=brain, settings=UNVALIDATED | changes, generations=10**6, workers=1)
    except evosoma.InputError:
        return "refused"
    return f"{steps / 1e3:,.1f}k, {peak_memory() / 1e6:,.0f} MB"


def long_run() -> str:
    sizes = []

    def mark(row: dict) -> None:
        if row["generation"] in (4_000, 40_000):
            sizes.append(f"{psutil.Process().memory_info().rss / 1e6:.1f} MB at generation {row['generation']:,}")

    with tempfile.TemporaryDirectory() as folder:
        evosoma.train(
            "swingup", settings=TINY, generations=40_000, out=folder, workers=1, callback=mark, progress=False
        )
    return "; ".join(sizes)


def study(runs: int) -> str:
    """By the clock, with the start of its worker. The second call finds every result."""
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        grid = {"tasks": ["swingup"], "seeds": [*range(runs)], "settings": TINY | {"limits.generations": 2}}
        (file := Path(folder, "grid.toml")).write_text(tomli_w.dumps(grid))
        for _ in range(2):
            began = time.monotonic()
            evosoma.study(file, out=Path(folder, "out"), workers=1, progress=False)
            seconds.append(time.monotonic() - began)
    return f"{runs} tiny runs in {seconds[0]:.1f} s, and again in {seconds[1]:.2f} s"


def apart(function, *arguments: object) -> str:
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    print(hardware())
    brains = [name for name in BRAINS if name not in ("recurrent", "spiking")]
    for name in sys.argv[1:] or (*TASKS, *brains, "long", "study"):
        if name == "long":
            cells = [apart(long_run)]
        elif name == "study":
            cells = [study(30), study(300)]
        else:
            task, brain = ("swingup", name) if name in brains else (name, None)
            cells = [f"{size}: {apart(rate, task, brain, changes)}" for size, changes in sizes(task, brain).items()]
        print(name, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
