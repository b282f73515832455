"""Each brain's swing-up steps a second on one core, against the machine's limits: python benchmarks/brains.py

The arithmetic limit is a loop of nothing but multiply-adds. The memory limit is a loop that only reads as many bytes
as the live slots hold.
"""

import timeit

from harness import hardware
from rollouts import rate, swingup

import evosoma
from evosoma.brains import BRAINS
from evosoma.math import tanh
from evosoma.simd import FLOAT, NATIVE, allocate, kernel, lanes, scratch, total, view
from evosoma.tasks.swingup import WIDTH

ROW, SUMS = lanes(NATIVE), 12  # enough independent sums to fill every pipeline
TANH = 6  # multiply-adds, beside a division and two comparisons
PLASTIC = {"hebbian": 4, "hebbian-neuron": 5}  # multiply-adds at a synapse


@evosoma.rule(genes=6)
def own_copy(g, x, state):
    """The paper's rule, as a user would write it."""
    return tanh(g[0] * x + g[1] * state + g[2]), tanh(g[3] * x + g[4] * state + g[5])


@kernel
def sweep(values, stride, rounds):
    """SUMS vector multiply-adds a round, on new values in each or, with a stride of 0, on the same."""
    rows, sums = view(values, ROW), scratch(ROW, SUMS)
    for k in range(SUMS):
        sums[k] = k
    for i in range(rounds):
        for k in range(SUMS):
            sums[k] = sums[k] * 0.5 + rows[i * stride + k]
    for k in range(1, SUMS):
        sums[0] += sums[k]
    return total(sums[0])


def floats_a_second(floats: int, stride: int) -> float:
    values, rounds = allocate(FLOAT, floats), floats // (SUMS * NATIVE)
    values[:] = 1
    repeats = 1 + 10**8 // floats
    return floats * repeats / min(timeit.repeat(lambda: sweep(values, stride, rounds), number=repeats, repeat=7))


def main() -> None:
    print(hardware())
    peak = floats_a_second(10**7, stride=0)
    print(f"{peak / 1e9:.1f}G multiply-adds/s")
    for name in (name for name in BRAINS if name != "spiking"):
        experiment = swingup(name=name, rounded=False)
        brain, steps = experiment.model, rate(experiment, 1, repeats=3 if name in PLASTIC else 9)
        weights, rule = sum(array.size for array in brain.frozen.values()), brain.rule
        work = weights * (1 + PLASTIC.get(name, 0)) + sum(brain.sizes) * (rule.genes + (TANH - 1) * (1 + rule.states))
        body = brain.plan.layout.template.size
        passes = floats_a_second(WIDTH * body, stride=SUMS) / body
        shares = f"{steps * work / peak:.0%} of arithmetic, {steps / passes:.0%} of memory"
        print(f"{name}: {steps / 1e6:.2f}M steps/s; {shares}")


if __name__ == "__main__":
    main()
