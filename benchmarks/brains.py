"""Each brain's swing-up steps a second on one core, against the machine's limits: python benchmarks/brains.py

The arithmetic limit is BLAS's rate of multiply-adds. The memory limit is the rate of one pass over as many bytes as the
live individuals hold.
"""

import timeit

import numpy as np
from peers import hardware
from rollouts import rate, swingup
from threadpoolctl import threadpool_limits

import evosoma
from evosoma.brains import BRAINS
from evosoma.math import tanh
from evosoma.tasks.swingup import WIDTH

TANH = 6  # multiply-adds, beside a division and two comparisons
PLASTIC = {"hebbian": 4, "hebbian-neuron": 5}  # multiply-adds at a synapse


@evosoma.rule(genes=6)
def own_copy(g, x, state):
    """The paper's rule, as a user would write it."""
    return tanh(g[0] * x + g[1] * state + g[2]), tanh(g[3] * x + g[4] * state + g[5])


def per_second(call, count: int) -> float:
    return count * 20 / min(timeit.repeat(call, number=20, repeat=5))


def main() -> None:
    print(hardware())
    matrix = np.ones((384, 384), np.float32)
    peak = per_second(lambda: matrix @ matrix.copy(), 384**3)
    print(f"BLAS: {peak / 1e9:.1f}G multiply-adds/s")
    for name in (name for name in BRAINS if name != "spiking"):
        experiment = swingup(name=name, rounded=False)
        brain, steps = experiment.brain, rate(experiment, 1, repeats=3 if name in PLASTIC else 9)
        weights, rule = sum(array.size for array in brain.frozen.values()), brain.rule
        work = weights * (1 + PLASTIC.get(name, 0)) + sum(brain.sizes) * (rule.genes + (TANH - 1) * (1 + rule.states))
        bodies = np.ones((WIDTH, brain.program.template.size), np.uint32)
        passes = per_second(bodies.ravel().max, WIDTH)
        shares = f"{steps * work / peak:.0%} of arithmetic, {steps / passes:.0%} of memory"
        print(f"{name}: {steps / 1e6:.2f}M steps/s; {shares}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
