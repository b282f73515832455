"""Whatever a reader is given, it answers with a clear error or with something that works."""

import contextlib
import copy
import json
import shutil
import tracemalloc

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import ROOT, TINY

import evosoma
from evosoma.runs.files import read_experiment
from evosoma.runs.recipes import parse_setting
from evosoma.runs.training import prepare
from evosoma.studies.plan import cells
from evosoma.studies.running import _job

STORED = ROOT / "tests" / "formats" / "1"
GONE = object()
WORDS = ["", "x", "swingup", "zoo", "cmaes", "ga", "spiking", "hebbian", "paper", "name", "a.b", "a:b", "\0", "../x"]
ATOMS = st.sampled_from([0, 1, -1, 3, 2**31, 2**63, 10**400, 0.5, -0.0, 1e308, np.nan, np.inf, True, *WORDS])
JUNK = st.recursive(
    ATOMS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2),
    max_leaves=4,
)
fuzz = settings(max_examples=200, suppress_health_check=list(HealthCheck))


def places(value, path=()):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield (*path, key)
        yield from places(value[key], (*path, key))


def spoiled(table, data):
    """A copy with one value, at any depth, replaced or removed."""
    branch = table = copy.deepcopy(table)
    *path, last = data.draw(st.sampled_from(list(places(table))))
    for key in path:
        branch = branch[key]
    branch[last] = data.draw(JUNK | st.just(GONE))
    if branch[last] is GONE:
        del branch[last]
    return table


@contextlib.contextmanager
def refused_or_done():
    tracemalloc.start()
    try:
        yield
    except evosoma.EvosomaError as error:
        assert 10 < len(str(error)) < 2000
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 300e6


def rewritten(source, target, data):
    with np.load(source) as archive:
        arrays = dict(archive)
    if data.draw(st.integers(0, 3)):
        header = spoiled(json.loads(arrays["header"].tobytes()), data)
        arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    else:
        name = data.draw(st.sampled_from(sorted(arrays)))
        old = arrays.pop(name)
        arrays |= data.draw(st.sampled_from([{}, {name: old.ravel()[1:]}, {name: old[None]}, {name: old.astype(bool)}]))
    np.savez(target, **arrays)


@pytest.mark.parametrize("run", ["swingup", "zoo"])
@fuzz
@given(data=st.data())
def test_a_spoiled_experiment(run, data, tmp_path):
    with refused_or_done():
        experiment, _ = prepare(spoiled(read_experiment(STORED / run / "experiment.toml"), data), {}, tmp_path)
        assert prepare(experiment.table() | {"format": 2}, {}, tmp_path)[0].table() == experiment.table()


@fuzz
@given(
    st.sampled_from([*TINY, "task", "brain", "warmup.0", "recipe", "limits", "init_from", "", "."]),
    st.text("[]{}'\"=,.-1ae(\\ \0\n", max_size=7),
)
def test_any_text_after_set(tmp_path, key, text):
    with refused_or_done():
        assert prepare({"task": "swingup"}, dict([parse_setting(f"{key}={text}")]), tmp_path)[0].model.genes


@fuzz
@given(data=st.data())
def test_a_spoiled_study(data, tmp_path):
    grid = {"tasks": ["swingup"], "vary": {"search": {"sigma": [0.1, 0.2]}}, "settings": {"task.steps": 5}}
    table = {"brains": ["simple"], "recipes": ["paper"], "seeds": [0, 1], "episodes": 3, "controls": [], "grid": [grid]}
    with refused_or_done():
        assert [_job(cell, cell.seeds[0], tmp_path, tmp_path, None) for cell in cells(spoiled(table, data))]


@pytest.mark.parametrize("run", ["swingup", "zoo"])
@fuzz
@given(data=st.data())
def test_a_spoiled_agent(run, data, tmp_path):
    rewritten(STORED / run / "champion.npz", tmp_path / "agent.npz", data)
    with refused_or_done():
        agent = evosoma.load(tmp_path / "agent.npz")
        agent.reset()
        assert agent.act(agent.spaces[0].sample()) in agent.spaces[1]


@fuzz
@given(data=st.data())
def test_an_agent_with_a_wrong_byte_is_refused_or_unchanged(data, tmp_path):
    content = bytearray((STORED / "swingup" / "champion.npz").read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    (tmp_path / "agent.npz").write_bytes(content)
    with refused_or_done():
        found, whole = evosoma.load(tmp_path / "agent.npz"), evosoma.load(STORED / "swingup")
        assert (found.experiment, found.genome.tobytes()) == (whole.experiment, whole.genome.tobytes())


@settings(fuzz, max_examples=120)
@given(data=st.data())
def test_a_spoiled_checkpoint(data, tmp_path):
    run = tmp_path / "run"
    shutil.copytree(STORED / "swingup", run, dirs_exist_ok=True)
    (run / "experiment.toml").unlink()
    rewritten(STORED / "swingup" / "checkpoint.npz", run / "checkpoint.npz", data)
    with refused_or_done():
        assert evosoma.resume(run, generations=7, workers=1, progress=False).generations == 7
