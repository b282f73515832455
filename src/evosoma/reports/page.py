"""Choose the figures for each task, and put the page together."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import jinja2
import numpy as np

from evosoma.brains.network.network import Network
from evosoma.brains.spiking import SpikingBrain
from evosoma.errors import InputError
from evosoma.outputs import destination, slug
from evosoma.reports import activations, curves, results, shapes, wiring, zoo
from evosoma.reports.charts import Chart, styled
from evosoma.reports.groups import Group, by_task
from evosoma.reports.sources import Sources, names_of, printable, read
from evosoma.runs.files import about, replacing, writing
from evosoma.version import __version__

Location = str | os.PathLike[str]
OPEN_FIGURES = 8  # of a task; later ones start folded


@dataclass(frozen=True)
class Report:
    """The page, and the PNG and SVG files of its figures."""

    path: Path
    figures: list[Path]

    def __fspath__(self) -> str:
        return str(self.path)


class _Shown(NamedTuple):
    title: str
    caption: str
    file: str
    png: str


def _neuron_charts(groups: list[Group]) -> Iterator[Chart]:
    counts, grids = {}, []
    for group in groups:
        best = group.best
        if best and best.agent and isinstance(best.agent.brain, Network):
            layers = {run: shapes.curves(run.agent) for run in group.runs if run.agent}
            by_layer = [[list(layer.counts().values()) for layer in each] for each in layers.values()]
            counts[group.label] = np.sum(by_layer, axis=1)
            if best.agent.design.rule != "plain":  # Its curves are all one tanh, shifted.
                grids.append((group.label, best.name, layers[best]))
    if counts:
        yield activations.diversity(counts)
    yield from (activations.activations(*grid) for grid in grids)


def _zoo_charts(group: Group, sources: Sources) -> Iterator[Chart]:
    if any("movers" in run.log for run in group.runs):
        yield zoo.generations(group)
    best = group.best
    if best and best.agent and isinstance(best.agent.brain, SpikingBrain):
        with sources.noting(), about(best.name):
            yield zoo.arena(group)
            if projections := best.agent.brain.wiring(best.agent.genome):
                yield zoo.weights(group.label, best.name, best.agent)
                yield wiring.wiring(group.label, best.name, best.agent.brain, projections)


def _charts(groups: list[Group], sources: Sources) -> Iterator[Chart]:
    if logged := [group for group in groups if any(len(run.log["generation"]) for run in group.runs)]:
        yield curves.training(logged)
    if len(logged) > 1:
        yield curves.comparison(logged)
    yield from _neuron_charts(groups)
    for group in groups:
        yield from _zoo_charts(group, sources)


def _saved(tasks: dict[str, list[Group]], sources: Sources, folder: Path) -> tuple[dict[str, list[_Shown]], list[Path]]:
    sections: dict[str, list[_Shown]] = {task: [] for task in tasks}
    stems: list[Path] = []
    for task, groups in tasks.items():
        for chart in _charts(groups, sources):
            stem = folder / slug(f"{task} {chart.name}").lower()
            stems.append(stem.with_name(f"{stem.name}-{len(stems)}") if stem in stems else stem)
            with writing(folder):
                folder.mkdir(exist_ok=True)
            sections[task].append(_Shown(chart.title, chart.caption, stems[-1].name, chart.save(stems[-1])))
    return sections, [stem.with_suffix(suffix) for stem in stems for suffix in (".png", ".svg")]


def report(*folders: Location | list[Location], out: Location | None = None) -> Report:
    """Write one self-contained page on runs and studies, finished or not, as `evosoma report` does."""
    given = (each for folder in folders for each in (folder if isinstance(folder, list | tuple) else [folder]))
    if not (paths := [Path(folder).expanduser() for folder in given]):
        raise InputError("there is nothing to report on; give the folder of a run or a study")
    sources = read(paths)
    path = destination(paths[0] / "report.html" if out is None and len(paths) == 1 else out, "report", [".html"])
    tasks, folder = by_task(sources.runs), path.with_name(f"{path.stem}-figures")
    groups = [group for each in tasks.values() for group in each]
    with styled():
        sections, figures = _saved(tasks, sources, folder)
    studies = [results.study(name, rows) for name, rows in sources.studies if rows]
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True, trim_blocks=True)
    page = templates.get_template("page.html").render(
        title=", ".join(names_of(paths)[:3]) + f" and {len(paths) - 3:,} more" * (len(paths) > 3),
        runs=len(sources.runs),
        notes=sources.notes,
        results=groups and results.results(groups),
        sections=sections,
        open_figures=OPEN_FIGURES,
        tables=[*studies, *([results.runs(groups)] if groups else [])],
        folder=printable(folder.name),
        version=__version__,
    )
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))
    return Report(path, figures)
