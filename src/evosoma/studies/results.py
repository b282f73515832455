"""Which results a study's table may hold: those that are current, of runs that are alike."""

import hashlib
import json
from pathlib import Path
from typing import Any

from evosoma.errors import InputError
from evosoma.runs import code
from evosoma.runs.agent import CHAMPION
from evosoma.runs.folder import CHECKPOINT, Folder
from evosoma.runs.recipes import dotted
from evosoma.studies.plan import Cell

RESULT = "result.json"


def champion_hash(run: Path) -> str:
    return hashlib.sha256((run / CHAMPION).read_bytes()).hexdigest()[:20]


def current_result(run: Path) -> dict[str, Any] | None:
    """None if there is none, or if the run has gone on or has another champion since. It can always be made again."""
    try:
        result, tally = json.loads((run / RESULT).read_bytes()), Folder(run).read_checkpoint(header_only=True)[0].tally
        result["measures"] = {name: float(value) for name, value in result["measures"].items()}
        same = result["episodes"] == tally["episodes"] and result.get("champion", now := champion_hash(run)) == now
        return result if same else None
    except (OSError, InputError, ValueError, KeyError, TypeError, AttributeError):
        return None


def unlike(cell: Cell, study: Path) -> str | None:
    """What is wrong, if a cell's runs do not all have its limits, the same other settings and the same code."""
    runs = [run for seed in cell.seeds if ((run := study / cell.folder(seed)) / CHECKPOINT).exists()]
    headers = [Folder(run).read_checkpoint(header_only=True)[0] for run in runs]
    limits = {key.removeprefix("limits."): value for key, value in cell.settings.items() if key.startswith("limits.")}
    for run, header in zip(runs, headers):
        own, first = (dict(dotted(each.experiment)) for each in (header, headers[0]))
        keys = [
            key
            for key in own.keys() & first.keys() - {"seed", "brain.weight_seed", "imports"}
            if own[key] != first[key]
        ]
        if header.experiment.get("limits") != (limits or headers[0].experiment.get("limits")):
            keys = ["limits"]
        if code.edited(headers[0].user_code, header.user_code):
            keys = ["code"]
        if keys:
            return (
                f"{run} differs in its {min(keys)} from the other runs of its line, or from the study's file; "
                "move it out of the study's folder, and the study trains it again"
            )
    return None
