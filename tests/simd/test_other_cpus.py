"""The kernels, compiled for narrower vectors than this machine's."""

import json

import pytest
from support import ENVIRONMENT, flags, launch

import evosoma
from evosoma.simd import NATIVE

TARGETS = {
    "generic": {"NUMBA_CPU_NAME": "generic"},
    "avx2": {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+sse2,+avx,+avx2,+fma"},
}
SHORT = {
    "swingup": {"task.steps": 100},
    "walker": {"task.steps": 15},
    "car": {"task.steps": 40},
    "zoo": {"task.moves": 15},
}


@pytest.mark.parametrize("task", SHORT)
@pytest.mark.parametrize("target", TARGETS)
def test_short_episodes_score_alike_on_another_cpu(target, task):
    if target == "avx2" and NATIVE < 16:
        pytest.skip("only a machine with AVX-512 can run AVX2 as another CPU")
    words = "evaluate", f"pretrained:{task}", "--twin", "--episodes", 17, *flags(SHORT[task]), "--json"
    with launch(*words, env=ENVIRONMENT | TARGETS[target]) as process:
        stdout, stderr = process.communicate(timeout=500)
    assert process.returncode == 0, stderr
    here = evosoma.evaluate(f"pretrained:{task}", twin=True, episodes=17, settings=SHORT[task])
    assert here.std > 0 and json.loads(stdout)["returns"] == pytest.approx(here.returns, rel=0.005, abs=0.02)
