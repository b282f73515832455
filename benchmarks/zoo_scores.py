"""The tables of docs/zoo.md: what champions learn in 100 fresh lives, what they keep, and what each control takes."""

import argparse
from types import SimpleNamespace
from typing import Any

import numpy as np
from evosoma.rollout.life import CONTROLS

import evosoma
from evosoma.rollout.recording import Recording, record_life
from evosoma.runs.agent import Agent

LONGER = 10  # times the life that evolution saw
RECORDED_LIVES = 5


def arena(test: dict[str, float]) -> str:
    return f"{(test['prey'] + test['predator']) / 2:.2f} ({test['prey']:.2f}, {test['predator']:.2f})"


def scored(agent: Agent, **options: Any) -> str:
    result = evosoma.evaluate(agent, workers=1, **options)
    life = ", ".join(f"{name} {value:.4g}" for name, value in result.findings["life"].items())
    return f"{result.mean:5.0f} | {arena(result.findings['before'])} | {arena(result.findings['after'])} | {life}"


def long_lives(agent: Agent, weights_every: int) -> list[Recording]:
    """Of a few long lives, those that last to the end."""
    task = agent.task.model_copy(update={"moves": LONGER * agent.task.moves, "arena_trials": 1})
    robot = SimpleNamespace(task=task, brain=agent.brain, genome=agent.genome)
    lives = [record_life(robot, seed, weights_every=weights_every) for seed in range(RECORDED_LIVES)]
    return [life for life in lives if life.life.passed]


def weight_changes(agent: Agent) -> np.ndarray:
    """Mean |Δw| by tenth of a long life and by projection."""
    lives = long_lives(agent, agent.task.moves)
    return np.mean([[abs(np.diff(w, axis=0)).mean(axis=(1, 2)) for w in life.weights] for life in lives], axis=0).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="+", help="run folders, agent files or pretrained:zoo")
    parser.add_argument("--controls", nargs="*", choices=CONTROLS, default=["no-stdp", "no-feedback"])
    parser.add_argument("--long", action="store_true", help=f"also live {LONGER} times as long")
    parser.add_argument("--aside", action="store_true", help="also test with the animal one column aside")
    given = parser.parse_args()
    print("life score | arena before (prey, predator) | arena after | the life")
    for source in given.agents:
        agent = evosoma.load(source)
        print(source)
        for control in (None, *given.controls):
            print(f"  {control or 'whole':12}{scored(agent, control=control)}", flush=True)
        if given.aside:
            print(f"  {'aside':12}{scored(agent, settings={'task.arena_start': 'aside'})}")
        if given.long:
            print(f"  {'long':12}{scored(agent, settings={'task.moves': LONGER * agent.task.moves})}")
            changes = weight_changes(agent)
            print(f"  mean |Δw| by tenth: {changes.mean(axis=1).round(4)}; most in the last: {changes[-1].max():.3f}")


if __name__ == "__main__":
    main()
