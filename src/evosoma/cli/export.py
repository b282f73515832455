"""evosoma export"""

from typing import Annotated

from typer import Option

import evosoma
from evosoma.cli import options


def export(
    agent: options.AgentSource,
    out: Annotated[str, Option(metavar="FILE.onnx", help="The model to write.")],
    accept_edits: options.AcceptEdits = False,
    imports: options.Imports = None,
    as_json: options.AsJson = False,
) -> str:
    """Write an agent as an ONNX model that runs without evosoma."""
    path = evosoma.export(agent, out, accept_edits)
    return options.to_json({"model": path}) if as_json else str(path)
