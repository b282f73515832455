"""Swing-up steps a second with every lane alive, beside JAX: python benchmarks/rollouts.py"""

import statistics
import time

import numpy as np
from harness import hardware, run_peer
from loky import ProcessPoolExecutor

from evosoma.rollout.rollout import Batch, Rollout
from evosoma.rollout.workers import Workers
from evosoma.runs.experiment import Experiment
from evosoma.runs.recipes import complete

POPULATION = 128
ROUNDS = 3


def swingup(**brain: object) -> Experiment:
    return Experiment(complete({"task": "swingup", "brain": brain}, {}))


def rate(experiment: Experiment, workers: int, repeats: int = 41) -> float:
    """The median over generations, by the clock."""
    network = experiment.model
    genomes = np.random.default_rng(0).normal(size=(POPULATION, network.genes)).astype(np.float32)
    genomes[:, network.neurons[-1]] *= 1e-6  # A feeble push keeps every cart on the track for all 1,000 steps.
    genomes[:, network.synapses[-1]] *= 1e-6
    batch = Batch(genomes, np.arange(POPULATION), np.zeros(POPULATION, np.int64), training=True)
    rollout, rates = Rollout(experiment.task, network), []
    with Workers(workers) as pool:
        for _ in range(repeats):
            began = time.perf_counter()
            steps = pool.play(rollout, batch)["steps"].sum()
            rates.append(steps / (time.perf_counter() - began))
    assert steps == POPULATION * 1000, "some lanes ended early"
    return statistics.median(rates)


def main() -> str:
    print(hardware())
    default, exact, rounds = swingup(), swingup(rounded=False), []
    for _ in range(ROUNDS):
        jax = float(run_peer("swingup_jax.py").splitlines()[-1].split()[0])
        ours = rate(exact, 1), rate(default, 1), rate(default, 2)
        with ProcessPoolExecutor(2) as pool:  # What the machine allows, when nothing is shared.
            rounds.append((jax, *ours, sum(pool.map(lambda _: rate(swingup(), 1), range(2)))))
    jax, floats, one, two, apart = np.median(rounds, axis=0) / 1e6
    print(f"JAX: {jax:.2f}M steps/s")
    print(f"evosoma: {one:.2f}M ({one / jax:.2f}x); with unrounded weights {floats:.2f}M ({floats / jax:.2f}x)")
    print(f"two workers: {two:.2f}M ({two / one:.2f}x one); two separate processes: {apart / one:.2f}x")
    return f"{one / jax:.1f} times hand-tuned JAX"


if __name__ == "__main__":
    main()
