"""`Problem.evaluate` beside whole generations of training, on one core: python benchmarks/problem.py

Both play the same number of episodes of the same length. The last row is the grid world of the tutorial.
"""

import runpy
import time
from pathlib import Path

import numpy as np
from harness import hardware
from rates import training_rate

import evosoma

SECONDS, POPULATION, STEPS = 2, 256, 200
SETTINGS = {
    "warmup": [],
    "search.population": POPULATION,
    "training.episodes": 1,
    "training.horizon": [[10**6, STEPS]],
    "validation.every": 10**6,
    "validation.episodes": 1,
    "judging.share": 0,
}


def rate(task: str) -> float:
    problem, steps = evosoma.Problem(task, settings=SETTINGS, workers=1), 0.0
    candidates = np.random.default_rng(0).normal(0, 0.1, (POPULATION, problem.genes))
    problem.evaluate(candidates, steps=1)
    began = time.process_time()
    while (seconds := time.process_time() - began) < SECONDS:
        problem.evaluate(candidates, seed=int(steps), steps=STEPS, training=True)
        steps += problem.metrics["steps"].sum()
    return steps / seconds


if __name__ == "__main__":
    print(hardware())
    runpy.run_path(str(Path(__file__).parents[1] / "examples" / "grid_world.py"))
    for task in ("swingup", "walker", "zoo", "maze"):
        training, own = training_rate(task, SECONDS, settings=SETTINGS, generations=10**6, workers=1), rate(task)
        print(f"{task}: training {training:,.0f} steps/s; Problem {own:,.0f} ({own / training:.0%})", flush=True)
