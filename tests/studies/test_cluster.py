"""A real scheduler and workers on loopback. They run in a folder of their own, without the user's files."""

import contextlib
import json
import os
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import threading
import urllib.error
import urllib.request

import distributed
import psutil
import pytest
import tomli_w
from support import ENVIRONMENT, ROOT, TINY, genome, launch, log, posix_only, refusal, results, wait_until

import evosoma
from evosoma.common.plugins import import_modules
from evosoma.rollout.cluster import client, credentials, remote
from evosoma.rollout.machine import describe_machine, versions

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
        self.callback(process.terminate if "--nanny" in words else process.kill)
        return process

    def worker(self, nanny="--no-nanny", **variables):
        options = "--nthreads=1", nanny, "--dashboard-address=127.0.0.1:0"
        return self.dask("worker", self.address, *options, **variables)

    def wait_for(self, workers):
        with distributed.Client(self.address, set_as_default=False) as observer:
            wait_until(lambda: len(observer.nthreads()) == workers)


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
    monkeypatch.setattr(client, "CONNECT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "cannot reach a Dask scheduler" in refusal("train", "swingup", "--cluster", address)
    assert not list(workplace.iterdir())


def test_a_late_worker_with_another_python_and_numpy_is_named_and_unpickles_no_work(workplace):
    (other := workplace / "other" / "numpy-1.0.dist-info").mkdir(parents=True)
    (other / "METADATA").write_text("Name: numpy\nVersion: 1.0\n")
    (other.parent / "older.py").write_text(
        "import platform, distributed.versions as v\n"
        "real, platform.python_version = v.get_package_info, lambda: '3.9.0'\n"
        "v.get_package_info = lambda names: real(names) | {'python': '3.9.0.final.0'}"
    )

    class Marks:
        def __reduce__(self):
            return open, (str(workplace / "unpickled"), "w")

    with Cluster(workplace) as servers:
        first = servers.worker()
        with client.Cluster(servers.address) as pool:
            first.kill()
            path = os.pathsep.join([str(other.parent), ENVIRONMENT["PYTHONPATH"]])
            servers.worker(PYTHONPATH=path, DASK_DISTRIBUTED__WORKER__PRELOAD="['older']")
            message = r"the worker tcp://127.0.0.1:\d+ has python 3.9 \(here 3.\d+\), numpy 1.0 \(here "
            with pytest.raises(evosoma.InputError, match=message):
                pool.result(pool.submit(id, Marks()))
        assert "has python 3.9" in refusal("train", "swingup", "--cluster", servers.address)
    assert not (workplace / "unpickled").exists()


def test_only_the_minor_version_of_python_must_match():
    ours = {"python": "3.11.2", "numba": "0.68.1"}
    assert remote.differences(ours, ours | {"python": "3.11.9.final.0"}) == ""
    assert remote.differences(ours, {"python": "3.12.2"}) == "python 3.12 (here 3.11), no numba (here 0.68.1)"


def exit_code_of_a_child_process():
    import multiprocessing
    import sys

    child = multiprocessing.Process(target=sys.exit, args=(7,))
    child.start()
    child.join()
    return child.exitcode


def by_value(function):
    """A copy that is pickled whole, since workers cannot import the tests."""
    return type(function)(function.__code__, {"__name__": "__main__"})


def test_work_may_start_a_process_on_a_plain_dask_worker(workplace):
    with Cluster(workplace) as servers:
        servers.worker("--nanny")
        with client.Cluster(servers.address) as pool:
            assert pool.result(pool.submit(by_value(exit_code_of_a_child_process))) == 7


@contextlib.contextmanager
def started(*words):
    with launch(*words) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.communicate()


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    """The cluster file of `evosoma scheduler` and `evosoma worker`, and their processes."""
    file = tmp_path_factory.mktemp("secure") / "cluster.json"
    with started("worker", file, "--workers", 1) as worker, started("scheduler", file, "--host", "127.0.0.1") as head:
        with client.Cluster(file) as pool:
            assert pool.size() == 1
        yield file, head, worker


def test_a_cluster_file_gives_the_local_champion_and_describes_the_workers(secure):
    file, *_ = secure
    local, spread = (evosoma.train("swingup", settings=TINY, generations=2, cluster=to) for to in (None, str(file)))
    assert (genome(local), log(local)) == (genome(spread), log(spread))
    with client.Cluster(file) as pool:
        (machine,) = pool.machines()
        assert machine.pop("worker").startswith("tls://127.0.0.1:")
        assert machine == describe_machine() and versions().items() < machine.items()
        assert pool.result(pool.submit(by_value(exit_code_of_a_child_process))) == 7


def test_a_client_without_the_credentials_is_refused(secure, workplace, monkeypatch):
    monkeypatch.setattr(client, "CONNECT_SECONDS", 1)
    address, ours = credentials.read(secure[0])
    stranger = distributed.Security.temporary()
    stranger.tls_ca_file = ours.tls_ca_file  # It trusts the scheduler, so only the scheduler can refuse.
    with pytest.raises(evosoma.InputError, match="cannot reach"):
        client.connect(address, stranger)
    with credentials.published(workplace / "other.json", address, distributed.Security.temporary()):
        assert "cannot reach" in refusal("worker", "other.json")
        for source in (address, address.replace("tls", "tcp"), "other.json"):
            assert "cannot reach" in refusal("train", "swingup", "--cluster", source)


def test_every_open_port_demands_a_certificate_or_serves_nothing(secure):
    parents = [psutil.Process(process.pid) for process in secure[1:]]
    processes = [*parents, *(child for parent in parents for child in parent.children(recursive=True))]
    ports = [each.laddr for process in processes for each in process.net_connections() if each.status == "LISTEN"]
    anonymous = ssl.create_default_context(cadata=credentials.read(secure[0])[1].tls_ca_file)
    anonymous.check_hostname, answers = False, []
    anonymous.verify_flags &= ~ssl.VERIFY_X509_STRICT
    for host, port in ports:
        assert host == "127.0.0.1"
        try:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{host}:{port}/health")
        except urllib.error.HTTPError as error:
            answers.append(error.code)
        except OSError:
            with anonymous.wrap_socket(socket.create_connection((host, port))) as stream:
                with pytest.raises(ssl.SSLError, match="CERTIFICATE_REQUIRED"):
                    stream.recv(1)
                answers.append(0)
    assert sorted(answers) == [0, 0, 0, 404, 404]  # the scheduler, the nanny, the worker, and two HTTP ports


@posix_only
def test_an_exposed_cluster_file_is_refused(secure, workplace):
    assert secure[0].stat().st_mode & 0o777 == 0o600
    shutil.copy(secure[0], "open.json")
    (workplace / "open.json").chmod(0o644)
    assert "chmod 600 open.json" in refusal("train", "swingup", "--cluster", "open.json")


def test_a_missing_or_foreign_cluster_file_is_refused(workplace, monkeypatch):
    monkeypatch.setattr(credentials, "FILE_SECONDS", 0)
    assert "there is no cluster file absent.json" in refusal("worker", "absent.json")
    (workplace / "notes.json").write_text("{}")
    with launch("scheduler", "notes.json", "--host", "127.0.0.1") as process:
        assert "notes.json is not a cluster file" in process.communicate()[1]
    assert (process.returncode, (workplace / "notes.json").read_text()) == (2, "{}")


@posix_only
def test_sigterm_to_the_scheduler_deletes_its_file_and_ends_the_workers(workplace):
    with (
        started("scheduler", "c.json", "--host", "127.0.0.1") as head,
        started("worker", "c.json", "--workers", 1) as w,
    ):
        assert any("joined" in line for line in w.stderr)
        head.send_signal(signal.SIGTERM)
        assert (head.wait(), w.wait()) == (130, 0)
        assert "Traceback" not in head.stderr.read() + w.stderr.read()
    assert not list(workplace.iterdir())
