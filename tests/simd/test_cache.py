"""Edits, damaged files and random generators in the user's compiled code."""

import re
import subprocess
import sys

import numpy as np
import pytest
from support import ENVIRONMENT, TINY

import evosoma
from evosoma.simd import FLOAT, call, callback, inline_with_helpers, kernel, view
from evosoma.tasks.environments import LaneEnv

IMPORTS = "import enum, random, types, typing, numba, numpy as np\nfrom evosoma import simd\n"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    _run(callback(lambda target: None, FLOAT), np.zeros(1, FLOAT))
    monkeypatch.setenv("EVOSOMA_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@kernel
def _run(address, target):
    call(address, view(target))


def compiled_value(function):
    part, target = inline_with_helpers(function), np.zeros(1, FLOAT)

    def write(target):
        target[0] = part()

    _run(callback(write, FLOAT), target)
    return target[0]


def notebook(cell):
    namespace = {"__name__": "__main__"}
    exec(compile(IMPORTS + cell, "cell.py", "exec"), namespace)
    return namespace


# What is defined once, the expression that f returns, and the edit that makes it N.
EDITS = {
    "global": ("", "K", "K = N"),
    "global in a nested function": ("", "(lambda: K)()", "K = N"),
    "closure cell": ("g = (lambda k: lambda: k)(0)", "g()", "g.__closure__[0].cell_contents = N"),
    "default": ("def g(k=0): return k", "g()", "g.__defaults__ = (N,)"),
    "helper": ("", "g()", "def g(): return N"),
    "helper's global": ("def g(): return K", "g()", "K = N"),
    "inline helper's global": ("@simd.inline\ndef g(): return K", "g()", "K = N"),
    "njit helper's global": ("@numba.njit\ndef g(): return K", "g()", "K = N"),
    "jitable helper's global": ("@numba.extending.register_jitable\ndef g(): return K", "g()", "K = N"),
    "enum": ("", "E.A.value", "class E(enum.Enum): A = N"),
    "enum member": ("", "A.value", "A = enum.IntEnum('E', {'A': N}).A"),
    "class attribute": ("class C: pass", "C.k", "C.k = N"),
    "object attribute": ("o = types.SimpleNamespace(p=types.SimpleNamespace())", "o.p.k", "o.p.k = N"),
    "module attribute": ("m = types.ModuleType('m')", "m.k", "m.k = N"),
    "module's function": ("m = types.ModuleType('m')\nm.g = lambda: K", "m.g()", "K = N"),
    "array": ("a = np.zeros(2000)", "a[1000]", "a[1000] = N"),
    "array in a tuple": ("t = (np.zeros(2), 0)", "t[0][1]", "t[0][1] = N"),
    "named tuple": ("class T(typing.NamedTuple): k: int", "T(t.k).k", "t = T(N)"),
}
UNHASHABLE = {
    "module as an argument": ("m = types.ModuleType('m')\ndef g(m): return m.k", "g(m)", "m.k = N"),
    "overload": ("", "g()", "def g(): pass\nnumba.extending.overload(g)(lambda: lambda: N)"),
    "vectorize": ("", "g(0)", "g = numba.vectorize(lambda x: x + N)"),
    "recursion": ("@numba.njit\ndef g(n): return K if n == 0 else g(n - 1)", "g(2)", "K = N"),
}


@pytest.mark.parametrize("kind", EDITS | UNHASHABLE)
def test_an_edit_takes_effect_in_the_same_process(kind, cache):
    setup, expression, edit = (EDITS | UNHASHABLE)[kind]
    cell, values = notebook(f"{setup}\ndef f(): return {expression}"), []
    cell["f"].__qualname__ = kind  # Each case then has files of its own.
    for number in (1, 2, 1):
        exec(re.sub(r"\bN\b", str(number), edit), cell)
        values.append(compiled_value(cell["f"]))
    assert values == [1, 2, 1]
    assert len(list(cache.glob("*.nbc"))) == (2 if kind in EDITS else 0)


def test_an_edit_after_the_copy_does_not_reach_it(cache):
    cell = notebook("a = np.ones(1)\ndef f(): return a[0]")
    copy = inline_with_helpers(cell["f"])
    cell["a"][0] = 2
    assert (compiled_value(copy), compiled_value(cell["f"])) == (1, 2)


def test_a_tasks_changed_constant_changes_its_reward(workplace):
    cell, rewards = notebook("PAY = 0.0\ndef pay(action, x): return 0.0 * x + PAY, x > 1e9, x"), []
    evosoma.task(start=lambda rng: (0.0,), observe=lambda x: (x,))(cell["pay"])
    for cell["PAY"] in (1.0, 2.0):
        env = LaneEnv("pay")
        env.reset(seed=0)
        rewards.append(env.step(np.zeros(1))[1])
    assert rewards == [1, 2]


def test_a_rules_changed_constant_changes_its_action(workplace):
    cell, actions = notebook("LEVEL = 0.0\ndef level(genes, x): return 0.0 * x + LEVEL"), []
    evosoma.rule(genes=1)(cell["level"])
    run = evosoma.train("swingup", brain="level", settings=TINY, generations=1, workers=1)
    for cell["LEVEL"] in (0.25, 0.5):
        actions.append(evosoma.load(run.path, accept_edits=True).act(np.zeros(5, np.float32))[0])
    assert actions == [0.25, 0.5]


def squares_in_a_new_process(count, **variables):
    """Each is a kernel of its own. Also returns how many of them were loaded from the cache."""
    script = f"""
from evosoma.simd import kernel
kernels = [kernel((lambda n: lambda: n * n)(n)) for n in range({count})]
print(*(each() for each in kernels), sum(len(each.dispatcher.stats.cache_hits) for each in kernels))
"""
    environment = {key: value for key, value in (ENVIRONMENT | variables).items() if value}
    *squares, loaded = map(int, subprocess.check_output([sys.executable, "-c", script], env=environment).split())
    return squares, loaded


def test_damaged_files_are_compiled_again_and_replaced(tmp_path):
    squares = [0, 1, 4, 9, 16]
    assert squares_in_a_new_process(5, EVOSOMA_CACHE=str(tmp_path)) == (squares, 0)
    emptied, cut, flipped, swapped, sound = files = sorted(tmp_path.glob("*.nbc"))
    emptied.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-100])
    content = bytearray(flipped.read_bytes())
    content[500] ^= 1
    flipped.write_bytes(content)
    swapped.write_bytes(sound.read_bytes())
    assert squares_in_a_new_process(5, EVOSOMA_CACHE=str(tmp_path)) == (squares, 1)
    assert squares_in_a_new_process(5, EVOSOMA_CACHE=str(tmp_path)) == (squares, 5)
    assert sorted(tmp_path.iterdir()) == files


def test_an_account_without_a_home_folder_compiles():
    assert squares_in_a_new_process(3, EVOSOMA_CACHE="", XDG_CACHE_HOME="", HOME="/dev/null") == ([0, 1, 4], 0)


@pytest.mark.parametrize(
    ("setup", "expression"),
    [
        ("", "np.random.randn()"),
        ("", "random.random()"),
        ("", "np.random.default_rng(0).normal()"),
        ("", "(lambda: np.random.rand())()"),
        ("", "(module := np).random.rand()"),
        ("from numpy import random as r", "r.rand()"),
        ("from numpy.random import normal", "normal()"),
        ("from numpy.random import ranf", "ranf()"),
        ("from random import gauss", "gauss(0, 1)"),
        ("from random import random", "random()"),
        ("rng = np.random.default_rng(0)", "rng.normal()"),
        ("draw = np.random.RandomState(0).rand", "draw()"),
        ("o = types.SimpleNamespace(rng=random.Random(0))", "o.rng.random()"),
        ("draws = (np.random.rand,)", "draws[0]()"),
    ],
)
@pytest.mark.parametrize("decorator", ["", "@numba.njit"])
def test_a_random_generator_is_refused_with_its_file_and_line(setup, expression, decorator):
    cell = notebook(f"{setup}\n{decorator}\ndef g():\n    x = np.pi\n    return x + {expression}\ndef f(): return g()")
    advice = "declare noise=N in the decorator, and take the values from the last parameter"
    with pytest.raises(evosoma.InputError, match=rf"cell\.py, line 7\).*{advice}"):
        inline_with_helpers(cell["f"])


def test_a_value_that_is_only_named_like_a_generator_is_accepted(cache):
    cell = notebook("o = types.SimpleNamespace(random=2)\ndef f(): return np.float32(o.random)")
    assert compiled_value(cell["f"]) == 2


def test_a_kernel_of_a_file_that_was_run_and_not_imported_works_in_a_second_process(tmp_path):
    (tmp_path / "own.py").write_text("from evosoma.simd import kernel\n@kernel\ndef three(): return 3\n")
    script = "import runpy; print(runpy.run_path('own.py')['three']())"
    options = {"cwd": tmp_path, "env": ENVIRONMENT | {"EVOSOMA_CACHE": str(tmp_path / "cache")}}
    assert [int(subprocess.check_output([sys.executable, "-c", script], **options)) for _ in range(2)] == [3, 3]
