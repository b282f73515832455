"""A figure with its words, the style that all share, and their files."""

import base64
import contextlib
import io
import math
import textwrap
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evosoma.common.palette import GREY, INK, RULE, TINT
from evosoma.runs.files import replacing

WIDTH = 10.0  # inches
_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": RULE,
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.formatter.useoffset": False,
    "grid.color": TINT,
    "legend.frameon": False,
    "savefig.dpi": 160,
    "svg.fonttype": "none",
    "svg.hashsalt": "evosoma",
    "text.color": INK,
    "text.parse_math": False,  # A dollar in a run's name is a dollar.
    "xtick.color": GREY,
    "ytick.color": GREY,
}


class Chart(NamedTuple):
    name: str
    title: str
    caption: str
    figure: Figure

    def save(self, stem: Path) -> str:
        """Write the PNG and the SVG, and give the PNG in base64."""
        png = io.BytesIO()
        self.figure.savefig(png, format="png")
        self.figure.set_layout_engine("none")
        with replacing(stem.with_suffix(".png")) as file:
            file.write(png.getvalue())
        with replacing(stem.with_suffix(".svg")) as file:
            self.figure.savefig(file, format="svg", metadata={"Date": None})
        return base64.b64encode(png.getvalue()).decode()


@contextlib.contextmanager
def styled() -> Iterator[None]:
    """Whatever the user's Matplotlib settings are, and leaving them as they were."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Mean of empty slice|All-NaN|Degrees of freedom")
        yield


def panels(count: int, columns: int, height: float, **sharing: Any) -> tuple[Figure, list[Axes]]:
    """`height` is that of a row, in inches."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure((WIDTH, 0.5 + height * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def wrapped(label: str, letters: int) -> str:
    return textwrap.fill(label, letters, max_lines=3, placeholder="…")


def legend_below(figure: Figure, columns: int = 5) -> None:
    """One entry for each label in the figure."""
    entries = {label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels())}
    if entries:
        figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)
