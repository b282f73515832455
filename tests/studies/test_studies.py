import csv
import io
import shutil

import numpy as np
import pytest
import tomli_w
from scipy import stats
from support import TINY, genome, launch, refusal, results, wait_until

import evosoma
from evosoma.runs import recipes
from evosoma.runs.files import read_toml
from evosoma.runs.training import prepare
from evosoma.studies import SHIPPED, statistics, tables
from evosoma.studies.plan import cells

pytestmark = pytest.mark.usefixtures("workplace")
GRID = {
    "tasks": ["swingup"],
    "brains": ["simple", "small"],
    "seeds": [0, 4],
    "episodes": 9,
    "settings": TINY | {"limits.generations": 150},
    "vary": {"search.sigma": [0.1, 0.3]},
}


def test_a_killed_study_resumes_to_the_results_of_single_runs(workplace):
    (workplace / "grid.toml").write_text(tomli_w.dumps(GRID))
    with launch("study", "grid.toml", "--out", "out", "--workers", 2) as process:
        wait_until(lambda: len(list(workplace.glob("out/*/result.json"))) > 1)
        process.kill()
        process.communicate(timeout=60)
    finished = {path: path.stat().st_mtime_ns for path in workplace.glob("out/*/result.json")}
    rows = results("study", "grid.toml", "--out", "out")["rows"]
    assert len(finished) < 8 and all(path.stat().st_mtime_ns == time for path, time in finished.items())
    assert [(row["brain"], row["settings"]) for row in rows] == [
        (brain, f"search.sigma={sigma}") for brain in ("simple", "small") for sigma in (0.1, 0.3)
    ]
    alone = evosoma.train("swingup", brain="small", seed=4, settings=GRID["settings"] | {"search.sigma": 0.3})
    assert genome(alone) == genome(workplace / "out" / cells(GRID)[-1].folder(4))
    assert rows[-1]["seed_4"] == evosoma.evaluate(alone, episodes=9).mean
    with (workplace / "out" / "results.csv").open() as file:
        assert [float(row["mean"]) for row in csv.DictReader(file)] == [row["mean"] for row in rows]
    assert (workplace / "out" / "results.md").read_text().count("\n") == 6 + 1 + 4  # and each sigma's difference


def test_a_gymnasium_run_with_spare_cores_equals_a_single_run(workplace):
    small = {"brain.hidden": [8], "search.population": 16, "validation.episodes": 8, "limits.generations": 3}
    small["task.twin"] = False
    grid = {"tasks": ["Pendulum-v1"], "seeds": [0], "episodes": 32, "settings": small}
    (workplace / "grid.toml").write_text(tomli_w.dumps(grid))
    (row,) = results("study", "grid.toml", "--out", "out", "--workers", 2)["rows"]
    alone = evosoma.train("Pendulum-v1", settings=small, workers=1)
    assert genome(workplace / "out" / cells(grid)[0].folder(0)) == genome(alone)
    assert row["seed_0"] == evosoma.evaluate(alone, episodes=32, workers=1).mean


def test_a_seed_that_is_added_after_its_recipe_changed_has_the_settings_of_the_others(workplace, monkeypatch):
    grid = {"tasks": ["swingup"], "seeds": [3], "episodes": 2, "settings": TINY | {"limits.generations": 2}}
    (workplace / "grid.toml").write_text(tomli_w.dumps(grid))
    evosoma.study("grid.toml", out="out", workers=1)
    alone = evosoma.train("swingup", seed=1, settings=grid["settings"])

    presets = shutil.copytree(recipes.PRESETS, workplace / "presets")
    (presets / "swingup.toml").write_text((presets / "swingup.toml").read_text().replace("rate = 0.045", "rate = 0.5"))
    monkeypatch.setattr(recipes, "PRESETS", presets)
    assert genome(evosoma.train("swingup", seed=1, settings=grid["settings"])) != genome(alone)
    (workplace / "grid.toml").write_text(tomli_w.dumps(grid | {"seeds": [1, 3]}))
    evosoma.study("grid.toml", out="out", workers=1)
    assert genome(workplace / "out" / cells(grid)[0].folder(1)) == genome(alone)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"brains": ["simple", "smal"]}, 'did you mean "small"?'),
        ({"seed": [1]}, 'did you mean "seeds"?'),
        ({"seeds": [1, 1]}, "twice"),
        ({"seeds": list(range(3000))}, "limit of 10,000 runs"),
        ({"vary": {"search.sigma": 0.1}}, "should be a list"),
        ({"vary": {"search.sigma": [0.1, -1.0]}}, "greater than 0"),
        ({"controls": ["no-stdp"]}, "has no control"),
    ],
)
def test_a_wrong_study_is_refused_before_any_run(workplace, change, message):
    (workplace / "grid.toml").write_text(tomli_w.dumps(GRID | change))
    assert message in refusal("study", "grid.toml")
    assert not (workplace / "runs").exists()


@pytest.mark.parametrize("name", SHIPPED)
def test_every_run_of_a_shipped_study_is_a_valid_experiment(name, workplace):
    for cell in cells(read_toml(SHIPPED[name])):
        experiment, _ = prepare({"task": cell.task}, cell.changes(1), workplace)
        assert (experiment.task.name, experiment.outline.recipe) == (cell.task, cell.recipe)


def test_intervals_agree_with_the_normal_approximation():
    scores = np.random.default_rng(0).gamma(2, 10, 21)
    assert statistics.interquartile_mean(scores).value == pytest.approx(np.sort(scores)[5:-5].mean())
    assert statistics.mean(scores) == pytest.approx(
        scores.mean() + np.array([0, -1.96, 1.96]) * stats.sem(scores), rel=0.06
    )
    spread = np.array([0, -1.96, 1.96]) * 2**0.5 * stats.sem(scores)
    assert statistics.difference(scores + 50, scores) == pytest.approx(50 + spread, rel=0.02)


def test_a_users_text_stays_text_in_tables():
    estimate = statistics.Estimate(-1.0, -2.0, 0.0)
    row = tables.Row("=cmd()", "<b>a|b</b>", "default", "", "score", {0: -1.0}, estimate, estimate, 1, 1, 1.0)
    (record,) = csv.DictReader(io.StringIO(tables.as_csv([row])))
    assert (record["task"], record["mean"]) == ("'=cmd()", "-1.0")
    assert r"| \<b\>a\|b\</b\> |" in tables.as_markdown([row])
