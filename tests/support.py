"""What the tests of runs and commands share."""

import contextlib
import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from evosoma.cli import app

ROOT = Path(__file__).parents[1]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT / "src")}
POSIX = os.name == "posix"
posix_only = pytest.mark.skipif(not POSIX, reason="it needs the signals, forks or permissions of POSIX")
KILL, KILLED = (signal.SIGKILL, -9) if POSIX else (signal.SIGTERM, 1)
"""The signal that ends a process at once, and the status that it leaves."""
TINY = {
    "brain.hidden": [7, 5],
    "task.steps": 60,
    "warmup": [],
    "search.population": 10,
    "validation.every": 3,
    "validation.episodes": 5,
}


def flags(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value!r}")]


def command(*words):
    """Run the command line in this process. A traceback fails the test."""
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def results(*words):
    done = command(*words, "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*words, status=2):
    """The one message of a command that fails."""
    done = command(*words)
    assert (done.exit_code, done.stdout) == (status, ""), done.stderr
    assert done.stderr.count("evosoma: ") == 1
    return done.stderr.splitlines()[-1]


def launch(*words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "env": ENVIRONMENT}
    # A shell starts a background job with Ctrl-C ignored, and children inherit that.
    if POSIX:
        pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen([sys.executable, "-m", "evosoma", *map(str, words)], **(pipes | options))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


def log(run):
    """Its rows, without the one column that depends on the clock."""
    with contextlib.suppress(FileNotFoundError), (Path(run) / "log.csv").open() as file:
        return [{key: value for key, value in row.items() if key != "seconds"} for row in csv.DictReader(file)]
    return []


def genome(run):
    with np.load(Path(run) / "champion.npz") as archive:
        return archive["genome"].tobytes()
