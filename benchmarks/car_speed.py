"""Car frames a CPU-second on one core, beside EnvPool and Gymnasium: python benchmarks/car_speed.py

Ours are those of whole generations, with the front end, the brains and the search. The peers' have none of these.
The headline is for a brain that sees every frame, since the peers draw every frame.
"""

from harness import hardware, peak_memory, peer_figures
from rates import training_rate


def frames_a_second(repeat: int, generations: int, init_from: str | None) -> float:
    settings = {"judging.share": 0, "validation.episodes": 1, "brain.repeat": repeat}
    if init_from:
        settings |= {"search.population": 64}
    return training_rate("car", generations=generations + 1, workers=1, settings=settings, init_from=init_from)


def main() -> str:
    peers = dict(zip(("Gymnasium", "EnvPool"), peer_figures("box2d_envs.py", "gym-car", "envpool-car")))
    print(f"{hardware()}\n" + ", ".join(f"{name}: {rate:,.0f}" for name, rate in peers.items()))
    stages = {"start": (25, None), "end": (3, "pretrained:car")}
    rates = {(when, repeat): frames_a_second(repeat, *stages[when]) for repeat in (1, 2) for when in stages}
    for (when, repeat), ours in rates.items():
        ratios = ", ".join(f"{ours / peers[name]:.1f}x {name}" for name in peers)
        print(f"{when} of a run, brain.repeat={repeat}: {ours:,.0f}, {ratios}")
    print(f"peak memory: {peak_memory() / 1e6:,.0f} MB")
    return f"{min(rates[when, 1] for when in stages) / peers['EnvPool']:.0f} times EnvPool"


if __name__ == "__main__":
    main()
