"""What each released format stored, in tests/formats. Those files are never made again: add a folder for a new one."""

import shutil

import pytest
from support import ROOT, log, results

import evosoma
from evosoma.runs.experiment import Experiment
from evosoma.runs.files import FORMAT, read_experiment, read_toml
from evosoma.runs.recipes import dotted
from evosoma.runs.training import prepare

EXPERIMENTS = sorted([*ROOT.glob("tests/formats/*/experiments/*.toml"), *ROOT.glob("src/evosoma/pretrained/*.toml")])


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, workplace):
    return shutil.copytree(ROOT / "tests" / "formats" / str(request.param), workplace / "stored")


@pytest.mark.parametrize("task", ["swingup", "zoo"])
def test_a_stored_run_scores_resumes_and_repeats(stored, task):
    run, before = stored / task, log(stored / task)
    assert evosoma.evaluate(run, validation=True).mean == pytest.approx(evosoma.load(run).score.mean, rel=1e-3)
    assert results("resume", run, "--generations", len(before) + 2)["generations"] == len(before) + 2
    assert log(run)[:-2] == before
    again = results("train", run / "experiment.toml", "--generations", 1)["run"]
    assert float(log(again)[0]["mean"]) == pytest.approx(float(before[0]["mean"]), rel=1e-2)


@pytest.mark.parametrize("file", EXPERIMENTS, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_todays_recipe_adds_nothing_to_a_stored_experiment(file):
    table = dict(dotted(prepare(read_experiment(file), {}, file.parent)[0].table()))
    stored = dict(dotted(Experiment({k: v for k, v in read_experiment(file).items() if k != "format"}).table()))
    assert table == stored and all(
        table[key] == value for key, value in dotted(read_toml(file)) if value != {} and key != "warmup"
    )


def test_a_stored_study_gives_its_table_without_training_again(stored):
    before = (stored / "study" / "results.csv").read_text()
    (row,) = results("study", stored / "study" / "study.toml", "--out", stored / "study")["rows"]
    assert f",{row['seconds']}," in before and (stored / "study" / "results.csv").read_text() == before


def test_a_resume_that_fails_before_its_first_checkpoint_can_be_repeated(stored):
    run = stored / "swingup"
    old = {name: (run / name).read_bytes() for name in ("checkpoint.npz", "log.csv", "champion.npz")}
    evosoma.resume(run, generations=5, progress=False)
    for name, content in old.items():
        (run / name).write_bytes(content)
    assert evosoma.resume(run, progress=False).generations == 5
