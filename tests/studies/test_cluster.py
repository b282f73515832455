"""A real scheduler and workers on loopback. They run in a folder of their own, without the user's files."""

import contextlib
import json
import shutil
import socket
import subprocess
import sys
import threading

import pytest
import tomli_w
from support import ENVIRONMENT, ROOT, TINY, genome, log, refusal, results, wait_until

import evosoma
from evosoma.common.plugins import import_modules
from evosoma.rollout import cluster as cluster_module

pytestmark = [pytest.mark.usefixtures("workplace"), pytest.mark.xdist_group("cluster")]


class Cluster(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, file = folder, folder / "scheduler.json"
        self.scheduler = self.dask(
            "scheduler", "--port=0", "--dashboard-address=127.0.0.1:0", f"--scheduler-file={file}"
        )
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def dask(self, *words, **variables):
        words = [sys.executable, "-m", "dask", *words, "--host=127.0.0.1", "--no-dashboard"]
        variables = ENVIRONMENT | {"EVOSOMA_CACHE": str(self.folder / "cache")} | variables
        process = subprocess.Popen(words, cwd=self.folder, env=variables, stderr=subprocess.DEVNULL)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def worker(self, **variables):
        options = "--nthreads=1", "--no-nanny", "--dashboard-address=127.0.0.1:0"
        return self.dask("worker", self.address, *options, **variables)

    def wait_for(self, workers):
        with cluster_module.distributed.Client(self.address, set_as_default=False) as client:
            wait_until(lambda: len(client.nthreads()) == workers)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.worker()
        yield cluster


def test_own_task_rule_and_optimiser_give_the_local_champion_in_a_run_and_a_study(cluster, workplace):
    names = [shutil.copy(ROOT / "examples" / f"own_{kind}.py", workplace) for kind in ("rule", "task", "optimiser")]
    import_modules(names)
    settings = TINY | {"search.method": "pycma", "limits.generations": 4}
    local, spread = (
        evosoma.train("pendulum", brain="leaky", settings=settings, cluster=address)
        for address in (None, cluster.address)
    )
    assert (genome(local), log(local)) == (genome(spread), log(spread))
    grid = {"tasks": ["pendulum"], "brains": ["leaky"], "seeds": [0], "settings": settings}
    (workplace / "grid.toml").write_text(tomli_w.dumps(grid))
    (row,) = results("study", "grid.toml", "--out", "out", "--cluster", cluster.address)["rows"]
    assert row["mean"] == evosoma.evaluate(local).mean
    assert [genome(run) for run in workplace.glob("out/pendulum*")] == [genome(local)]


def test_a_worker_killed_in_mid_generation_changes_nothing(cluster, workplace):
    shutil.copy(ROOT / "tests" / "environments.py", workplace / "mine.py")
    doomed, trigger = cluster.worker(), workplace / "trigger"
    cluster.wait_for(2)
    trigger.touch()
    settings = TINY | {"task.steps": 5, "task.arguments": {"trigger": str(trigger), "pause": 0.05}}

    def kill_it_at_work():
        wait_until((workplace / f"trigger-{doomed.pid}").exists)
        doomed.kill()

    threading.Thread(target=kill_it_at_work, daemon=True).start()
    spread = evosoma.train("mine:Guess-v0", settings=settings, generations=3, cluster=cluster.address)
    assert doomed.poll() == -9
    local = evosoma.train("mine:Guess-v0", settings=settings, generations=3)
    assert (genome(local), log(local)) == (genome(spread), log(spread))


def test_a_worker_of_another_version_and_a_lost_scheduler_are_named(workplace):
    (workplace / "old" / "evosoma").mkdir(parents=True)
    (workplace / "old" / "evosoma" / "__init__.py").touch()
    (workplace / "old" / "evosoma" / "version.py").write_text("__version__ = '0.0.0'")
    with Cluster(workplace / "old") as cluster:
        cluster.worker()
        assert "has evosoma 0.0.0" in refusal("train", "swingup", "--cluster", cluster.address)
    with Cluster(workplace) as cluster, pytest.raises(evosoma.EvosomaError, match="lost the Dask scheduler"):
        cluster.worker(EVOSOMA_CACHE=ENVIRONMENT.get("EVOSOMA_CACHE", ""))
        evosoma.train(
            "swingup", settings=TINY, out="run", cluster=cluster.address, callback=lambda _: cluster.scheduler.kill()
        )
    assert results("resume", "run", "--generations", 3)["episodes"] == 30


def test_an_unreachable_scheduler_is_named_before_anything_is_stored(workplace, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "cannot reach a Dask scheduler" in refusal("train", "swingup", "--cluster", address)
    assert not list(workplace.iterdir())
