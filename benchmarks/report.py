"""How long a first video and a large report take: python benchmarks/report.py [STUDY]

Without the folder of a study, it trains twelve swing-up runs of 4,000 generations, on tiny populations and episodes.
"""

import sys
import tempfile
from pathlib import Path

from commands import timed
from harness import hardware

import evosoma

QUICK = {"search.population": 4, "task.steps": 10, "validation.episodes": 2}


def twelve_runs(folder: Path) -> Path:
    for brain in ("simple", "recurrent", "small", "same"):
        for seed in range(3):
            out = folder / f"{brain}-{seed}"
            evosoma.train("swingup", brain=brain, seed=seed, settings=QUICK, generations=4000, out=out, progress=False)
    return folder


def main() -> None:
    print(hardware())
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        caches = {key: scratch / key for key in ("EVOSOMA_CACHE", "MPLCONFIGDIR", "PYTHONPYCACHEPREFIX")}
        for when in ("with no kernels or bytecode cached", "again"):
            print(f"watch, {when}:", timed("watch", "pretrained:swingup", "--out", scratch / "video.mp4", **caches))
        print("watch a whole life in the zoo:", timed("watch", "pretrained:zoo", "--out", scratch / "zoo.mp4"))
        study = Path(sys.argv[1]) if sys.argv[1:] else twelve_runs(scratch / "runs")
        logs = [len(log.read_bytes().splitlines()) - 1 for log in study.glob("*/log.csv")]
        print(
            f"report on {len(logs)} runs, {sum(logs):,} generations:",
            timed("report", study, "--out", scratch / "r.html"),
        )


if __name__ == "__main__":
    main()
