"""Swing-up steps a second with every lane alive, beside JAX: python benchmarks/rollouts.py [BRAIN...]"""

import statistics
import sys
import time

import numpy as np
from peers import hardware, run_peer

from evosoma.rollout.player import Batch
from evosoma.rollout.workers import Workers, player_for
from evosoma.runs.experiment import Experiment
from evosoma.runs.recipes import complete

POPULATION = 128
ROUNDS = 3


def rate(brain: str, workers: int, repeats: int = 41) -> float:
    """The median over generations, by the clock."""
    experiment = Experiment(complete({"task": "swingup", "brain": brain}, {}))
    network = experiment.brain
    genomes = np.random.default_rng(0).normal(size=(POPULATION, network.genes)).astype(np.float32)
    genomes[:, network.neurons[-1]] *= 1e-4  # A feeble push keeps every cart on the track for all 1,000 steps.
    genomes[:, network.synapses[-1]] *= 1e-4
    batch = Batch(genomes, np.arange(POPULATION), np.zeros(POPULATION, np.int64), training=True)
    player, rates = player_for(experiment.task, network), []
    with Workers(workers) as pool:
        for _ in range(repeats):
            began = time.perf_counter()
            steps = pool.play(player, batch)["steps"].sum()
            rates.append(steps / (time.perf_counter() - began))
    assert steps == POPULATION * 1000, "some lanes ended early"
    return statistics.median(rates)


def main() -> None:
    print(hardware())
    for brain in sys.argv[1:]:
        print(f"{brain}: {rate(brain, 1, repeats=5) / 1e6:.2f}M steps/s on one core")
    if sys.argv[1:]:
        return
    rounds = [
        (float(run_peer("swingup_jax.py").splitlines()[-1].split()[0]), rate("recurrent", 1), rate("recurrent", 2))
        for _ in range(ROUNDS)
    ]
    jax, one, two = np.median(rounds, axis=0) / 1e6
    print(
        f"JAX {jax:.2f}M steps/s; evosoma {one:.2f}M ({one / jax:.2f}x); two workers {two:.2f}M ({two / one:.2f}x one)"
    )


if __name__ == "__main__":
    main()
