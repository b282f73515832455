"""EVOSOMA_DEBUG=1 is read at import, so these tests start other processes."""

import json
import subprocess
import sys

import pytest
from support import ENVIRONMENT, ROOT, flags, launch, posix_only

import evosoma

DEBUG = ENVIRONMENT | {"EVOSOMA_DEBUG": "1"}
SHORT = {
    "swingup": {"task.steps": 100},
    "walker": {"task.steps": 15},
    "car": {"task.steps": 40},
    "zoo": {"task.moves": 15},
}


@posix_only
def test_the_first_index_beyond_the_bounds_ends_the_process_and_the_last_within_does_not():
    ways = json.loads(subprocess.check_output([sys.executable, ROOT / "tests/simd/overruns.py"], env=DEBUG))
    for way, (within, (message, status)) in ways.items():
        assert (within, message[:22], status) == (["", 0], "evosoma: out-of-bounds", 1), way
    assert ways["pointer through a callback"][1][0] == (
        "evosoma: out-of-bounds write in __main__.fill: 4 bytes at offset 20, where the bounds hold 20"
    )


@pytest.mark.parametrize("task", SHORT)
def test_short_episodes_stay_within_bounds_and_score_as_without_checks(task):
    words = "evaluate", f"pretrained:{task}", "--twin", "--episodes", 17, *flags(SHORT[task]), "--json"
    with launch(*words, env=DEBUG) as process:
        stdout, stderr = process.communicate(timeout=500)
    assert process.returncode == 0, stderr
    here = evosoma.evaluate(f"pretrained:{task}", twin=True, episodes=17, settings=SHORT[task])
    assert json.loads(stdout)["returns"] == pytest.approx(here.returns, rel=0.005, abs=0.02)


def test_the_tests_marked_bounds_pass_in_debug_mode():
    words = sys.executable, "-m", "pytest", "-q", "-m", "bounds", "--capture=sys", "-p", "no:cacheprovider"
    done = subprocess.run(words, cwd=ROOT, env=DEBUG, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
