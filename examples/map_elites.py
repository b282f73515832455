"""Fill a MAP-Elites archive of gaits with pyribs: python examples/map_elites.py

A gait's two measures are the shares of the steps in which each foot is on the ground.
"""

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import IsoLineEmitter
from ribs.schedulers import Scheduler

import evosoma


def fill(generations):
    problem = evosoma.Problem("walker", settings={"brain.hidden": [32, 16]})
    archive = GridArchive(solution_dim=problem.genes, dims=[12, 12], ranges=[(0, 1), (0, 1)], seed=0)
    emitter = IsoLineEmitter(archive, x0=np.zeros(problem.genes), iso_sigma=0.1, batch_size=128, seed=0)
    scheduler = Scheduler(archive, [emitter])
    for generation in range(generations):
        returns = problem.evaluate(scheduler.ask(), seed=generation, steps=300)
        scheduler.tell(returns, np.c_[problem.metrics["left_contact"], problem.metrics["right_contact"]])
    return archive, problem


if __name__ == "__main__":
    archive, problem = fill(generations=300)
    print(f"{len(archive)} of {archive.cells} cells; the best scores {archive.stats.obj_max:.1f} in 300 steps")
    problem.agent(archive.best_elite["solution"]).save("gait.npz")
