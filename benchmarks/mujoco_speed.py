"""Steps a CPU-second on one core: whole generations on the twins, beside bare mj_step and MJX.

python benchmarks/mujoco_speed.py [--mjx]
"""

import sys

import numpy as np
from harness import hardware, peer_figures
from rates import training_rate

NAMES = ("Hopper-v5", "Walker2d-v5", "HalfCheetah-v5", "Swimmer-v5")
ROUNDS = 3
SECONDS = 2.0  # of training in a round
UNJUDGED = {"judging.share": 0, "validation.episodes": 1}
LATE = {"warmup": [], "training.horizon": [], "search.sigma": 0.04, "search.rate": 0.005}


def main(mjx: bool = False) -> str:
    print(hardware())
    peers = {"mj_step": dict(zip(NAMES, peer_figures("mujoco_envs.py", *(f"raw-{name}" for name in NAMES))))}
    peers |= {"MJX": dict(zip(NAMES, peer_figures("mujoco_mjx.py", *NAMES)))} if mjx else {}
    leads = []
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
            leads.append(rate / peers["mj_step"][name])
    return f"{min(leads):.0f} to {max(leads):.0f} times MuJoCo's `mj_step`"


if __name__ == "__main__":
    main("--mjx" in sys.argv)
