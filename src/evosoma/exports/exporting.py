"""Write an agent's ONNX file."""

import importlib.util
import json
import os
from pathlib import Path

from evosoma.brains.network.network import Network
from evosoma.errors import InputError
from evosoma.outputs import destination
from evosoma.runs.agent import Agent, load
from evosoma.runs.files import replacing
from evosoma.version import __version__

USAGE = "An evosoma agent. Start each episode with a state of zeros, and then feed next_state back as state."


def export(agent: str | os.PathLike[str] | Agent, out: str | os.PathLike[str]) -> Path:
    """Write one step of an agent as an ONNX model, as `evosoma export` does, and give the file's path."""
    agent = load(agent)
    if not isinstance(agent.brain, Network):
        raise InputError(
            f'a "{agent.design.name}" agent cannot be exported: its spikes travel through a queue of delayed events '
            "and change its weights as they arrive, and ONNX has no operators for that; run it with evosoma.load"
        )
    if importlib.util.find_spec("onnx") is None:
        raise InputError("exporting needs the package onnx; in evosoma's folder, run: pip install '.[onnx]'")
    from onnx.helper import set_model_props

    from evosoma.exports.step import Step

    path, step = destination(out, "agent", [".onnx"]), Step(agent.brain, agent.genome)
    model = step.graph.model(producer_name="evosoma", producer_version=__version__, doc_string=USAGE)
    facts = {"state": step.layout, "experiment": agent.experiment}
    set_model_props(model, {name: json.dumps(value, default=str) for name, value in facts.items()})
    with replacing(path) as file:
        file.write(model.SerializeToString())
    return path
