"""Any brain on any task, from `train` and from a loop of the user's own."""

import runpy

import numpy as np
import pandas as pd
import pytest
from support import POSIX, ROOT, TINY

import evosoma
from evosoma.tasks import TASKS

pytestmark = pytest.mark.usefixtures("workplace")


@pytest.mark.parametrize("brain", ["recurrent", "same", "hebbian", "spiking"])
@pytest.mark.parametrize("task", [*TASKS, "CartPole-v1", "FrozenLake-v1"])
def test_every_family_of_brains_trains_on_every_task(task, brain):
    short = {"zoo": {"task.moves": 12, "task.arena_trials": 1}, "tmaze": {}}.get(task, {"task.steps": 12})
    short |= {"warmup": [], "search.population": 4, "validation.episodes": 2, "judging.share": 0.0}
    short |= {} if brain == "spiking" else {"brain.hidden": [8]}
    rows = []
    run = evosoma.train(task, brain=brain, settings=short, generations=2, workers=1, callback=rows.append)
    assert np.isfinite([run.score, run.fresh]).all() and (rows[1].population != rows[0].population).any()
    result = evosoma.evaluate(run, validation=True, workers=1)
    assert result.mean == run.score
    if task == "zoo":
        assert all(0 <= score <= 1 for when in ("before", "after") for score in result.findings[when].values())


def test_in_the_arena_a_network_starts_each_trial_as_it_was_born_or_as_its_life_left_it():
    problem = evosoma.Problem("zoo", brain="hebbian", settings={"task.moves": 60, "task.arena_trials": 3})
    agent = problem.agent(np.random.default_rng(0).normal(0, 1, problem.genes))
    plastic, fixed = (evosoma.evaluate(agent, episodes=30, control=name) for name in (None, "no-plasticity"))
    assert plastic.findings["before"] == fixed.findings["before"] != plastic.findings["after"]
    assert plastic.returns != fixed.returns
    assert plastic.returns == evosoma.evaluate(agent, episodes=30, settings={"task.arena_trials": 1}).returns


def test_the_zoo_obeys_the_training_horizon():
    settings = {"training.horizon": [[9, 7]], "warmup": [], "search.population": 4, "validation.episodes": 1}
    assert evosoma.train("zoo", settings=settings, generations=1).steps == 4 * 7


def test_a_problem_gives_the_returns_that_training_does_and_an_agent_that_is_the_candidate():
    rows, shape = [], {key: value for key, value in TINY.items() if key.startswith(("brain", "task"))}
    evosoma.train("swingup", settings=TINY, generations=1, callback=rows.append)
    problem, (row,) = evosoma.Problem("swingup", settings=shape), rows
    start, step = (problem.agent(np.full(problem.genes, value)).genome for value in (0, 1))
    candidates = (row.population - start) / (step - start)
    np.testing.assert_allclose(problem.evaluate(candidates, seed=0), row.fitness, rtol=1e-3)
    assert problem.metrics["steps"].tolist() == row.metrics["steps"][:, 0].tolist()
    assert len(set(problem.evaluate(np.zeros((5, problem.genes)), seed=1, episodes=2))) == 1
    assert len(set(problem.evaluate(np.zeros((5, problem.genes)), same_start=False))) == 5
    with pytest.raises(evosoma.InputError, match=f"rows of {problem.genes} numbers"):
        problem.evaluate(candidates.T)


def test_a_normalising_problem_repeats_until_its_statistics_are_updated():
    problem = evosoma.Problem("swingup", settings={"brain.normalise": True})
    candidates = np.random.default_rng(0).normal(0, 0.3, (6, problem.genes))
    first = problem.evaluate(candidates)
    assert problem.evaluate(candidates).tolist() == first.tolist()
    problem.update_statistics()
    assert problem.evaluate(candidates).tolist() != first.tolist()


def test_pyribs_fills_an_archive_of_gaits():
    archive, _ = runpy.run_path(str(ROOT / "examples" / "map_elites.py"))["fill"](generations=12)
    assert len(archive) > 25 and archive.stats.obj_max > 0


def test_the_log_is_columns_that_pandas_takes_and_results_show_in_a_notebook():
    run = evosoma.train("swingup", settings=TINY, generations=4, out="<b>" if POSIX else "b")
    pd.testing.assert_frame_equal(pd.DataFrame(run.log), pd.read_csv(run.path / "log.csv"), check_dtype=False)
    assert "<b>" not in (page := evosoma.report(run)._repr_html_()) and "Training curves" in page
    assert evosoma.watch(run, steps=2)._repr_html_().startswith('<video controls src="data:video/mp4;base64,AAAA')
