"""evosoma study"""

from typing import Annotated

from typer import Argument, Option

import evosoma
from evosoma.cli import options


def study(
    source: Annotated[str, Argument(metavar="STUDY", help="The name of a shipped study, or a FILE.toml.")],
    out: Annotated[str | None, Option(metavar="DIR", help="Its folder; by default runs/NAME.")] = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    imports: options.Imports = None,
    as_json: options.AsJson = False,
) -> str:
    """Train and compare a grid of tasks, brains, settings and seeds.

    Given again, the same command does only what is missing.
    """
    from evosoma.studies.tables import as_text

    done = evosoma.study(source, out=out, workers=workers, cluster=cluster)
    differences = [each._asdict() | dict(zip(("mean", "low", "high"), each.mean)) for each in done.differences]
    return (
        options.to_json({"study": done.path, "rows": [row.plain() for row in done.rows], "differences": differences})
        if as_json
        else as_text(done.rows)
    )
