"""The zoo's figures: what evolution selected, what a life teaches, and how its weights move."""

from collections.abc import Iterator

import numpy as np
from matplotlib.colors import PowerNorm

from evosoma.brains.spiking.model import SpikingModel
from evosoma.common.palette import BLUE, GREEN, GREY, INK, ORANGE, RULE, VERMILION, spoken
from evosoma.common.seeds import Purpose, episode_seeds
from evosoma.reports.charts import Chart, legend_below, panels
from evosoma.reports.curves import binned, by_generation, over_seeds
from evosoma.reports.groups import Group
from evosoma.reports.sources import Sources, StoredRun
from evosoma.rollout.recording import record_life
from evosoma.runs.agent import Agent
from evosoma.runs.evaluation import evaluate
from evosoma.runs.files import about
from evosoma.runs.recipes import dotted
from evosoma.tasks.zoo.findings import GAIN, LEARNER, MOVER
from evosoma.tasks.zoo.kernels import TESTS

LIVES = 20  # that test a champion which no study has scored
SNAPSHOTS, SYNAPSES, PROJECTIONS = 50, 12, 24  # the most that the figure of weights shows
_BARS = (
    (None, "before", "before life", RULE, ""),
    (None, "after", "after life", BLUE, ""),
    ("no-stdp", "after", "after life with fixed weights", ORANGE, "//"),
    ("no-feedback", "after", "after life without reward or pain", GREEN, ".."),
)


def generations(group: Group) -> Chart:
    figure, (left, right) = panels(2, 2, 3.0, sharey=True)
    lines = (
        (left, "movers", "movers", GREY, "--"),
        (left, "learners", "learners", VERMILION, "-"),
        (right, "arena_before", "before life", ORANGE, "--"),
        (right, "arena_after", "after life", BLUE, "-"),
    )
    for axes, column, label, colour, dashes in lines:
        over_seeds(
            axes, *binned(group, [run.column(column) for run in group.runs], 100), colour, label, linestyle=dashes
        )
    by_generation(left, "share of lives", "Movers and learners")
    by_generation(right, "arena score", "Innate and learned skill")
    right.set_ylim(-0.03, 1.03)
    right.tick_params(labelleft=True)
    legend_below(figure)
    caption = (
        f"The whole population: the mean over the seeds, and their range. A mover advances in {MOVER:.0%} of its moves "
        f"or more. A learner ends its life with an arena score of at least {LEARNER}, having gained {GAIN} or more."
    )
    return Chart(f"generations {group.label}", f"By generation: {group.label}", caption, figure)


def _arena_scores(run: StoredRun) -> list[list[float]]:
    """For each bar, each animal's. What a study has measured is not played again."""
    assert run.agent
    measures, scores = dict(run.measures), []
    for control, when, *_ in _BARS:
        if control == "no-stdp":  # A network without plastic weights is its own control.
            control = next(iter(run.agent.config.controls()), None)
        prefix = f"{control}: " if control else ""
        if f"{prefix}{when}.{TESTS[-1]}" not in measures:
            measures |= dotted(evaluate(run.agent, episodes=LIVES, control=control).findings, prefix)
        scores.append([measures[f"{prefix}{when}.{animal}"] for animal in TESTS])
    return scores


def arena(group: Group) -> Chart:
    scores = np.array([_arena_scores(run) for run in group.runs if run.agent])
    scores = np.concatenate([scores, scores.min(axis=2, keepdims=True)], axis=2)
    figure, (axes,) = panels(1, 1, 3.0)
    for index, (*_, label, colour, hatch) in enumerate(_BARS):
        x, values = np.arange(len(TESTS) + 1) + 0.2 * index - 0.3, scores[:, index]
        axes.bar(x, values.mean(axis=0), 0.19, color=colour, hatch=hatch, edgecolor="white", label=label)
        if len(values) > 1:
            axes.plot(x + np.linspace(-0.05, 0.05, len(values))[:, None], values, "o", color=INK, markersize=3)
        for place, mean, top in zip(x, values.mean(axis=0), values.max(axis=0)):
            axes.text(place, top + 0.03, f"{mean:.2f}", ha="center", fontsize=8)
    labels = [
        "eats a prey ahead",
        "escapes a predator ahead",
        "eats a prey anywhere",
        "escapes one anywhere",
        "skill: the lowest",
    ]
    axes.set_xticks(range(len(labels)), labels, color=INK)
    axes.set(ylabel="share of trials passed", ylim=(0, 1.12))
    axes.grid(False, axis="x")
    legend_below(figure)
    caption = (
        f"Each seed's champion in fresh lives: those of its study, or else {LIVES}. Bars are means over the seeds, and "
        "dots single seeds. It has learned where its score after life is above that before and both controls."
    )
    return Chart(f"arena {group.label}", f"The arena before and after life: {group.label}", caption, figure)


def weights(label: str, name: str, agent: Agent) -> Chart:
    every = max(1, getattr(agent.task, "moves", 0) // SNAPSHOTS)
    life = record_life(agent, episode_seeds(0, Purpose.TEST, 1).item(), weights_every=every, neurons=[])
    moves, (figure, (left, right)) = life.weight_moves, panels(2, 2, 4.2)
    synapses = np.concatenate([history.reshape(len(moves), -1) for history in life.weights], axis=1)
    ranked = np.argsort(abs(np.diff(synapses, axis=0)).sum(axis=0))
    ranks = (len(ranked) - 1) * (1 - np.linspace(0, 1, SYNAPSES) ** 3)
    for history in synapses[:, ranked[ranks.astype(int)]].T:
        kind, colour = ("excitatory", BLUE) if history[0] > 0 else ("inhibitory", VERMILION)
        left.plot(moves, history, color=colour, linewidth=1, alpha=0.8, label=kind)
    left.set(title="Single synapses", xlabel="move", ylabel="weight")
    changes = np.array([abs(np.diff(history, axis=0)).mean(axis=(1, 2)) for history in life.weights])
    shown = np.argsort(-changes.sum(axis=1))[
        np.unique(np.linspace(0, len(changes) - 1, PROJECTIONS).round().astype(int))
    ]
    mesh = right.pcolormesh(
        moves, np.arange(len(shown) + 1), changes[shown], cmap="Blues", norm=PowerNorm(0.5, 0), rasterized=True
    )
    names = [spoken(f"{life.wiring[index].source} → {life.wiring[index].target}") for index in shown]
    right.set_yticks(np.arange(len(shown)) + 0.5, names, fontsize=8, color=INK)
    right.set(title="Projections", xlabel="move", ylim=(len(shown), 0))
    figure.colorbar(mesh, label=f"mean change of a weight in {every} move{'s' * (every > 1)}")
    legend_below(figure)
    caption = (
        f"One fresh life of the champion of {name}. Both panels sample the whole range, from the weights that change "
        "most to those that change least."
    )
    return Chart(f"weights {label}", f"Weights over one life: {label}", caption, figure)


def charts(groups: list[Group], sources: Sources) -> Iterator[Chart]:
    for group in groups:
        if any("movers" in run.log for run in group.runs):
            yield generations(group)
        if (best := group.best) and best.agent:
            with sources.noting(), about(best.name):
                yield arena(group)
                if isinstance(best.agent.brain, SpikingModel) and best.agent.brain.wiring(best.agent.genome):
                    yield weights(group.label, best.name, best.agent)
