"""Median evaluations to 1e-8 beside pycma, at its own population: python benchmarks/convergence.py [GENES...]"""

import sys
from pathlib import Path

import numpy as np

from evosoma.search import CMAES

sys.path.append(str(Path(__file__).parents[1] / "tests" / "search"))
import functions

for genes in map(int, sys.argv[1:] or (10, 30, 100)):
    population, seeds = 4 + int(3 * np.log(genes)), range(7 if genes < 50 else 3)
    for name in ("sphere", "ellipsoid", "rosenbrock"):
        problems = [(functions.problem(name, genes, seed), genes, population, seed) for seed in seeds]
        ours = np.median([functions.ours(CMAES, *problem) for problem in problems])
        theirs = np.median([functions.pycma(*problem) for problem in problems])
        print(f"{name}, {genes} genes: evosoma {ours:,.0f}, pycma {theirs:,.0f} ({ours / theirs:.2f})", flush=True)
