"""Choose the figures for each task, and put the page together."""

import html
import os
import pkgutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import jinja2

from evosoma.common.outputs import destination, slug
from evosoma.common.settings import look_up
from evosoma.errors import InputError
from evosoma.reports import curves, results
from evosoma.reports.charts import Chart, styled
from evosoma.reports.groups import Group, by_task
from evosoma.reports.sources import Sources, names_of, printable, read
from evosoma.reports.sweeps import sweeps
from evosoma.runs.files import replacing, writing
from evosoma.tasks import TASKS
from evosoma.version import __version__

Location = str | os.PathLike[str]
_SIGNATURE = b"Made by evosoma"
OPEN_FIGURES = 8  # of a task; later ones start folded


@dataclass(frozen=True)
class Report:
    """The page, and the PNG and SVG files of its figures."""

    path: Path
    figures: list[Path]

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_html_(self) -> str:
        """A notebook shows it."""
        page = html.escape(self.path.read_text("utf-8"))
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 80vh; border: 0"></iframe>'


class _Shown(NamedTuple):
    title: str
    caption: str
    file: str
    png: str


def _charts(groups: list[Group], sources: Sources) -> Iterator[Chart]:
    """Those of every task, and then those that the task and the brains name."""
    if logged := [group for group in groups if any(len(run.log["generation"]) for run in group.runs)]:
        yield curves.training(logged)
    if len(logged) > 1:
        yield curves.comparison(logged)
    for name, rows in sources.studies:
        yield from sweeps(name, [row for row in rows if printable(row.task) == groups[0].task])
    views: dict[str | None, list[Group]] = defaultdict(list)
    for group in groups:
        views[look_up("task", TASKS, group.task).charts if group.task in TASKS else None].append(group)
        views[group.best.agent.config.charts if group.best and group.best.agent else None].append(group)
    for view, shown in views.items():
        yield from pkgutil.resolve_name(view)(shown, sources) if view else ()


def _default_page(paths: list[Path]) -> Path | None:
    """report.html in the one folder, unless that is a file of the user's."""
    page = paths[0] / "report.html"
    return page if len(paths) == 1 and (not page.exists() or _SIGNATURE in page.read_bytes()) else None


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
    path = destination(_default_page(paths) if out is None else out, "report", [".html"])
    tasks, folder = by_task(sources.runs), path.with_name(f"{path.stem}-figures")
    groups = [group for each in tasks.values() for group in each]
    with styled():
        sections, figures = _saved(tasks, sources, folder)
    studies = [table for name, rows in sources.studies for table in results.study(name, rows)]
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
