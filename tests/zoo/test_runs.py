import csv

import gymnasium
import numpy as np
import pytest

import evosoma
from evosoma.rollout.recording import record_life, wiring

SMALL = {"search.population": 12, "search.finalists": 3, "validation.episodes": 3, "validation.every": 2}
SHORT = {**SMALL, "task.moves": 60, "task.arena_trials": 2}


def train(out, generations=5, workers=1, settings=SHORT, **options):
    evosoma.train(
        "zoo", generations=generations, workers=workers, settings=settings, out=out, progress=False, **options
    )
    return out


def log(run, *ignored):
    with (run / "log.csv").open() as file:
        return [
            {k: v for k, v in row.items() if not k.startswith(("seconds", *ignored))} for row in csv.DictReader(file)
        ]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(tmp_path_factory.mktemp("zoo") / "run", seed=1)


def test_a_run_is_the_same_at_any_worker_count_and_across_resume(run, tmp_path):
    other = train(tmp_path / "other", generations=3, workers=2, seed=1)
    evosoma.resume(other, generations=5, workers=2, progress=False)
    np.testing.assert_array_equal(evosoma.load(other).genome, evosoma.load(run).genome)
    assert log(other, "validation", "champion") == log(run, "validation", "champion")
    assert not np.array_equal(evosoma.load(train(tmp_path / "seed", seed=2)).genome, evosoma.load(run).genome)


def test_the_arena_steers_neither_selection_nor_the_champion(run, tmp_path):
    arena = {"task.arena_share": 1.0, "task.arena_moves": 1, "task.arena_start": "random"}
    other = train(tmp_path / "other", settings=SHORT | arena, seed=1)
    np.testing.assert_array_equal(evosoma.load(other).genome, evosoma.load(run).genome)
    observed = ("arena", "before", "after", "skill", "learners")
    assert log(other, *observed) == log(run, *observed)


def test_a_loaded_champion_repeats_its_score_and_acts_in_gymnasium(run):
    agent = evosoma.load(run)
    assert evosoma.evaluate(agent, validation=True, workers=1).mean == pytest.approx(agent.score.mean)
    frozen = evosoma.evaluate(agent, episodes=5, control="no-stdp", workers=1).findings
    assert frozen["before"] == frozen["after"]

    recording, env = (
        record_life(agent, seed=3),
        gymnasium.make("evosoma/Zoo-v0", **agent.task.model_dump(exclude={"name"})),
    )
    assert recording.wiring == wiring(agent)
    observation, _ = env.reset(seed=3)
    agent.reset(seed=3)
    for scene in recording.life.scenes[1:]:
        observation, *_, info = env.step(agent.act(observation))
        assert info["points"] == scene.points


def test_a_run_from_an_agent_starts_with_that_agent(run, tmp_path):
    everyone = SHORT | {"search.finalists": 12}
    child = train(tmp_path / "child", generations=1, settings=everyone, seed=1, init_from=run)
    assert evosoma.load(child).score.mean >= evosoma.load(run).score.mean


def test_the_paper_recipe_has_100_assemblies_with_six_projections_in_and_out(tmp_path):
    agent = evosoma.load(train(tmp_path / "paper", 1, settings=SHORT | {"task.moves": 5}, recipe="paper"))
    ends = np.char.startswith([projection[:2] for projection in wiring(agent)], "assembly")
    assert agent.config.assemblies == 100
    np.testing.assert_allclose(ends.sum(axis=0) / 100, 6, atol=0.4)
