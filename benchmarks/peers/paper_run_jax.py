# /// script
# dependencies = ["cma==4.6.0", "evosoma", "jax==0.10.2", "modcma==1.2.0"]
# tool.uv.sources.evosoma = { path = "../.." }
# ///
"""The peers' side of paper_run.py: the paper's swing-up recipe on their JAX rollouts, with modcma or pycma.

Its arguments are the optimiser and the generations. It prints CPU seconds and a fresh score.
"""

import sys
import time
import timeit
from functools import partial

import jax
import numpy as np
import swingup_jax as peer

from evosoma.search import GA

GENES, POPULATION, SIGMA = 6 * sum(peer.SIZES), 128, 0.1
GA_GENERATIONS, VALIDATE_EVERY = 100, 50


def starts(rng: np.random.Generator, count: int) -> np.ndarray:
    return rng.normal([0, 0, np.pi, 0], 0.2, (count, 4)).astype(np.float32)


def play(rollout, genomes: np.ndarray, states: np.ndarray) -> np.ndarray:
    """In parts of 128, the size that the peer is tuned for."""
    genomes = np.broadcast_to(genomes, (len(states), GENES)).astype(np.float32).reshape(-1, GENES // 6, 2, 3)
    parts = (slice(first, first + POPULATION) for first in range(0, len(states), POPULATION))
    return np.concatenate([rollout(genomes[part], states[part])[0] for part in parts]).astype(float)


def pycma(mean: np.ndarray, fitness):
    import cma

    search = cma.CMAEvolutionStrategy(mean, SIGMA, {"popsize": POPULATION, "seed": 1, "verbose": -9})
    while True:
        candidates = search.ask()
        search.tell(candidates, (-fitness(np.array(candidates))).tolist())
        yield search.mean


def modcma(mean: np.ndarray, fitness):
    """Its MA-ES. It would play one candidate at a time, so it gets the scores afterwards."""
    from modcma import c_maes

    c_maes.utils.set_seed(1)
    modules = c_maes.parameters.Modules()
    modules.matrix_adaptation = c_maes.options.MatrixAdaptationType.MATRIX
    search = c_maes.ModularCMAES(c_maes.Settings(GENES, modules, sigma0=SIGMA, lambda0=POPULATION, x0=mean))
    while True:
        search.mutate(lambda _: 0.0)
        search.p.pop.f = -fitness(search.p.pop.X.T)
        search.select()
        search.recombine()
        search.adapt()
        yield search.p.adaptation.m


def solutions(optimiser, fitness):
    genetic = GA(np.zeros(GENES))
    for _ in range(GA_GENERATIONS):
        genetic.tell(fitness(genetic.ask()))
        yield genetic.mean
    yield from optimiser(genetic.mean, fitness)


def fastest_layout():
    def seconds(rollout) -> float:
        call = partial(play, rollout, peer.GENOMES.reshape(POPULATION, -1), peer.STARTS)
        return min(timeit.repeat(call, number=1, repeat=5, timer=time.process_time))

    return min(map(jax.jit, peer.VARIANTS.values()), key=seconds)


def main(optimiser: str, generations: int) -> None:
    rollout, rng = fastest_layout(), np.random.default_rng(0)
    validation, test, began, best = starts(rng, 64), starts(rng, 100), time.process_time(), (-np.inf, None)
    run = solutions({"pycma": pycma, "modcma": modcma}[optimiser], lambda x: play(rollout, x, starts(rng, len(x))))
    for generation, solution in zip(range(1, generations + 1), run):
        if generation % VALIDATE_EVERY == 0 or generation == generations:
            best = max(best, (play(rollout, solution, validation).mean(), solution.copy()), key=lambda pair: pair[0])
    print(time.process_time() - began, play(rollout, best[1], test).mean())


main(sys.argv[1], int(sys.argv[2]))
