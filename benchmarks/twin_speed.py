"""Rollouts of the classic twins and the landers, beside gymnax and EnvPool: python benchmarks/twin_speed.py FOLDER

A rate is live steps a CPU-second on one core, for 128 different policies that each have a start of their own. They are
untrained, or small changes of a champion. FOLDER holds the landers' champions, from benchmarks/twin_scores.py.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import hardware, peer_figures

import evosoma

POPULATION, ROUNDS = 128, 21
UNTRAINED_SIGMA, TRAINED_SIGMA = 0.1, 0.01
CLASSIC = ("CartPole-v1", "Acrobot-v1", "Pendulum-v1")
LANDERS = ("LunarLander-v3", "LunarLanderContinuous-v3")
# 32 x 32 tanh units with weights of their own, for 500 steps.
AS_IN_GYMNAX = {"brain.name": "small", "brain.normalise": False, "task.steps": 500, "judging.share": 0}


def rate(name: str, settings: dict, parent: object) -> tuple[float, float]:
    """Steps a CPU-second, and steps an episode."""
    with evosoma.Problem(name, settings=settings, init_from=parent, workers=1) as problem:
        sigma, rounds = TRAINED_SIGMA if parent else UNTRAINED_SIGMA, []
        candidates = np.random.default_rng(0).normal(0, sigma, (POPULATION, problem.genes))
        for seed in range(ROUNDS):
            began = time.process_time()
            problem.evaluate(candidates, seed, same_start=False)
            rounds.append(
                (problem.metrics["steps"].sum() / (time.process_time() - began), problem.metrics["steps"].mean())
            )
    return statistics.median_low(rounds)


def compare(name: str, peer: str, script: str, settings: dict, champions: list) -> None:
    (theirs,) = peer_figures(script, name)
    figures = [f"{peer} {theirs:,.0f}"]
    for title, parents in (("untrained", [None]), ("trained", champions)):
        ours, steps = statistics.median_low(rate(name, settings, parent) for parent in parents)
        figures.append(f"{title} {ours:,.0f} ({ours / theirs:.1f}x, {steps:.0f} steps an episode)")
    print(f"{name}: {'; '.join(figures)}", flush=True)


def main(folder: Path) -> None:
    print(hardware())
    for name in CLASSIC:
        with tempfile.TemporaryDirectory() as scratch:
            run = evosoma.train(name, settings=AS_IN_GYMNAX, generations=100, out=scratch, workers=1, progress=False)
            compare(name, "gymnax", "classic_gymnax.py", AS_IN_GYMNAX, [run])
    for name in LANDERS:
        if not (runs := sorted(folder.glob(f"{name}-*"))):
            sys.exit(f"{folder} has no run of {name}; run benchmarks/twin_scores.py {folder} {name}")
        compare(name, "EnvPool", "lander_envpool.py", {}, runs)


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
