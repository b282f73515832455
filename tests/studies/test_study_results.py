"""A study's table holds only current scores of like runs, and its folder loses nothing."""

from pathlib import Path

import numpy as np
import pytest
import tomli_w
from support import TINY, refusal, results

import evosoma

pytestmark = pytest.mark.usefixtures("workplace")
GRID = {"tasks": ["swingup"], "seeds": [0, 1], "episodes": 4, "settings": TINY | {"limits.generations": 2}}


def write(name, table=GRID, text=""):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text + tomli_w.dumps(table))
    return name


def test_a_run_that_went_on_is_never_pooled_and_another_champion_is_scored_again():
    (row,) = results("study", write("s.toml"), "--out", "out")["rows"]
    first, second = sorted(Path("out").glob("swingup*"))
    better = evosoma.load(second).lesion({1: [0, 1]})
    better.score = better.score.model_copy(update={"mean": 1e6})
    better.save(second / "champion.npz")
    again = results("study", "s.toml", "--out", "out")["rows"][0]
    assert again["seed_1"] == evosoma.evaluate(better, episodes=4).mean != row["seed_1"]
    evosoma.resume(first, generations=9)
    assert f"{first} differs in its limits" in refusal("study", "s.toml", "--out", "out")
    page = evosoma.report("out").path.read_text("utf-8")
    assert "differs in its limits" in page and "The study out" not in page


def test_a_users_files_and_another_studys_are_never_overwritten():
    mine = Path(write("exp/study.toml", GRID | {"seeds": [0]}, "# my notes\n"))
    Path("exp/results.md").write_text("What I found")
    assert "results.md is not as evosoma wrote it" in refusal("study", mine, "--out", "exp")
    Path("exp/results.md").unlink()
    results("study", mine, "--out", "exp")
    assert "study.toml is not as evosoma wrote it" in refusal("study", write("other.toml"), "--out", "exp")
    assert mine.read_text().startswith("# my notes")

    results("study", write("a/s.toml", GRID | {"seeds": [0]}))
    assert "holds another study" in refusal("study", write("b/s.toml", GRID | {"brains": ["simple"]}))
    assert (
        results("study", write("a/s.toml", GRID | {"brains": ["simple"], "seeds": [0]}))["rows"][0]["brain"] == "simple"
    )


def test_a_study_from_a_dict_compares_its_brains_and_plots_what_it_varies():
    grid = GRID | {"brains": ("simple", "small"), "seeds": range(2), "vary": {"search.sigma": np.array([0.1, 0.3])}}
    study = evosoma.study(grid, out="out", progress=False)
    for difference, simple, small in zip(study.differences, study.rows[:2], study.rows[2:], strict=True):
        assert difference.mean.value == pytest.approx(small.mean.value - simple.mean.value)
        assert difference.mean.low < difference.mean.value < difference.mean.high
    assert "small - simple" in Path("out/results.md").read_text()
    assert "swingup-score-by-search-sigma.png" in [path.name for path in evosoma.report(study).figures]
