"""evosoma report"""

from typing import Annotated

from typer import Argument, Option

import evosoma
from evosoma.cli import options


def report(
    folders: Annotated[list[str], Argument(metavar="DIR...", help="Runs, studies, or folders that hold them.")],
    out: Annotated[
        str | None, Option(metavar="FILE.html", help="By default report.html in DIR or, for several, a new file here.")
    ] = None,
    imports: options.Imports = None,
    as_json: options.AsJson = False,
) -> str:
    """Write one HTML page of curves, figures and results.

    The runs may still be going. The figures are also saved as PNG and SVG, in FILE-figures.
    """
    made = evosoma.report(*folders, out=out)
    return options.to_json({"report": made.path, "figures": made.figures}) if as_json else str(made.path)
