"""Synaptic events a second with STDP on, beside Brian2; the cost of building a brain; and how cost grows with size.

The brains are random, and live in the zoo with too many life points to die. One event is one spike at one synapse.
"""

import re
import time

import numpy as np
from harness import hardware, run_peer

from evosoma.brains.spiking.config import Spiking
from evosoma.rollout.rollout import Batch, Outcome, Rollout
from evosoma.tasks.zoo import Zoo

GENES_PER_ASSEMBLY = 6.4  # which gives each about 6 projections in and 6 out
ADAPTATION = 10.0  # holds random brains to 10-20 Hz
FULL_SIZE = 100
REPEATS = 3
NARROW = {"hearing_range": 2, "wide_ears": False, "own_hum": False}  # the world of the paper's model


def timed(assemblies: int, lives: int, moves: int, plasticity: str = "stdp") -> tuple[float, Outcome]:
    """The least CPU seconds that these lives took, everything included."""
    task = Zoo(name="zoo", moves=moves, start_points=10**6, arena_share=0.0, **NARROW)
    projections = round(GENES_PER_ASSEMBLY * assemblies)
    config = Spiking(
        name="spiking", assemblies=assemblies, projections=projections, adaptation=ADAPTATION, plasticity=plasticity
    )
    rollout = Rollout(task, config.build(*task.spaces(), seed=0))
    genomes = np.random.default_rng(0).uniform(-1, 1, (lives, rollout.model.genes)).astype(np.float32)
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        outcome = rollout.play(Batch(genomes, np.arange(lives), np.arange(lives), training=True))
        seconds.append(time.process_time() - start)
    return min(seconds), outcome


def main() -> str:
    print(hardware())
    speeds = {}
    for assemblies, lives in ((1000, 1), (300, 2), (30, 30), (10, 100), (FULL_SIZE, 10)):
        seconds, outcome = timed(assemblies, lives, moves=500)
        speeds[assemblies] = outcome["synaptic_events"].sum() / seconds / 1e6
        print(
            f"{assemblies:5} assemblies: {outcome['rate_hz'].mean():4.1f} Hz, {speeds[assemblies]:6,.0f} M events/s, "
            f"{1e3 * seconds / lives:7.1f} ms a life"
        )
    gated, outcome = timed(FULL_SIZE, lives, moves=500, plasticity="gated")
    rate = outcome["synaptic_events"].sum() / gated / 1e6
    print(f"gated: {outcome['rate_hz'].mean():4.1f} Hz, {rate:6,.0f} M events/s ({rate / speeds[FULL_SIZE]:.0%})")
    birth, _ = timed(FULL_SIZE, lives, moves=1)
    print(f"a full-size birth and first move: {1e3 * birth / lives:.2f} ms, {birth / seconds:.1%} of a life")
    report = run_peer("stdp_brian2.py")
    ratio = speeds[FULL_SIZE] / float(re.findall(r"([\d.]+) M synaptic", report)[-1])
    print(f"Brian2: {report.splitlines()[-1]}\nratio at full size: {ratio:.1f}")
    return f"{ratio:.0f} times Brian2, with the paper's STDP"


if __name__ == "__main__":
    main()
