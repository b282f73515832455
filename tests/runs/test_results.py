"""What a run has stored never gets worse, and says what it is."""

import datetime
import errno
import json
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from support import (
    ENVIRONMENT,
    ROOT,
    TINY,
    command,
    flags,
    genome,
    launch,
    log,
    posix_only,
    refusal,
    results,
    wait_until,
)

import evosoma
from evosoma.common.figures import with_error
from evosoma.runs.files import read_archive, read_toml

pytestmark = pytest.mark.usefixtures("workplace")
QUIET = {"progress": False, "workers": 1}
ERRATIC = TINY | {"validation.every": 4, "search.method": "openes", "search.rate": 1.0}  # Its scores rise and fall.


def interrupt(row):
    signal.raise_signal(signal.SIGINT)


def search_state(run):
    return {name: array.tobytes() for name, array in read_archive(run / "checkpoint.npz", "checkpoint", "")[1].items()}


def test_extending_and_stopping_a_run_never_replaces_its_champion_by_a_worse_one():
    scores = [evosoma.train("swingup", settings=ERRATIC, generations=2, out="run", **QUIET).score]
    for total in range(3, 20, 2):
        with pytest.raises(KeyboardInterrupt):
            evosoma.resume("run", generations=99, callback=interrupt, **QUIET)
        scores += [evosoma.load("run").score.mean, evosoma.resume("run", generations=total + 1, **QUIET).score]
    whole = evosoma.train("swingup", settings=ERRATIC, generations=20, **QUIET)
    assert scores == sorted(scores) and scores[-1] >= whole.score
    assert (log("run"), search_state(Path("run"))) == (log(whole), search_state(whole.path))


class Life(RuleBasedStateMachine):
    @initialize(seed=st.integers(0, 9), generations=st.integers(1, 5), brain=st.sampled_from(["recurrent", "same"]))
    def train(self, seed, generations, brain):
        self.home, self.best = Path(tempfile.mkdtemp(dir=".")), -math.inf
        options = {"settings": ERRATIC | {"brain.normalise": True}, "seed": seed, "brain": brain, **QUIET}
        self.run = evosoma.train("swingup", generations=generations, out=self.home / "0", **options).path

    def fresh_folder(self):
        return self.home / str(len(list(self.home.iterdir())))

    @rule(more=st.integers(0, 5))
    def extend(self, more):
        run = evosoma.resume(self.run, generations=len(log(self.run)) + more + 1, **QUIET)
        assert run.fresh == evosoma.evaluate(run, workers=1).mean

    @rule(after=st.integers(1, 4), by_signal=st.booleans())
    def stop(self, after, by_signal):
        last = len(log(self.run)) + after
        try:
            stop = interrupt if by_signal else bool
            evosoma.resume(
                self.run, generations=last + 9, callback=lambda row: row["generation"] >= last and stop(row), **QUIET
            )
        except KeyboardInterrupt:
            assert by_signal

    @rule()
    def resume(self):
        evosoma.resume(self.run, **QUIET)

    @rule()
    def copy(self):
        self.run = shutil.copytree(self.run, self.fresh_folder())

    @rule()
    def repeat(self):
        rows = log(self.run)
        again = evosoma.train(self.run / "experiment.toml", generations=len(rows), out=self.fresh_folder(), **QUIET)
        assert log(again) == rows

    @invariant()
    def the_champion_is_no_worse_and_scores_what_it_says(self):
        score, rows = evosoma.load(self.run).score.mean, log(self.run)
        assert score >= max(self.best, float(rows[-1]["champion"]))
        assert score == evosoma.evaluate(self.run, validation=True, workers=1).mean
        assert [int(row["generation"]) for row in rows] == list(range(1, len(rows) + 1))
        self.best = score


TestLife = Life.TestCase
TestLife.settings = settings(max_examples=12, stateful_step_count=8)


def test_init_from_keeps_the_parent_as_its_first_champion_and_starts_gently():
    short = {"search.population": 16, "validation.episodes": 16}
    child = evosoma.train(
        "swingup", init_from="pretrained:swingup", settings=short | {"search.rate": 5.0}, generations=3
    )
    assert child.agent.score.generation == 0 and genome(child) == evosoma.load("pretrained:swingup").genome.tobytes()
    gentle = evosoma.train("swingup", init_from="pretrained:swingup", settings=short, generations=1)
    assert (
        float(log(gentle)[0]["mean"]) > 700 and read_toml(gentle.path / "experiment.toml")["training"]["horizon"] == []
    )


@pytest.mark.parametrize("limit", ["--episodes 20", "--steps 100", "--minutes 1e-9", "--generations 2"])
def test_a_limit_below_the_total_so_far_is_refused(limit):
    run = evosoma.train("swingup", settings=TINY, generations=4, **QUIET).path
    before = (run / "experiment.toml").read_bytes()
    assert "is the total; give more" in refusal("resume", run, *limit.split())
    assert (run / "experiment.toml").read_bytes() == before


def test_steps_are_a_total():
    run = results("train", "swingup", *flags(TINY), "--steps", 1000)
    assert (run["ended_by"], run["steps"]) == ("steps", 1200)
    assert results("resume", run["run"])["steps"] == 1200
    assert results("resume", run["run"], "--steps", 2000)["steps"] == 2400


def test_any_argument_reaches_the_environment_unchanged_after_resume_and_repeat(workplace):
    shutil.copy(ROOT / "tests" / "environments.py", "mine.py")
    value = {"day": datetime.date(2024, 1, 2), "gap": math.nan, "none": None, "file": Path("a/b"), "size": (2, [3.0])}
    small = TINY | {"task.steps": 1, "task.arguments.value": value, "task.arguments.expected": repr(value)}
    run = evosoma.train("mine:Picky-v0", settings=small, generations=1, **QUIET)
    assert evosoma.resume(run, generations=2, **QUIET).fresh == 1
    assert evosoma.train(run.path / "experiment.toml", **QUIET).fresh == evosoma.evaluate(run, workers=1).mean == 1
    with pytest.raises(evosoma.InputError, match="cannot be stored with a run"):
        evosoma.train("mine:Picky-v0", settings={"task.arguments.value": print}, out="never")
    assert not Path("never").exists()


def test_the_log_is_on_disk_before_its_checkpoint(monkeypatch):
    synced, fsync = [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: (synced.append(os.fstat(file).st_ino), fsync(file)))
    run = evosoma.train("swingup", settings=TINY, generations=2, **QUIET).path
    last = max(i for i, inode in enumerate(synced) if inode == (run / "checkpoint.npz").stat().st_ino)
    assert synced[last - 1] == (run / "log.csv").stat().st_ino


@pytest.mark.parametrize("kept", [0, 2])
def test_a_gap_in_the_log_is_reported(kept):
    file = evosoma.train("swingup", settings=TINY, generations=3, out="run", **QUIET).path / "log.csv"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:kept]))
    assert f"from {max(kept, 1)} to 3" in command("resume", "run", "--generations", 4).stderr
    assert [row["generation"] for row in log("run")] == ["1"] * bool(kept) + ["4"]


def test_train_ends_with_a_fresh_score_and_its_standard_error():
    done = command("train", "swingup", *flags(TINY), "--generations", 2, "--out", "run")
    returns = np.array(evosoma.evaluate("run").returns)
    assert with_error(returns.mean(), returns.std(ddof=1) / 10) in done.stdout and "100 fresh episodes" in done.stdout
    assert results("resume", "run")["fresh"] == returns.mean()
    assert (with_error(0.955, 0.0), with_error(932.14, 0.62), with_error(1.0, 2e-5)) == (
        "0.9550 +- 0.0000",
        "932.1 +- 0.6",
        "1.00000 +- 0.00002",
    )


@pytest.mark.parametrize("answer", [np.True_, 1, "stop"])
def test_any_true_value_from_a_callback_ends_the_run(answer):
    assert evosoma.train("swingup", settings=TINY, generations=9, callback=lambda row: answer, **QUIET).generations == 1


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS])
def test_a_disk_without_locks_trains_with_a_note(monkeypatch, number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    done = command("train", "swingup", *flags(TINY), "--generations", 1)
    assert done.exit_code == 0 and "space" not in done.stderr


@posix_only
def test_a_file_that_is_held_open_and_a_failing_ffmpeg_are_not_blamed_on_free_space(monkeypatch):
    run = evosoma.train("swingup", settings=TINY, generations=1, **QUIET).path
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", shutil.which("false"))
    assert "space" not in (message := refusal("watch", run, status=1)) and "status 1" in message

    def refuse(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(Path, "replace", refuse)
    assert "space" not in (message := refusal("resume", run, status=1)) and "has it open" in message


@pytest.mark.parametrize(
    "change",
    [
        {
            "spaces": [
                {
                    "kind": "tuple",
                    "parts": [{"kind": "box", "low": 0, "high": 1, "shape": [2**26], "dtype": "float64"}] * 40,
                }
            ]
            * 2
        },
        {"spaces": [{"kind": "box", "low": 0, "high": 1, "shape": [4096, 4096, 3], "dtype": "float64"}] * 2},
        {"experiment": {"task": {}, "search": {}, "brain": {"name": "simple", "hidden": [4096] * 3}}},
    ],
    ids=["spaces", "picture", "weights"],
)
def test_a_small_file_never_takes_much_memory(change):
    header = read_archive(ROOT / "tests/formats/1/swingup/champion.npz", "agent", "")[0] | change
    np.savez_compressed("small.npz", header=np.frombuffer(json.dumps(header).encode(), np.uint8))
    script = "import evosoma, tracemalloc\nload = evosoma.load\ntracemalloc.start()\ntry: load('small.npz')\n"
    script += "except evosoma.InputError: print(tracemalloc.get_traced_memory()[1])"
    assert int(subprocess.check_output([sys.executable, "-c", script], env=ENVIRONMENT)) < 50e6


@posix_only
def test_sigterm_ends_a_video_with_130_and_leaves_no_temporary_files(workplace):
    (workplace / "tmp").mkdir()
    with launch("watch", "pretrained:swingup", env=ENVIRONMENT | {"TMPDIR": str(workplace / "tmp")}) as process:
        wait_until(lambda: list(workplace.glob("tmp/*/video.mp4")))
        process.terminate()
        _, stderr = process.communicate(timeout=60)
    assert process.returncode == 130 and "Traceback" not in stderr
    assert [path.name for path in workplace.rglob("*")] == ["tmp"]


def test_a_report_leaves_a_page_of_the_users_alone():
    run = evosoma.train("swingup", settings=TINY, generations=1, **QUIET).path
    (run / "report.html").write_text("mine")
    assert evosoma.report(run).path == Path("report.html") and (run / "report.html").read_text() == "mine"


def test_a_search_from_a_good_parent_stays_as_good():
    run = evosoma.train("swingup", init_from="pretrained:swingup", generations=50, **QUIET)
    assert run.log["validation"][-1] > run.log["validation"][0] - 12  # Each episode that fails costs about 3.6.


def test_an_unvalidated_first_generation_is_the_champion_until_a_validation(workplace):
    def stop(row):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evosoma.train("swingup", settings=TINY | {"validation.first": False}, out="run", callback=stop)
    assert evosoma.load("run").score.mean is None
    late, usual = evosoma.resume("run", generations=3), evosoma.train("swingup", settings=TINY, generations=3)
    assert np.isnan(late.log["validation"][0]) and late.score == usual.log["validation"][2]
