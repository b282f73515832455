"""Live walker steps a CPU-second on one core, beside EnvPool and Gymnasium: python benchmarks/walker_speed.py"""

import time

import gymnasium
import numpy as np
from harness import hardware, peer_figures
from rates import training_rate

ROUNDS = 3
ENVIRONMENTS = 32  # as many as EnvPool is given


def vector_environment(steps: int = 5000) -> float:
    """Random actions, as for the peers. A step that only resets an environment does not count."""
    envs = gymnasium.make_vec("evosoma:evosoma/Walker-v0", ENVIRONMENTS)
    actions = np.random.default_rng(0).uniform(-1, 1, (steps, *envs.action_space.shape)).astype(np.float32)
    envs.reset(seed=0)
    began, resets = time.process_time(), 0
    for action in actions:
        _, _, terminated, truncated, _ = envs.step(action)
        resets += np.count_nonzero(terminated | truncated)
    return (steps * ENVIRONMENTS - resets) / (time.process_time() - began)


def rates() -> dict[str, float]:
    peers = peer_figures("box2d_envs.py", "gym-walker", "envpool-walker")
    unjudged = {"judging.share": 0, "validation.episodes": 1}
    late = {"warmup": [], "training.horizon": [], "search.sigma": 0.03, "search.rate": 0.002}
    return {
        **dict(zip(("Gymnasium", "EnvPool"), peers)),
        "vector environment": vector_environment(),
        "start of a run": training_rate("walker", generations=31, workers=1, settings=unjudged),
        "end of a run": training_rate(
            "walker", generations=16, workers=1, settings=unjudged | late, init_from="pretrained:walker"
        ),
    }


def main() -> str:
    print(hardware())
    rounds = [rates() for _ in range(ROUNDS)]
    medians = {name: np.median([each[name] for each in rounds]) for name in rounds[0]}
    for name, rate in medians.items():
        ratios = ", ".join(f"{rate / medians[peer]:.1f}x {peer}" for peer in ("EnvPool", "Gymnasium"))
        print(f"{name}: {rate:,.0f} steps a CPU-second, {ratios}")
    return f"{min(medians[f'{when} of a run'] for when in ('start', 'end')) / medians['EnvPool']:.0f} times EnvPool"


if __name__ == "__main__":
    main()
