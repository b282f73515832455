"""200 kills at random moments. A forked child starts at once, and here saves after every generation."""

import multiprocessing
import random
import time

import pytest
from support import TINY, genome, log, posix_only

import evosoma
from evosoma.runs import driver

GA = [{"method": "ga", "generations": 3, "population": 6}]
TWIN = {"task.steps": 12, "judging.share": 0.0, "search.population": 4, "validation.episodes": 2}
RUNS = {
    "ga-cmaes": ("swingup", TINY | {"warmup": GA, "search.method": "cmaes"}),
    "race": ("swingup", TINY | {"search.population": 33, "search.cuts": [2, 4]}),
    "walker": ("walker", TINY | TWIN | {"warmup": GA}),
    "car": ("car", TINY | TWIN | {"search.method": "lm-maes"}),
    "zoo": (
        "zoo",
        {
            "task.moves": 10,
            "task.arena_share": 0.0,
            "search.population": 4,
            "search.finalists": 1,
            "validation.episodes": 1,
        },
    ),
}


@posix_only
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("name", RUNS)
def test_forty_kills_change_no_champion(name, tmp_path, monkeypatch):
    monkeypatch.setattr(driver, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(driver, "CHECKPOINT_SHARE", 1e9)
    (task, settings), options, rng = RUNS[name], {"generations": 7, "workers": 1, "progress": False}, random.Random(0)

    def advance(out):
        if (out / "checkpoint.npz").exists():
            return evosoma.resume(out, **options)
        return evosoma.train(task, settings=settings, out=out, **options)

    whole, began = advance(tmp_path / "whole"), time.monotonic()
    advance(tmp_path / "timed")
    length, kills, runs = time.monotonic() - began, 0, 0
    while kills < 40:
        out, runs = tmp_path / str(runs), runs + 1
        for _ in range(4):
            child = multiprocessing.get_context("fork").Process(target=advance, args=(out,))
            child.start()
            child.join(rng.uniform(0, length))
            child.kill()
            child.join()
            assert child.exitcode in (0, -9)
            kills += child.exitcode == -9
        assert (genome(advance(out)), log(out)) == (genome(whole), log(whole))
