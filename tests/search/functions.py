"""Standard test functions, and the evaluations that our CMA-ES and pycma need on them."""

import numpy as np

TARGET = 1e-8


def problem(name, genes, seed):
    rng = np.random.default_rng(seed)
    shift, rotation = rng.uniform(-2, 2, genes), np.linalg.qr(rng.normal(size=(genes, genes)))[0]
    weights = 1e6 ** np.linspace(0, 1, genes)
    return {
        "sphere": lambda x: ((x - shift) ** 2).sum(axis=1),
        "ellipsoid": lambda x: ((x - shift) @ rotation) ** 2 @ weights,
        "separable": lambda x: (x - shift) ** 2 @ weights,
        "cigar": lambda x: ((x - shift) @ rotation) ** 2 @ np.where(weights > 1, 1e6, 1),
        "rosenbrock": lambda x: (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1),
    }[name]


def ours(kind, function, genes, population, seed, most=10**6):
    search = kind(np.zeros(genes), sigma=0.5, population=population, seed=seed)
    for evaluations in range(population, most, population):
        values = function(search.ask())
        if values.min() < TARGET:
            return evaluations
        search.tell(-values)
    return np.inf


def pycma(function, genes, population, seed, most=10**6, **options):
    import cma

    search = cma.CMAEvolutionStrategy(
        np.zeros(genes), 0.5, {"popsize": population, "seed": seed + 1, "verbose": -9, **options}
    )
    for evaluations in range(population, most, population):
        values = function(np.array(candidates := search.ask()))
        if values.min() < TARGET:
            return evaluations
        if search.stop().keys() & {"tolfun", "tolx"}:  # Rosenbrock's other minimum
            break
        search.tell(candidates, values.tolist())
    return np.inf
