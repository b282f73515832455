"""Car frames a CPU-second on one core, beside EnvPool and Gymnasium: python benchmarks/car_speed.py

Ours are those of whole generations, with the front end, the brains and the search. The peers' have none of these.
"""

import tempfile
import time

from peers import hardware, peak_memory, run_peer

import evosoma


def frames_a_second(generations: int, init_from: str | None = None) -> float:
    """Of the default recipe. Its first generation compiles, and is not counted."""
    marks: list[tuple[int, float]] = []
    with tempfile.TemporaryDirectory() as folder:
        evosoma.train(
            "car",
            settings={"judging.share": 0, "validation.episodes": 1, "limits.generations": generations + 1}
            | ({"search.sigma": 0.035, "search.rate": 0.005} if init_from else {}),
            callback=lambda row: marks.append((row["steps"], time.process_time())),
            init_from=init_from,
            progress=False,
            workers=1,
            out=folder,
        )
    return (marks[-1][0] - marks[0][0]) / (marks[-1][1] - marks[0][1])


if __name__ == "__main__":
    peers = dict(word.split("=") for word in run_peer("box2d_peers.py", "gym-car", "envpool-car").split()[-2:])
    print(f"{hardware()}\n" + ", ".join(f"{name}: {int(rate):,}" for name, rate in peers.items()))
    for when, ours in ("start", frames_a_second(25)), ("end", frames_a_second(6, "pretrained:car")):
        print(f"{when} of a run: {ours:,.0f},", ", ".join(f"{ours / int(peers[name]):.1f}x {name}" for name in peers))
    print(f"peak memory: {peak_memory() / 1e6:,.0f} MB")
