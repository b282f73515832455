"""Where Box2D has no wheel, every command works, and says that the twin gave its scores."""

import sys

import pytest
from support import TINY, command, flags, results

import evosoma

SHORT = {key: value for key, value in TINY.items() if key != "task.steps"} | {"validation.episodes": 2}
NOTE = "needs the package box2d"


@pytest.fixture
def remove_box2d(workplace, monkeypatch):
    return lambda: monkeypatch.setitem(sys.modules, "Box2D", None)


@pytest.mark.parametrize(("task", "twin"), [("walker", "walker"), ("LunarLander-v3", "the twin of LunarLander-v3")])
def test_the_twin_trains_scores_and_films(remove_box2d, task, twin):
    remove_box2d()
    trained = command("train", task, *flags(SHORT), "--generations", 2, "--out", "run")
    assert trained.exit_code == 0 and NOTE in trained.stderr and f"episodes of {twin}" in trained.stdout
    assert evosoma.load("run").score.judge == results("resume", "run", "--generations", 3)["judge"] == twin
    scored = results("evaluate", "run", "--episodes", 1)
    assert scored["judge"] == twin and NOTE in command("evaluate", "run", "--episodes", 1).stderr
    assert results("watch", "run", "--steps", 4)["score"] == pytest.approx(
        evosoma.record("run", steps=4)["rewards"].sum()
    )


def test_the_cars_video_shows_what_its_twin_sees(remove_box2d):
    remove_box2d()
    assert results("watch", "pretrained:car", "--steps", 4)["steps"] == 4


def test_a_study_names_the_judge_of_each_line(remove_box2d):
    pytest.importorskip("Box2D", reason="Box2D has no wheel for this machine")
    settings = SHORT | {"limits.generations": 1, "judging.share": 0.0}
    grid = {"tasks": ["walker"], "seeds": [0], "episodes": 1, "vary": {"task.steps": [20, 1600]}, "settings": settings}
    assert [row.judge for row in evosoma.study(grid, workers=1).rows] == ["walker", "BipedalWalker-v3"]


def test_a_run_that_gymnasium_judged_goes_on_with_its_champion_scored_again(remove_box2d):
    pytest.importorskip("Box2D", reason="Box2D has no wheel for this machine")
    before = evosoma.train(
        "walker", settings=SHORT | {"judging.episodes": 1}, generations=2, workers=1, out="run"
    ).agent
    remove_box2d()
    after = evosoma.resume("run", generations=3, workers=1).agent
    assert (before.score.judge, after.score.judge) == ("BipedalWalker-v3", "walker")
    assert evosoma.evaluate(after, validation=True).mean == pytest.approx(after.score.mean)
    assert evosoma.resume("run", generations=4, workers=1).score >= after.score.mean
