"""The grid of an agent's activation and state curves, and the count of their shapes."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evosoma.common.palette import BLUE, GREY, INK, ORANGE, PAPER, RULE, SKY, TINT, VERMILION, layer_names
from evosoma.reports.charts import WIDTH, Chart, legend_below, panels, wrapped
from evosoma.views.network.shapes import OSCILLATING_TURNS, SHAPES, TOLERANCE, Curves

MOST_NEURONS = 1024  # shown of a layer
BINS = 50  # A curve is drawn as the band that it covers in each, so that a fast oscillation fills an area.
EDGE, HEADING, FOOT = 0.12, 0.42, 0.5  # inches
ASPECT, GUTTER = 0.8, 0.08  # of a cell's width


def _draw_layer(axes: Axes, layer: Curves, top: float) -> float:
    """In inches, with y downwards. It gives the layer's bottom."""
    count = min(len(layer.shapes), MOST_NEURONS)
    columns = 16 if count <= 128 else 32
    pitch = (WIDTH - 2 * EDGE) / columns * np.array([1, ASPECT])
    row, column = np.divmod(np.arange(count), columns)
    corners, size = (np.c_[column, row] * pitch + [EDGE, top])[:, None], pitch - GUTTER * pitch[0]
    cells, crosses = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]), np.array([[[0, 0.5], [1, 0.5]], [[0.5, 0], [0.5, 1]]])
    axes.add_collection(PolyCollection(list(corners + size * cells), color=TINT, linewidth=0))
    lines = np.concatenate([corners + size * line for line in crosses])
    axes.add_collection(LineCollection(list(lines), color=PAPER, linewidth=0.8, zorder=1))
    values = np.nan_to_num(np.concatenate([layer.states, layer.outputs[None]])[..., :count])
    values /= np.maximum(abs(values).max(axis=1, keepdims=True), 1)
    x = np.linspace(0.02, 0.98, BINS)
    for curve, colour in zip(values, [ORANGE] * len(layer.states) + [BLUE]):
        bins = curve.T.reshape(count, BINS, -1)
        rough = abs(np.diff(bins)).sum(axis=2) > 2 * np.ptp(bins, axis=2)
        high, low = (np.where(rough, end, bins.mean(axis=2)) for end in (bins.max(axis=2), bins.min(axis=2)))
        outline = np.stack(np.broadcast_arrays(np.r_[x, x[::-1]], 0.5 - 0.45 * np.c_[high, low[:, ::-1]]), axis=-1)
        looks = {"facecolor": (colour, 0.45), "edgecolor": colour, "linewidth": 1.1 if columns == 16 else 0.7}
        axes.add_collection(PolyCollection(list(corners + size * outline), joinstyle="round", **looks))  # type: ignore[arg-type]
    return top + math.ceil(count / columns) * pitch[1]


def activations(label: str, name: str, layers: list[Curves]) -> Chart:
    figure = Figure()
    axes, top = figure.add_axes((0, 0, 1, 1)), 0.0
    for heading, layer in zip(layer_names(len(layers)), layers):
        if neurons := len(layer.shapes):
            top += HEADING
            counts = ", ".join(f"{count:,} {shape}" for shape, count in layer.counts().items() if count)
            cut = f" (the first {MOST_NEURONS:,} are shown)" * (neurons > MOST_NEURONS)
            axes.text(EDGE, top - 0.1, heading, fontsize=11, fontweight="bold")
            axes.text(EDGE + 1.45, top - 0.1, counts + cut, color=GREY)
            top = _draw_layer(axes, layer, top)
    scales = "Each cell is one neuron. Across: its input, rising from −3 to 3. Up: −1 to 1."
    axes.text(EDGE, top + FOOT / 2, scales, va="center")
    kinds = [("output", BLUE), ("state", ORANGE)][: 1 + bool(len(layers[0].states))]
    axes.legend(
        handles=[Line2D([], [], color=colour, label=kind) for kind, colour in kinds], loc="lower right", ncols=2
    )
    axes.set(xlim=(0, WIDTH), ylim=(top + FOOT, 0))
    axes.set_axis_off()
    figure.set_size_inches(WIDTH, top + FOOT)
    caption = (
        f"The champion of {name}. Each neuron gets 1,000 rising inputs, from a state of zero. A filled area is a fast "
        "oscillation, and a curve that leaves ±1 is scaled to fit."
    )
    return Chart(f"activations {label}", f"Activation curves: {label}", caption, figure)


def diversity(counts: dict[str, np.ndarray]) -> Chart:
    """`counts` has, for each label, a row for each champion and a column for each of SHAPES."""
    figure, (axes,) = panels(1, 1, 0.6 + 0.5 * len(counts))
    means = np.array([rows.mean(axis=0) for rows in counts.values()])
    shares, places = 100 * means / means.sum(axis=1, keepdims=True), np.arange(len(counts))
    inks = ((RULE, INK), (SKY, INK), (BLUE, PAPER), (VERMILION, PAPER))
    for shape, (fill, ink), mean, share, end in zip(SHAPES, inks, means.T, shares.T, shares.cumsum(axis=1).T):
        bars = axes.barh(places, share, 0.7, end - share, color=fill, edgecolor=PAPER, label=shape)
        numbers = [f"{count:,.0f}" if part > 2.5 else "" for count, part in zip(mean, share)]
        axes.bar_label(bars, numbers, label_type="center", color=ink)
    axes.set_yticks(places, [wrapped(label, 30) for label in counts], color=INK)
    axes.set(xlabel="share of all neurons (%)", xlim=(0, 100), ylim=(len(counts) - 0.5, -0.5))
    axes.grid(False)
    legend_below(figure)
    caption = (
        f"Neurons of each shape in a champion, as the mean over the seeds. A flat output stays within {TOLERANCE}; a "
        f"monotonic one never turns back by more than that; an oscillating one turns {OSCILLATING_TURNS} times or more."
    )
    return Chart("shapes", "Shapes of the neurons", caption, figure)
