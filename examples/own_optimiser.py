"""An outside optimiser, here pycma: python examples/own_optimiser.py

Or from the command line:
evosoma train swingup --import examples/own_optimiser.py --set search.method=pycma --set warmup=[]
"""

import cma
import numpy as np

import evosoma


@evosoma.optimiser
def pycma(mean, sigma, population, seed):
    """Hansen's reference CMA-ES, with a generator of its own in place of NumPy's global one."""
    options = {"popsize": population, "randn": np.random.RandomState(seed).randn, "seed": np.nan, "verbose": -9}
    return cma.CMAEvolutionStrategy(mean, sigma, options)


if __name__ == "__main__":
    settings = {"search.method": "pycma", "warmup": [], "brain.hidden": [16, 8]}
    run = evosoma.train("swingup", settings=settings, generations=50)
    print(f"{evosoma.evaluate(run).mean:.0f} on fresh episodes")
