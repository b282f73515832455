"""A spiking champion's projections: as a diagram or, where that would be a tangle, as a matrix."""

from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from evosoma.brains.spiking.genome import START_WEIGHT
from evosoma.brains.spiking.model import Projection, SpikingModel
from evosoma.common.palette import BLUE, GREY, INK, PAPER, TINT, VERMILION, spoken
from evosoma.reports.charts import Chart, panels

MOST_IN_DIAGRAM = 80  # projections
FAINT = 0.18
_SIGNS = {True: ("excitatory", BLUE, "-|>", ">"), False: ("inhibitory", VERMILION, "|-|,widthA=0,widthB=0.35", "s")}


def _reaching(projections: list[Projection], motors: list[str]) -> set[str]:
    """The motors, and all that has a path to one."""
    reached = set(motors)
    while more := {source for source, target, _ in projections if target in reached} - reached:
        reached |= more
    return reached


def _diagram(axes: Axes, brain: SpikingModel, projections: list[Projection], reaching: set[str]) -> None:
    used = {name for projection in projections for name in projection[:2]}
    internal = [name for name in brain.targets[: brain.config.assemblies] if name in used]
    angles = np.pi / 2 + 0.3 + np.linspace(0, 2 * np.pi, len(internal), endpoint=False)
    places = dict(zip(internal, np.c_[1.9 * np.cos(angles), 1.75 * np.sin(angles)]))
    for names, x, reach, side in (
        (list(brain.sensors), -4.2, 2, "right"),
        (brain.targets[brain.config.assemblies :], 4.2, 1.3, "left"),
    ):
        for name, y in zip(names, np.linspace(reach, -reach, len(names))):
            places[name] = np.array([x, y])
            axes.plot(x, y, "o", color=INK if name in reaching & used else GREY, markersize=7)
            axes.text(1.04 * x, y, spoken(name), ha=side, va="center")
    for name in internal:
        axes.plot(
            *places[name], "o", markersize=26, color=TINT, markeredgecolor=INK if name in reaching else GREY, zorder=3
        )
        axes.text(
            places[name][0], places[name][1], name.rpartition("_")[2], ha="center", va="center", fontweight="bold"
        )
    for (source, target, weight), count in Counter(projections).items():
        strength = count * abs(weight) / START_WEIGHT
        _, colour, head, _ = _SIGNS[weight > 0]
        start, end, bend = places[source], places[target], 0.12 if weight > 0 else 0.24
        gaps = [15 if name in internal else 6 for name in (source, target)]
        if source == target:  # A loop on the ring's outer side.
            out = start / np.linalg.norm(start)
            across = 0.13 * np.array([-out[1], out[0]])
            start, end, bend, gaps = start + 0.2 * out - across, start + 0.2 * out + across, 1.6 + 5 * bend, [0, 0]
        arrow = FancyArrowPatch(
            start, end, arrowstyle=head, connectionstyle=f"arc3,rad={bend}", shrinkA=gaps[0], shrinkB=gaps[1]
        )
        arrow.set(
            color=colour, linewidth=1.3 * min(strength, 4), mutation_scale=13, alpha=1 if target in reaching else FAINT
        )
        axes.add_patch(arrow)
    axes.set(xlim=(-5.6, 5.4), ylim=(-2.45, 2.45), aspect="equal")
    axes.set_axis_off()


def _matrix(axes: Axes, brain: SpikingModel, projections: list[Projection], reaching: set[str]) -> None:
    for excites, (_, colour, _, marker) in _SIGNS.items():
        if alike := [projection for projection in projections if (projection.weight > 0) == excites]:
            x = [brain.sources.index(projection.source) for projection in alike]
            y = [brain.targets.index(projection.target) for projection in alike]
            shades = [1 if projection.target in reaching else FAINT for projection in alike]
            sizes = [22 * min(abs(projection.weight) / START_WEIGHT, 3) for projection in alike]
            axes.scatter(x, y, sizes, colour, marker=marker, alpha=shades, edgecolors=PAPER, linewidths=0.3)  # type: ignore[arg-type]
    step = -(-brain.config.assemblies // 10)
    for axis, names, first in ((axes.xaxis, brain.sources, len(brain.sensors)), (axes.yaxis, brain.targets, 0)):
        ticks = range(first, first + brain.config.assemblies, step)
        axis.set_ticks(ticks, [names[tick].rpartition("_")[2] for tick in ticks])
    axes.axvspan(-1, len(brain.sensors) - 0.5, color=TINT, zorder=0)
    axes.axhspan(brain.config.assemblies - 0.5, len(brain.targets), color=TINT, zorder=0)
    axes.set(xlabel="from: the sensors (shaded), then each assembly", xlim=(-1, len(brain.sources)))
    axes.set(ylabel="to: each assembly, then the motors (shaded)", ylim=(-1, len(brain.targets)))


def wiring(label: str, name: str, brain: SpikingModel, projections: list[Projection]) -> Chart:
    small = len(projections) <= MOST_IN_DIAGRAM
    figure, (axes,) = panels(1, 1, 4.4 if small else 7)
    (_diagram if small else _matrix)(
        axes, brain, projections, _reaching(projections, brain.targets[brain.config.assemblies :])
    )
    handles = [
        Line2D([], [], color=colour, marker=marker if excites or not small else "|", linewidth=small, label=kind)
        for excites, (kind, colour, _, marker) in _SIGNS.items()
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=2)
    caption = f"The {len(projections):,} projections of the champion of {name}. A faint one has no path to a motor."
    caption += " Numbered circles are assemblies, and a thicker arrow is a stronger projection." * small
    return Chart(f"wiring {label}", f"Wiring: {label}", caption, figure)
