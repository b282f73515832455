"""Car frames a CPU-second on one core, beside EnvPool and Gymnasium: python benchmarks/car_speed.py

Ours are those of whole generations, with the front end, the brains and the search. The peers' have none of these.
"""

from harness import hardware, peak_memory, peer_figures
from rates import training_rate


def frames_a_second(generations: int, init_from: str | None = None) -> float:
    settings = {"judging.share": 0, "validation.episodes": 1}
    if init_from:
        settings |= {"search.sigma": 0.035, "search.rate": 0.005}
    return training_rate("car", generations=generations + 1, workers=1, settings=settings, init_from=init_from)


def main() -> str:
    peers = dict(zip(("Gymnasium", "EnvPool"), peer_figures("box2d_envs.py", "gym-car", "envpool-car")))
    print(f"{hardware()}\n" + ", ".join(f"{name}: {rate:,.0f}" for name, rate in peers.items()))
    rates = {"start": frames_a_second(25), "end": frames_a_second(6, "pretrained:car")}
    for when, ours in rates.items():
        print(f"{when} of a run: {ours:,.0f},", ", ".join(f"{ours / peers[name]:.1f}x {name}" for name in peers))
    print(f"peak memory: {peak_memory() / 1e6:,.0f} MB")
    return f"{min(rates.values()) / peers['EnvPool']:.0f} times EnvPool"


if __name__ == "__main__":
    main()
