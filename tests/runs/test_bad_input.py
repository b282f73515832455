import errno
import io
import json
import os
import zipfile

import numpy as np
import pytest
from support import POSIX, TINY, flags, genome, log, refusal, results

import evosoma
from evosoma.runs.folder import locked


@pytest.fixture
def run(workplace):
    return evosoma.train("swingup", settings=TINY, generations=3, out="run", progress=False).path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("swingpu", 'unknown task "swingpu"; did you mean "swingup"?'),
        ("missing.toml", "; check the path"),
        ("missing.toml", "missing.toml: No such file" if POSIX else "missing.toml: "),
        ("swingup --brain recurent", 'did you mean "recurrent"?'),
        ("swingup --recipe papr", 'did you mean "paper"?'),
        ("swingup --set search.populaton=3", 'unknown key "search.populaton"; did you mean "population"?'),
        ("swingup --set validation.evry=3", 'did you mean "every"?'),
        ("swingup --set search.population", "--set needs KEY=VALUE"),
        ("swingup --set search.population=many", "should be a valid integer"),
        ("swingup --set search.sigma=nan", "should be a finite number"),
        ("swingup --set search=3", '"search" is 3'),
        ("swingup --set search.population=100000", "less than or equal to 65536"),
        ("swingup --set brain.hidden=[5000]", "less than or equal to 4096"),
        ("swingup --brain same --set brain.hidden=[2000,2000]", "limit of 2,000,000 genes"),
        ("swingup --brain hebbian --set search.method=cmaes", 'or the search "lm-maes"'),
        ("swingup --generations 0", "greater than or equal to 1"),
        ("swingup --episodes 5", "one generation already needs"),
        ("swingup --seed -1", "greater than or equal to 0"),
        ("swingup --workers 0", "from 1 to 1024"),
        ("swingup --init-from nowhere", "nowhere: No such file"),
        ("swingup --import nothing_here", "cannot import nothing_here"),
    ],
)
def test_wrong_request_is_named_and_leaves_nothing(workplace, words, message):
    assert message in refusal("train", *words.split())
    assert not list(workplace.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"task = swingup", "not valid TOML"),
        ('task = "swingup"'.encode("utf-16"), "save it as UTF-8"),
        ('seed = 1\r\ntask =\xa0"swingup"'.encode(), r"""that line reads 'task =\xa0"swingup"'"""),
        (b"", "names no task"),
        (b'format = 99\ntask = "swingup"', "upgrade evosoma"),
        (b'task = "swingup"\ngenerations = 5', 'unknown key "generations"; did you mean "limits.generations"?'),
    ],
)
def test_wrong_file_is_named(workplace, text, message):
    (workplace / "a.toml").write_bytes(text)
    assert message in refusal("train", "a.toml").partition("a.toml: ")[2]


def test_a_run_is_never_overwritten_and_has_one_writer(run):
    before = contents(run)
    assert "evosoma resume run" in refusal("train", "swingup", "--out", run)
    assert "--generations is the total" in refusal("resume", run, "--generations", 2)
    with locked(run):
        assert "another evosoma process" in refusal("resume", run, "--generations", 9)
    assert contents(run) == before


def test_an_edited_setting_is_not_silently_ignored(run):
    file = run / "experiment.toml"
    file.write_text(file.read_text().replace("population = 10", "population = 12"))
    assert '"search" was edited' in refusal("resume", run, "--generations", 9)


@pytest.mark.parametrize(("name", "verb"), [("checkpoint.npz", "resume"), ("champion.npz", "evaluate")])
def test_truncated_or_newer_file_is_named_and_left_alone(run, name, verb):
    with np.load(run / name) as archive:
        arrays = dict(archive)
    (run / name).write_bytes((run / name).read_bytes()[:-200])
    before = contents(run)
    assert f"{name}: it is truncated" in refusal(verb, run)
    assert contents(run) == before
    header = json.dumps(json.loads(arrays["header"].tobytes()) | {"format": 99}).encode()
    np.savez(run / name, **arrays | {"header": np.frombuffer(header, np.uint8)})
    assert "from a newer evosoma" in refusal(verb, run)


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


def test_loading_never_unpickles(run, workplace):
    pickled = io.BytesIO()
    np.save(pickled, np.array([Trap()]))
    with zipfile.ZipFile(run / "champion.npz", "a") as archive:
        archive.writestr("extra.npy", pickled.getvalue())
    assert "damaged" in refusal("evaluate", run)
    assert not (workplace / "sprung").exists()


@pytest.mark.parametrize("writes", range(6))
def test_a_full_disk_loses_nothing(run, monkeypatch, writes):
    room = iter(range(writes))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "No space left on device" in refusal("resume", run, "--generations", 7, status=1)
    assert evosoma.load(run).score.mean > 0 and not list(run.glob(".*.part"))
    results("resume", run, "--generations", 7)
    whole = results("train", "swingup", *flags(TINY), "--generations", 7)["run"]
    assert (genome(run), log(run)) == (genome(whole), log(whole))
