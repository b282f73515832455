"""Draw the figures of docs/zoo.md from run folders, and print the numbers behind them."""

import argparse
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from zoo_scores import LONGER

import evosoma
from evosoma.common.palette import BLUE, GREEN, GREY, INK, ORANGE, PAPER, PURPLE, RULE, SKY, VERMILION
from evosoma.reports.charts import WIDTH, legend_below, panels, styled
from evosoma.rollout.recording import Episode, Recording, record_life
from evosoma.runs.agent import Agent
from evosoma.tasks.zoo.state import NEUTRAL, PREDATOR, PREY, WALL
from evosoma.views.spiking.wiring import wiring

AGES = (25, 50, 150, 500, 1000, 2000, 3500, 5000)  # moves
BLOCK = 5  # generations that are averaged, since only a share of the lives takes the arena test
WEIGHTS_EVERY = 50  # moves
RECORDED_LIVES = 5
_ANIMALS = ((PREY, "prey", GREEN, "o"), (PREDATOR, "predator", VERMILION, "^"), (NEUTRAL, "neutral", GREY, "s"))


def trail(axes: Axes, episode: Episode, title: str, moves: int) -> None:
    """The map at the start, and the robot's first moves on it."""
    scenes = episode.scenes[: moves + 1]
    ground = np.where(scenes[0].things == WALL, 2, scenes[0].visible)
    axes.imshow(ground, cmap=ListedColormap([PAPER, SKY, RULE]), vmin=0, vmax=2, alpha=0.6)
    for kind, name, colour, marker in _ANIMALS:
        axes.plot(*np.nonzero(scenes[0].things == kind)[::-1], marker, color=colour, markersize=6, label=name)
    x, y, hurt = np.array([(scene.x, scene.y, scene.hurt) for scene in scenes]).T
    axes.plot(x, y, "-D", color=INK, linewidth=1.3, markevery=[0], markersize=5, label="robot at the start, and path")
    axes.plot(x[hurt > 0], y[hurt > 0], "x", color=PURPLE, markersize=8, markeredgewidth=2, label="pain")
    axes.fill([], [], color=SKY, alpha=0.6, label="first view")
    rows, columns = ground.shape
    axes.set(title=title, xticks=[], yticks=[], xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
    axes.spines[:].set_visible(True)


def world(agent: Agent) -> Figure:
    life, figure = record_life(agent), Figure((WIDTH, 4.4), layout="constrained")
    axes = figure.subplot_mosaic([["life", "predator"], ["life", "prey_anywhere"]], width_ratios=[3, 1])
    trail(axes["life"], life.life, "The first 150 moves of a life", 150)
    for test in ("predator", "prey_anywhere"):
        trail(axes[test], life.after[test][0], f"After life: {test.partition('_')[0]}", agent.task.arena_moves)
    legend_below(figure, 6)
    return figure


def blocks(run: Path, column: str) -> tuple[np.ndarray, np.ndarray]:
    log = np.genfromtxt(run / "log.csv", delimiter=",", names=True)
    whole = log[: len(log) // BLOCK * BLOCK].reshape(-1, BLOCK)
    return whole["generation"].mean(axis=1), np.nanmean(whole[column], axis=1)


def by_generation(title: str, meaning: str, *lines: tuple[list[Path], str, str, str]) -> Figure:
    """For each (runs, column, label, colour): a thin line for each run, and their mean."""
    figure, (axes,) = panels(1, 1, 2.7)
    for runs, column, label, colour in lines:
        generations, values = (np.array(part) for part in zip(*(blocks(run, column) for run in runs)))
        axes.plot(generations.T, values.T, color=colour, alpha=0.3, linewidth=0.8)
        axes.plot(generations[0], values.mean(axis=0), color=colour, linewidth=2.2, label=label)
        passing = [BLOCK * (int(np.argmax(run > 0.25)) + 1) if run.max() > 0.25 else None for run in values]
        first, last = values[:, 0].round(2), values[:, -20 // BLOCK :].mean(axis=1).round(2)
        print(f"{label}: first {BLOCK} generations {first}, last 20 {last}; above 0.25 by generation {passing}")
    axes.set(title=title, xlabel="generation", ylabel=meaning, ylim=(-0.02, 1.02))
    legend_below(figure)
    return figure


def long_lives(agent: Agent) -> list[Recording]:
    """Of a few long lives, those that last longest."""
    task = agent.task.model_copy(update={"moves": LONGER * agent.task.moves, "arena_trials": 1})
    robot = SimpleNamespace(task=task, brain=agent.brain, genome=agent.genome)
    lives = [record_life(robot, seed, weights_every=WEIGHTS_EVERY, neurons=[]) for seed in range(RECORDED_LIVES)]
    longest = max(life.weight_moves[-1] for life in lives)
    return [life for life in lives if life.weight_moves[-1] == longest]


def retention(agent: Agent) -> Figure:
    """Lives with the same seed and a later end begin alike, so the arena tests the same robots at each age."""
    figure, (skill, change, synapses) = panels(3, 3, 2.9)
    tests = [evosoma.evaluate(agent, settings={"task.moves": age}, workers=1).findings for age in AGES]
    for _, animal, colour, marker in _ANIMALS[:2]:
        scores = [tests[0]["before"][animal], *(test["after"][animal] for test in tests)]
        skill.plot([0, *AGES], scores, color=colour, marker=marker, markersize=4, label=animal)
    skill.set(title="The skill", xlabel="move", ylabel="arena success", ylim=(-0.02, 1.02))
    skill.legend()
    print("arena score by age:", {age: round(test["arena"]["after"], 3) for age, test in zip(AGES, tests)})

    lives = long_lives(agent)
    moves = lives[0].weight_moves
    steps = np.mean([[abs(np.diff(w, axis=0)).mean(axis=(1, 2)) for w in life.weights] for life in lives], axis=0)
    change.plot(moves[1:], steps[steps.any(axis=1)].T, linewidth=0.7)
    change.set(title="Each projection", xlabel="move", ylabel=f"mean |Δw| in {WEIGHTS_EVERY} moves", ylim=(0, 0.2))
    late = np.sort(steps[:, -steps.shape[1] // LONGER :].mean(axis=1))
    print(
        f"mean |Δw| in {WEIGHTS_EVERY} moves, by projection, in the last tenth of {len(lives)} lives: {late.round(5)}"
    )

    weights = np.hstack([w.reshape(len(moves), -1) for w in lives[0].weights])
    changing = np.flatnonzero(np.ptp(weights, axis=0))
    synapses.plot(moves, weights[:, np.random.default_rng(0).choice(changing, 20, replace=False)], linewidth=0.7)
    synapses.set(title="20 changing synapses", xlabel="move", ylabel="weight")
    return figure


def of_runs(runs: list[Path], fixed: list[Path], sized: list[Path]) -> dict[str, Figure]:
    others = (fixed, "fixed looks of one size", BLUE), (sized, "fixed looks of unequal sizes", GREEN)
    return {
        "learning": by_generation(
            "The population's arena score",
            "arena score",
            (runs, "arena_before", "before life", ORANGE),
            (runs, "arena_after", "after life", BLUE),
        ),
        "innate": by_generation(
            "The population's innate skill",
            "arena score before life",
            (runs, "arena_before", "fresh looks", ORANGE),
            *((each, "arena_before", label, colour) for each, label, colour in others if each),
        ),
        "movers": by_generation(
            "Movers and learners",
            "share of lives",
            (runs, "movers", "movers", GREY),
            (runs, "learners", "learners", VERMILION),
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+", help="runs of the paper's model; the first gives the champion")
    parser.add_argument("--fixed", type=Path, nargs="+", default=[], help="runs with fixed looks of one size")
    parser.add_argument("--sized", type=Path, nargs="+", default=[], help="runs with fixed looks of unequal sizes")
    parser.add_argument("--out", type=Path, default=Path("docs/images"))
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    agent = evosoma.load(given.runs[0])
    with styled():
        figures = of_runs(given.runs, given.fixed, given.sized) | {
            "world": world(evosoma.load("pretrained:zoo")),
            "wiring": wiring("", "", agent.brain, agent.brain.wiring(agent.genome)).figure,
            "retention": retention(agent),
        }
        for name, figure in figures.items():
            figure.savefig(given.out / f"zoo-{name}.png", dpi=90)


if __name__ == "__main__":
    main()
