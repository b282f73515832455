"""Live walker steps a CPU-second on one core, beside EnvPool and Gymnasium: python benchmarks/walker_speed.py"""

import time

import gymnasium
import numpy as np
from peers import hardware, run_peer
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
    peers = run_peer("box2d_peers.py", "gym-walker", "envpool-walker").split()[-2:]
    unjudged = {"judging.share": 0, "validation.episodes": 1}
    late = {"warmup": [], "training.horizon": [], "search.sigma": 0.03, "search.rate": 0.002}
    return {
        **{name: float(peer.partition("=")[2]) for name, peer in zip(("Gymnasium", "EnvPool"), peers)},
        "vector environment": vector_environment(),
        "start of a run": training_rate("walker", generations=31, workers=1, settings=unjudged),
        "end of a run": training_rate(
            "walker", generations=16, workers=1, settings=unjudged | late, init_from="pretrained:walker"
        ),
    }


def main() -> None:
    print(hardware())
    rounds = [rates() for _ in range(ROUNDS)]
    medians = {name: np.median([each[name] for each in rounds]) for name in rounds[0]}
    for name, rate in medians.items():
        ratios = ", ".join(f"{rate / medians[peer]:.1f}x {peer}" for peer in ("EnvPool", "Gymnasium"))
        print(f"{name}: {rate:,.0f} steps a CPU-second, {ratios}")


if __name__ == "__main__":
    main()
