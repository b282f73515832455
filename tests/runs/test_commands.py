import json
import subprocess
import sys
import tomllib

import gymnasium
import numpy as np
import pytest
from support import ENVIRONMENT, TINY, command, flags, log, results

import evosoma
from evosoma.common.seeds import Purpose, episode_seeds
from evosoma.runs.experiment import Experiment
from evosoma.runs.outline import Training
from evosoma.runs.recipes import complete

pytestmark = pytest.mark.usefixtures("workplace")


def test_help_imports_nothing_slow():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "evosoma", "--help"], env=ENVIRONMENT, capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "train" in done.stdout and "typer" in imported
    assert not imported & {"numpy", "numba", "scipy", "gymnasium", "matplotlib", "pydantic"}


def test_train_fills_a_new_folder_and_reports_what_its_log_holds(workplace):
    done = command("train", "swingup", *flags(TINY), "--generations", 6, "--json")
    run = json.loads(done.stdout)
    last = log(run["run"])[-1]
    assert [run[key] for key in ("generations", "episodes", "steps")] == [6, 60, int(last["steps"])]
    assert run["score"] == float(last["champion"]) == max(float(row["validation"] or 0) for row in log(run["run"]))
    assert "steps/s" in done.stderr and "left" in done.stderr and "\x1b" not in done.stderr
    assert {"numba", "cpu"} < json.loads((workplace / run["run"] / "about.json").read_text())["machines"][0].keys()
    assert results("train", "swingup", *flags(TINY), "--generations", 1)["run"] != run["run"]


def test_the_first_limit_reached_ends_the_run():
    run = results("train", "swingup", *flags(TINY), "--generations", 50, "--episodes", 35)
    assert (run["episodes"], run["ended_by"]) == (30, "episodes")
    assert results("train", "swingup", *flags(TINY), "--minutes", 1e-9)["generations"] == 1


def test_a_callback_sees_each_row_and_can_end_the_run():
    rows = []
    run = evosoma.train("swingup", settings=TINY, callback=lambda row: rows.append(row) or len(rows) == 4)
    assert [row["mean"] for row in rows] == [float(row["mean"]) for row in log(run)]
    assert (run.generations, run.ended_by) == (4, "callback")


def test_agent_in_the_environment_scores_what_evaluate_says():
    run = evosoma.train("swingup", settings=TINY, generations=5)
    scored = results("evaluate", run.path, "--episodes", 3, "--seed", 2)
    agent, env = evosoma.load(run), gymnasium.make("evosoma/SwingUp-v0", steps=60)
    for seed, expected in zip(episode_seeds(2, Purpose.TEST, 3).tolist(), scored["returns"]):
        (observation, _), earned = env.reset(seed=seed), 0.0
        agent.reset()
        for _ in range(60):
            observation, reward, *_ = env.step(agent.act(observation))
            earned += reward
        assert earned == expected
    assert (scored["mean"], scored["judge"]) == (np.mean(scored["returns"]), "swingup")


def test_training_validation_and_test_episodes_never_meet():
    seeds = [episode_seeds(0, purpose, 5000) for purpose in Purpose]
    assert np.unique(seeds).size == np.size(seeds)


def test_init_from_starts_at_the_agents_genes_with_its_weights():
    parent = evosoma.train("swingup", settings=TINY, generations=6, seed=3)
    still = {key: value for key, value in TINY.items() if "brain" not in key} | {"search.rate": 1e-9}
    child = evosoma.train("swingup-hard", settings=still, generations=1, seed=4, init_from=parent).agent
    np.testing.assert_allclose(child.genome, parent.agent.genome, atol=1e-6)
    np.testing.assert_array_equal(child.brain.weights(1), parent.agent.brain.weights(1))


def test_paper_recipe_is_the_published_one():
    recurrent, same = (
        Experiment(complete({"task": "swingup", "brain": brain, "recipe": "paper"}, {})).table()
        for brain in ("recurrent", "same")
    )
    ga = {"population": 512, "sigma": 1, "sigma_decay": 0.999, "sigma_floor": 0.01, "elite": 0.1, "penalty": 0.01}
    assert recurrent["warmup"] == [{"method": "ga", "generations": 100, **ga}]
    assert recurrent["search"] == {"method": "cmaes", "population": 128, "sigma": 0.1}
    assert (recurrent["validation"], recurrent["limits"]) == (
        {"every": 50, "first": True, "episodes": 64, "screening": 0},
        {"generations": 4000},
    )
    assert recurrent["training"] == {
        "episodes": 1,
        "combine": "mean",
        "same_start": True,
        "curriculum": {},
        "replay": 0,
        "horizon": [],
        "survival_discount": 0,
    }
    assert not same["warmup"] and not same["brain"]["scaled"]
    assert list(same["search"].values()) == [
        "openes",
        128,
        0.1,
        0.999,
        0.01,
        0.01,
        0.9999,
        0.001,
        0.99,
        0.999,
        0,
        False,
        1,
    ]


def test_auto_chooses_lmmaes_where_full_cmaes_is_too_large():
    assert (
        Experiment(complete({"task": "swingup", "brain": "joint", "recipe": "paper"}, {})).phases[1].method == "lm-maes"
    )


def test_default_recipe_learns_to_swing_up_and_balance():
    run = evosoma.train("swingup", generations=300, settings={"validation.episodes": 16})
    assert evosoma.evaluate(run).mean > 600


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(workplace, start, newline):
    lines = ["seed = 3 # é", 'task = "swingup"', "[brain]", "hidden = [4]", "[limits]", "generations = 1"]
    (workplace / "a.toml").write_bytes((start + newline.join(lines)).encode())
    results("train", "a.toml", "--out", "run", "--set", "brain.spread=1")
    stored = tomllib.loads((workplace / "run" / "experiment.toml").read_text())
    assert (stored["seed"], stored["brain"]["hidden"], stored["brain"]["spread"]) == (3, [4], 1.0)


def test_list_describes_everything_by_name():
    listed = results("list")
    assert {"swingup", "walker", "car", "zoo"} < listed["tasks"].keys()
    assert {"recurrent", "simple", "small", "same", "spiking"} < listed["brains"].keys()
    assert all(text for section in listed.values() for text in section.values())


@pytest.mark.parametrize("generations", [1, 40, 150, 900])
def test_the_time_left_weighs_generations_by_their_episodes_length(generations):
    training = Training(horizon=[[50, 100], [200, 400]])
    steps = sum(training.horizon_at(generation) or 1000 for generation in range(1, generations + 1))
    assert training.effort(generations, 1000) == pytest.approx(steps, rel=0.01)
    assert Training().effort(generations, None) == generations


@pytest.mark.parametrize(("hidden", "steps"), [(True, [1, 1, 30]), (False, None)])
def test_a_case_of_a_recipe_applies_only_to_its_settings(hidden, steps):
    table = complete({"task": "swingup", "brain": "adaptive"}, {"task.hide_velocities": hidden})
    assert table["brain"].get("gene_steps") == steps
