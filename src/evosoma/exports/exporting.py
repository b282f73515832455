"""Write an agent's ONNX file."""

import importlib.util
import json
import os
from pathlib import Path

from evosoma.common.outputs import destination
from evosoma.errors import InputError
from evosoma.runs.agent import Agent, load
from evosoma.runs.files import replacing
from evosoma.version import __version__

USAGE = "An evosoma agent. Start each episode with a state of zeros, and then feed next_state back as state."


def export(agent: str | os.PathLike[str] | Agent, out: str | os.PathLike[str], accept_edits: bool = False) -> Path:
    """Write one step of an agent as an ONNX model, as `evosoma export` does, and give the file's path."""
    agent = load(agent, accept_edits)
    if importlib.util.find_spec("onnx") is None:
        raise InputError('exporting needs the package onnx; in evosoma\'s folder, run: pip install ".[onnx]"')
    from onnx.helper import set_model_props

    from evosoma.exports.step import Step

    step, path = Step(agent.brain, agent.genome), destination(out, "agent", [".onnx"])
    model = step.graph.model(producer_name="evosoma", producer_version=__version__, doc_string=USAGE)
    facts = {"state": step.layout, "experiment": agent.experiment}
    set_model_props(model, {name: json.dumps(value, default=str) for name, value in facts.items()})
    with replacing(path) as file:
        file.write(model.SerializeToString())
    return path
