import signal

import numpy as np
import pytest
from support import KILL, KILLED, TINY, flags, genome, launch, log, posix_only, results, wait_until

import evosoma
from evosoma.brains import BRAINS
from evosoma.search import SEARCHES

TWO_STAGES = TINY | {"search.method": "cmaes", "warmup": [{"method": "ga", "generations": 4, "population": 21}]}


def train(out, settings=TINY, **options):
    return evosoma.train("swingup", settings=settings, out=out, **{"generations": 8, "progress": False, **options})


def test_worker_count_changes_nothing_at_a_population_of_37(tmp_path):
    runs = [train(tmp_path / str(n), TINY | {"search.population": 37}, workers=n) for n in (1, 2, 5)]
    assert len({genome(run) for run in runs}) == 1
    assert log(runs[0]) == log(runs[1]) == log(runs[2])


def test_seed_zero_is_a_seed_like_any_other(tmp_path):
    first, again, other = (genome(train(tmp_path / name, seed=seed)) for name, seed in zip("abc", (0, 0, 1)))
    assert first == again != other


@pytest.mark.parametrize(
    "settings",
    [
        *({"brain.name": name, "brain.normalise": True} for name in BRAINS if name != "spiking"),
        *({"search.method": name} for name in SEARCHES),
        {"search.population": 33, "search.cuts": [3, 6]},
        TWO_STAGES,
    ],
    ids=lambda settings: str(next(iter(settings.values()))),
)
def test_resumed_run_equals_uninterrupted_run(tmp_path, settings):
    whole = train(tmp_path / "whole", TINY | settings)
    parts = train(tmp_path / "parts", TINY | settings, generations=2)
    for total in (4, 5, 8):
        parts = evosoma.resume(parts, generations=total, progress=False)
    assert (log(parts), parts.steps) == (log(whole), whole.steps)
    assert genome(parts) == genome(whole) or parts.score > whole.score  # Each end of a run validates once more.


@pytest.mark.parametrize(
    ("stop", "status"),
    [(KILL, KILLED), *(pytest.param(stop, 130, marks=posix_only) for stop in (signal.SIGINT, signal.SIGTERM))],
)
def test_a_stopped_process_resumes_to_the_same_champion(tmp_path, stop, status):
    settings, out = TWO_STAGES | {"warmup": [{"method": "ga", "generations": 100, "population": 21}]}, tmp_path / "a b"
    with launch("train", "swingup", *flags(settings), "--generations", 10**6, "--out", out) as process:
        wait_until(lambda: len(log(out)) > 5)
        process.send_signal(stop)
        stdout, stderr = process.communicate(timeout=60)
    assert (process.returncode, stdout) == (status, "")
    assert "Traceback" not in stderr and (status == KILLED or f"evosoma resume '{out}'" in stderr)
    total = len(log(out)) + 120
    assert results("resume", out, "--generations", total)["generations"] == total
    whole = train(tmp_path / "whole", settings, generations=total)
    assert (genome(out), log(out)) == (genome(whole), log(whole))


def test_a_runs_experiment_file_repeats_it(tmp_path):
    first = train(tmp_path / "first", TWO_STAGES, seed=5, brain="simple")
    again = evosoma.train(first.path / "experiment.toml", out=tmp_path / "again", progress=False)
    assert genome(first) == genome(again)


def test_a_champion_in_a_new_process_gives_the_logged_score(tmp_path):
    run = train(tmp_path / "run", generations=9)
    alone = (run.path / "champion.npz").rename(tmp_path / "alone.npz")
    stdout, _ = launch("evaluate", alone, "--validation", "--json").communicate()
    assert f'"mean": {log(run)[-1]["champion"]},' in stdout


def test_an_episodes_score_does_not_depend_on_the_others(tmp_path):
    agent = train(tmp_path, brain="hebbian").agent
    weights = agent.brain.weights(0).copy()
    few, many = (evosoma.evaluate(agent, episodes=count, workers=1).returns for count in (3, 70))
    assert few == many[:3] and len(set(many)) == 70
    np.testing.assert_array_equal(agent.brain.weights(0), weights)
