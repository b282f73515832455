# /// script
# requires-python = ">=3.11"
# dependencies = ["cma==4.6.0", "cmaes==0.13.1", "evosax==0.3.2", "fcmaes==2.1.0", "modcma==1.2.0",
#                 "jax==0.10.2", "jaxlib==0.10.2", "numpy==2.3.5", "scipy==1.17.1"]
# ///
"""CPU ms for a generation of full CMA-ES with 128 candidates: cma_libraries.py [PEER [N [WARMUP [GENS]]]]."""

import statistics
import sys
import time

import numpy as np

POP, SIGMA = 128, 0.5


def sphere(x):
    return np.square(x).sum(-1)


def pycma(n, **options):
    import cma

    es = cma.CMAEvolutionStrategy(np.ones(n), SIGMA, {"popsize": POP, "seed": 1, "verbose": -9, **options})
    print(f"eigendecomposition every {np.ceil(es.sm.lazy_update_gap):.0f} generations")

    def generation():
        xs = es.ask()
        es.tell(xs, sphere(xs).tolist())

    return generation


def cmaes(n):
    from cmaes import CMA

    if n > 2000:
        sys.exit(f"not run: cmaes' tell() builds a {POP} x n x n tensor of {POP * n * n * 8 / 1e9:.0f} GB")
    es = CMA(np.ones(n), SIGMA, population_size=POP, seed=1)
    return lambda: es.tell([(x, sphere(x)) for x in (es.ask() for _ in range(POP))])


def evosax(n):
    import jax
    from evosax.algorithms import CMA_ES

    es = CMA_ES(POP, jax.numpy.ones(n))
    params = es.default_params.replace(std_init=jax.numpy.float32(SIGMA))

    def step(key, state):
        key, ask_key, tell_key = jax.random.split(key, 3)
        xs, state = es.ask(ask_key, state, params)
        return key, es.tell(tell_key, xs, (xs**2).sum(-1), state, params)[0]

    carry = [jax.random.key(1), es.init(jax.random.key(0), jax.numpy.ones(n), params)]
    step = jax.jit(step).lower(*carry).compile()

    def generation():
        carry[:] = jax.block_until_ready(step(*carry))

    return generation


def fcmaes(n):
    from fcmaes.cmaescpp import ACMA_C

    es = ACMA_C(n, x0=np.ones(n), input_sigma=SIGMA, popsize=POP, max_evaluations=10**9, rg=np.random.default_rng(1))
    return lambda: es.tell(sphere(es.ask()))


def modcma(n, adaptation):
    from modcma import c_maes

    modules = c_maes.parameters.Modules()
    modules.matrix_adaptation = getattr(c_maes.options.MatrixAdaptationType, adaptation)
    es = c_maes.ModularCMAES(c_maes.Settings(n, modules, sigma0=SIGMA, lambda0=POP, x0=np.ones(n)))
    return lambda: es.step(sphere)


PEERS = {
    "pycma": pycma,
    "pycma-lazy": lambda n: pycma(n, updatecovwait=n // 59),  # ten times the default gap
    "cmaes": cmaes,
    "evosax": evosax,
    "fcmaes": fcmaes,
    "modcma": lambda n: modcma(n, "COVARIANCE"),
    "modcma-cholesky": lambda n: modcma(n, "CHOLESKY"),
    "modcma-maes": lambda n: modcma(n, "MATRIX"),  # MA-ES: full matrix, never decomposed
}


def measure(peer="pycma", n=1188, warmup=11, gens=20):
    """GENS should be a multiple of the peer's eigendecomposition gap."""
    t0 = time.process_time()
    generation = PEERS[peer](n)
    print(f"import, set-up and compile: {time.process_time() - t0:.1f} s", flush=True)
    ms = []
    for _ in range(warmup + gens):
        t0 = time.process_time()
        generation()
        ms.append(1e3 * (time.process_time() - t0))
        print(f"{ms[-1]:.0f}", end=" ", flush=True)
    print("ms")
    print(f"{statistics.mean(ms[warmup:]):.0f} ms per generation ({peer}, n={n}, {gens} generations)")


if __name__ == "__main__":
    measure(*sys.argv[1:2], *map(int, sys.argv[2:]))
