"""Rollouts of the classic twins beside gymnax, and of the landers beside EnvPool: python benchmarks/twin_speed.py

Each rate is live steps a CPU-second on one core, for 128 policies that differ: untrained ones, and trained ones.
"""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from peers import hardware, run_peer

import evosoma

POPULATION, ROUNDS = 128, 21
UNTRAINED_SIGMA, TRAINED_SIGMA = 0.1, 0.01
GENERATIONS = 300  # of training
CLASSIC = ("CartPole-v1", "Acrobot-v1", "Pendulum-v1")
LANDERS = ("LunarLander-v3", "LunarLanderContinuous-v3")
GYMNAX_POLICY = {"brain.name": "small", "brain.normalise": False}  # 32 x 32 tanh units, with weights of their own


def rate(problem: evosoma.Problem, sigma: float) -> float:
    candidates, rates = np.random.default_rng(0).normal(0, sigma, (POPULATION, problem.genes)), []
    for seed in range(ROUNDS):
        began = time.process_time()
        problem.evaluate(candidates, seed)
        rates.append(problem.metrics["steps"].sum() / (time.process_time() - began))
    return statistics.median(rates)


def compare(names: tuple[str, ...], peer: str, script: str | Path, brain: dict[str, object]) -> None:
    options = {"settings": brain | {"judging.share": 0}, "workers": 1}
    for name in names:
        theirs = float(run_peer(script, name).rpartition("=")[2])
        with tempfile.TemporaryDirectory() as folder:
            agent = evosoma.train(name, generations=GENERATIONS, out=folder, progress=False, **options).agent
        figures = [f"{peer} {theirs:,.0f}"]
        for title, parent, sigma in (("untrained", None, UNTRAINED_SIGMA), ("trained", agent, TRAINED_SIGMA)):
            with evosoma.Problem(name, init_from=parent, **options) as problem:
                ours, steps = rate(problem, sigma), problem.metrics["steps"].mean()
            figures.append(f"{title} {ours:,.0f} ({ours / theirs:.1f}x, {steps:.0f} steps an episode)")
        print(f"{name}: {'; '.join(figures)}", flush=True)


if __name__ == "__main__":
    print(hardware())
    compare(CLASSIC, "gymnax", "classic_gymnax.py", GYMNAX_POLICY)
    compare(LANDERS, "EnvPool", Path(__file__).resolve().with_name("lander_envpool.py"), {})
