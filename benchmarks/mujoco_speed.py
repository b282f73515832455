"""Steps a CPU-second on one core: whole generations on the twins, beside bare mj_step and MJX.

python benchmarks/mujoco_speed.py
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from peers import hardware, run_peer
from rates import training_rate

NAMES = ("Hopper-v5", "Walker2d-v5", "HalfCheetah-v5", "Swimmer-v5")
ROUNDS = 3
SECONDS = 2.0  # of training in a round
UNJUDGED = {"judging.share": 0, "validation.episodes": 1}
LATE = {"warmup": [], "training.horizon": [], "search.sigma": 0.04, "search.rate": 0.005}


def peer_rates(script: str | Path, prefix: str = "") -> dict[str, float]:
    figures = run_peer(script, *(prefix + name for name in NAMES)).split()[-len(NAMES) :]
    return {name: float(figure.partition("=")[2]) for name, figure in zip(NAMES, figures)}


def first_command() -> float:
    """CPU seconds to start Python, compile everything and train for one generation."""
    with tempfile.TemporaryDirectory() as folder:
        code = f"import evosoma; evosoma.train('{NAMES[0]}', generations=1, workers=1, settings={UNJUDGED})"
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        environment = os.environ | {"EVOSOMA_CACHE": folder}
        subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, cwd=folder, env=environment)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    print(hardware())
    print(f"one generation with nothing compiled yet: {first_command():.1f} CPU-seconds", flush=True)
    peers = {
        "mj_step": peer_rates("mujoco_peers.py", "raw-"),
        "MJX": peer_rates(Path(__file__).resolve().with_name("mujoco_mjx.py")),
    }
    for name in NAMES:
        print(f"{name}:", ", ".join(f"{peer} {rates[name]:,.0f}" for peer, rates in peers.items()))
        stages = {
            "start of a run": {"settings": UNJUDGED},
            "end of a run": {"settings": UNJUDGED | LATE, "init_from": f"pretrained:{name}"},
        }
        for stage, options in stages.items():
            rate = np.median([training_rate(name, SECONDS, workers=1, **options) for _ in range(ROUNDS)])
            ratios = ", ".join(f"{rate / rates[name]:.1f}x {peer}" for peer, rates in peers.items())
            print(f"  {stage}: {rate:,.0f}, {ratios}", flush=True)


if __name__ == "__main__":
    main()
