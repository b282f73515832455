"""A whole swing-up run of the paper's recipe, beside JAX with two CMA-ES: python benchmarks/paper_run.py [GENERATIONS]

All three play recurrent neurons on one core, validate as the paper does, and are timed in CPU seconds without start-up.
"""

import sys
import tempfile
import time
from pathlib import Path

from harness import hardware, run_peer

import evosoma


def main(generations: int = 4000) -> None:
    print(hardware())
    with tempfile.TemporaryDirectory() as folder:
        options = {"recipe": "paper", "workers": 1, "progress": False}
        evosoma.train("swingup", settings={"warmup": []}, generations=1, out=Path(folder, "compiling"), **options)
        began = time.process_time()
        run = evosoma.train("swingup", generations=generations, out=Path(folder, "run"), **options)
        ours = time.process_time() - began
        print(f"evosoma: {ours:.0f} s, and a score of {evosoma.evaluate(run).mean:.1f}", flush=True)
    for optimiser in ("modcma", "pycma"):
        figures = run_peer("paper_run_jax.py", optimiser, generations).split()
        seconds, score = map(float, figures[-2:])
        print(f"JAX with {optimiser}: {seconds:.0f} s ({seconds / ours:.1f}x), and a score of {score:.1f}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
