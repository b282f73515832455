import os
import runpy
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from support import ENVIRONMENT, ROOT, TINY, flags, genome, launch, log, refusal, results

import evosoma

pytestmark = pytest.mark.usefixtures("workplace")
PAPERS_RULE = """
import evosoma
from evosoma.math import tanh

def mix(a, b, c, x, state):
    return tanh(c + b * state + a * x)

@evosoma.rule(genes=6, gains=[0, 3], drive=[0, 1, 2])
def mine(g, x, state):
    return mix(g[0], g[1], g[2], x, state), mix(g[3], g[4], g[5], x, state)
"""
TRAIN = ("train", "swingup", *flags(TINY), "--generations", 4)


def rule_file(workplace, *body):
    head = ["import math, evosoma", "from evosoma.math import *", "@evosoma.rule(genes=2)", "def mine(genes, x):"]
    (workplace / "rules.py").write_text("\n".join([*head, *(f"    {line}" for line in body)]))
    return "--import", "rules.py", "--brain", "mine"


def test_the_papers_rule_written_by_a_user_evolves_as_the_built_in_one(workplace):
    (workplace / "rules.py").write_text(PAPERS_RULE)
    assert log(results(*TRAIN, "--import", "rules", "--brain", "mine")["run"]) == log(results(*TRAIN)["run"])


def test_an_edited_helper_of_a_rule_is_compiled_anew_and_a_stored_agent_never_imports_it(workplace):
    means = []
    for out, text in (("a", PAPERS_RULE), ("b", PAPERS_RULE.replace("c + b", "c - 9 + b"))):
        (workplace / "rules.py").write_text(text + "\nopen('imported', 'w').close()")
        launch(*TRAIN, "--import", "rules", "--brain", "mine", "--out", out).communicate()
        means.append(log(out)[0]["mean"])
    assert means[0] != means[1]
    (workplace / "imported").unlink()
    for words in (("evaluate", "b"), ("resume", "b"), ("train", "b/experiment.toml")):
        assert "--import rules" in refusal(*words)
    assert not (workplace / "imported").exists()


def test_an_edit_in_a_kernels_other_file_is_never_stale(workplace):
    (workplace / "main.py").write_text(
        "import part\nfrom evosoma.simd import kernel\nprint(kernel(lambda x: part.scaled(x))(1))"
    )
    printed = []
    for factor in (2, 30, 2):
        (workplace / "part.py").write_text(
            f"from evosoma.simd import inline\nFACTOR = {factor}\n@inline\ndef scaled(x):\n    return FACTOR * x"
        )
        environment = ENVIRONMENT | {"EVOSOMA_CACHE": str(workplace / "cache")}
        printed.append(int(subprocess.check_output([sys.executable, "-B", "main.py"], env=environment)))
    assert printed == [2, 30, 2]
    assert len(list((workplace / "cache").glob("*.nbc"))) == 2


@pytest.mark.parametrize(
    "line",
    ["return math.tanh(x)", "return x if x > 0 else 0", "return genes[2] * x", "return x % 2", "return x.clip(0)"],
)
def test_a_rule_that_cannot_compile_is_told_by_its_file_and_line(workplace, line):
    message = refusal(*TRAIN, *rule_file(workplace, "x = x + 1", line))
    assert "rules.py, line 6" in message and len(message) < 700


def test_nan_fitness_ranks_last_and_a_generation_of_it_stops_the_run(workplace):
    options = rule_file(workplace, "return tanh(genes[0] * x) * sqrt(0.05 - genes[1] * genes[1])")
    steps = "--set", "brain.bias_steps=[1.0,1.0,1.0]"
    assert np.isfinite(results(*TRAIN, *options, *steps, "--out", "some")["score"])
    assert int(log("some")[0]["steps"]) < 600
    assert "every fitness of generation 1 is NaN" in refusal(
        *TRAIN, *options, *steps, "--set", "search.sigma=50", "--out", "all", status=1
    )
    assert "every fitness of generation 1 is NaN" in refusal("resume", "all", status=1)


@pytest.mark.parametrize(("example", "least"), [("own_rule", 300), ("own_task", -300), ("own_optimiser", 100)])
def test_example_runs_and_learns(example, least, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{example}.py"), run_name="__main__")
    assert float(capsys.readouterr().out.split()[0]) > least


def test_the_examples_task_is_gymnasiums_pendulum():
    runpy.run_path(str(ROOT / "examples" / "own_task.py"))
    ours, real = gymnasium.make("evosoma/SwingUp-v0", task="pendulum"), gymnasium.make("Pendulum-v1")
    np.testing.assert_allclose(ours.reset(seed=1)[0], real.reset(seed=1)[0], atol=1e-6)
    for action in np.random.default_rng(0).uniform(-1, 1, (50, 1)):
        np.testing.assert_allclose(np.hstack(ours.step(action)[:4]), np.hstack(real.step(2 * action)[:4]), atol=1e-3)


def test_an_outside_optimiser_resumes_exactly_or_says_why_not():
    runpy.run_path(str(ROOT / "examples" / "own_optimiser.py"))
    settings = TINY | {"search.method": "pycma"}
    whole, part = (evosoma.train("swingup", settings=settings, generations=count) for count in (7, 4))
    assert genome(evosoma.resume(part, generations=7)) == genome(whole)

    @evosoma.optimiser
    def unseeded(mean, sigma, population, seed):
        def ask():
            return np.random.default_rng(list(os.urandom(8))).normal(mean, sigma, (population, len(mean)))

        return type("Guess", (), {"ask": staticmethod(ask), "tell": staticmethod(lambda *_: None)})

    run = evosoma.train("swingup", settings=TINY | {"search.method": "unseeded"}, generations=2)
    assert "does not repeat its past" in refusal("resume", run.path, "--generations", 4)
