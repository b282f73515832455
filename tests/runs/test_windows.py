"""What differs on Windows, imitated so that it is tested on every system."""

import subprocess
from pathlib import Path

import pytest
from support import ENVIRONMENT, TINY, launch

import evosoma
from evosoma.runs import driver, files


def test_results_reach_a_pipe_whose_encoding_lacks_their_letters(workplace):
    evosoma.load("pretrained:swingup").save("δ.npz")
    for words in (["list"], ["watch", "δ.npz", "--steps", "1", "--out", "δ.mp4"]):
        with launch(
            *words, env=ENVIRONMENT | {"PYTHONIOENCODING": "cp1252"}, encoding="cp1252", stdin=subprocess.DEVNULL
        ) as process:
            stdout, stderr = process.communicate(timeout=120)
        assert process.returncode == 0 and stdout, stderr


@pytest.fixture
def open_files(workplace, monkeypatch):
    """The names of files that cannot be replaced."""
    names, replace = set(), Path.replace

    def refusing(draft, path):
        if path.name in names:
            error = PermissionError(13, "Access is denied")
            error.winerror = 5
            raise error
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(files, "READER_SECONDS", 0.01)
    monkeypatch.setattr(driver, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(driver, "CHECKPOINT_SHARE", 1e9)
    return names


def test_a_run_goes_on_while_its_champion_is_open_elsewhere(open_files, capsys):
    def read_for_a_while(row):
        open_files.add("champion.npz") if 1 < row["generation"] < 5 else open_files.clear()

    run = evosoma.train("swingup", settings=TINY, generations=6, callback=read_for_a_while)
    assert run.generations == 6 and "saves later" in capsys.readouterr().err


def test_a_champion_that_stays_open_is_written_by_resume(open_files):
    open_files.add("champion.npz")
    with pytest.raises(evosoma.EvosomaError, match=r"close any program.*evosoma resume"):
        evosoma.train("swingup", settings=TINY, generations=3, out="run")
    open_files.clear()
    assert evosoma.resume("run").score == evosoma.train("swingup", settings=TINY, generations=3).score
