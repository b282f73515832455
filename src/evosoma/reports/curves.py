"""Training curves over seeds, from the logs."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from evosoma.common.palette import BLUE, GREY, INK, SERIES, VERMILION
from evosoma.reports.charts import Chart, legend_below, panels, wrapped
from evosoma.reports.groups import Group
from evosoma.reports.published import published

POINTS = 400  # the most along a curve


def binned(group: Group, values: list[np.ndarray], points: int = POINTS) -> tuple[np.ndarray, np.ndarray]:
    """Generations, and for each run the mean of its values near each, or NaN. Spans without any value are left out."""
    generations = [run.log["generation"] for run in group.runs]
    known = np.unique(np.concatenate([x[~np.isnan(y)] for x, y in zip(generations, values)]))
    spans = np.array_split(known, min(points, len(known))) if len(known) else []
    starts, means = [span[0] for span in spans], []
    for x, y in zip(generations, values):
        span, y = np.searchsorted(starts, x[~np.isnan(y)], "right") - 1, y[~np.isnan(y)]
        counts = np.bincount(span, minlength=len(spans))
        means.append(np.bincount(span, y, len(spans)) / np.where(counts, counts, np.nan))
    return np.array([span.mean() for span in spans]), np.array(means)


def over_seeds(axes: Axes, x: np.ndarray, runs: np.ndarray, colour: str, label: str, **looks: Any) -> None:
    """The mean as a line, and a band from the lowest run to the highest."""
    if len(x):
        axes.fill_between(x, np.nanmin(runs, axis=0), np.nanmax(runs, axis=0), color=colour, alpha=0.16, linewidth=0)
        axes.plot(x, np.nanmean(runs, axis=0), color=colour, label=label, marker="o" * (len(x) == 1), **looks)


def by_generation(axes: Axes, name: str, title: str) -> None:
    axes.set(xlabel="generation", ylabel=name, title=title)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def _training(axes: Axes, group: Group) -> None:
    x, means = binned(group, [run.column("mean") for run in group.runs])
    _, squares = binned(group, [run.column("mean") ** 2 + np.nan_to_num(run.column("std")) ** 2 for run in group.runs])
    mean = np.nanmean(means, axis=0)
    spread = np.sqrt(np.maximum(np.nanmean(squares, axis=0) - mean**2, 0))
    axes.fill_between(x, mean - spread, mean + spread, color=BLUE, alpha=0.16, linewidth=0)
    axes.plot(x, mean, color=BLUE, linewidth=1.3, marker="o" * (len(x) == 1), label="population: mean ± s.d.")
    x, scores = binned(group, [run.column("validation") for run in group.runs], POINTS // 4)
    if len(scores) > 1 and len(x):
        lines = axes.plot(x, scores.T, color=VERMILION, linewidth=0.6, alpha=0.5)
        lines[0].set_label("validation: each seed")
    axes.plot(x, np.nanmean(scores, axis=0), "o-", color=VERMILION, linewidth=1.2, markersize=2.5, label="validation")
    x, scores = binned(group, [run.column("judged") for run in group.runs])
    if len(x):
        axes.plot(np.tile(x, len(scores)), scores.ravel(), "D", color=INK, markersize=3.5, label="in Gymnasium")
    if paper := published(group):
        axes.axhline(paper.mean, color=GREY, linestyle="--", linewidth=1, label="published")


def training(groups: list[Group]) -> Chart:
    columns = 2 if len(groups) <= 4 else 3
    figure, grid = panels(len(groups), columns, 3.4 if len(groups) <= 2 else 2.7, sharey=True)
    for index, (axes, group) in enumerate(zip(grid, groups)):
        _training(axes, group)
        seeds = f" · {len(group.runs)} seeds" * (len(group.runs) > 1)
        by_generation(
            axes, "" if index % columns else f"{group.task} score", wrapped(group.label + seeds, 90 // columns)
        )
    legend_below(figure)
    caption = (
        "The population's fitness in training, pooled over the seeds, and on top the score of the search's current "
        "solution on validation episodes."
    )
    return Chart("training", "Training curves", caption, figure)


def comparison(groups: list[Group]) -> Chart:
    figure, (axes,) = panels(1, 1, 3.6 + 0.07 * len(groups))
    styles = itertools.cycle(itertools.product(("-", "--", ":", "-."), SERIES))
    for group, (dashes, colour) in zip(groups, styles):
        x, scores = binned(group, [run.column("champion") for run in group.runs])
        longest = max(group.runs, key=lambda run: len(run.log["generation"]))
        if len(x):
            episodes = np.interp(x, longest.log["generation"], longest.column("episodes"))
            over_seeds(axes, episodes, scores, colour, wrapped(group.label, 34), linestyle=dashes)
    axes.set(xlabel="training episodes", ylabel=f"{groups[0].task} score of the champion")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    legend_below(figure, 3 if max(len(group.label) for group in groups) > 18 else 5)
    caption = "The best score so far on validation episodes: the mean over the seeds, and their range."
    return Chart("comparison", "At equal budgets", caption, figure)
