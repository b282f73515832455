"""How closely the walker's twin follows Gymnasium.

python benchmarks/walker_fidelity.py start                the course and the first observations
python benchmarks/walker_fidelity.py step                 single steps from real states
python benchmarks/walker_fidelity.py policies [N] [JSON]  N whole episodes (100) of policies that others trained
python benchmarks/walker_fidelity.py noise [JSON]         the same 100 in Gymnasium alone, as rounding might change them
python benchmarks/walker_fidelity.py champions AGENT      whole episodes of agents that evolved on the twin
"""

import sys
from pathlib import Path

import numpy as np

import evosoma

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from walker import against_box2d as both

SEEDS = range(100)
WALKERS = sorted(both.POLICIES.glob("*biped*.json"))
NOISE = 1e-6  # in each observation


def start():
    for task in both.ORIGINALS:
        terrain = max(both.terrain_error(task, seed) for seed in SEEDS)
        errors = both.opening_errors(task, SEEDS)
        worst = np.delete(errors, both.FLAGS, axis=2).max(axis=(1, 2))
        print(
            f"{task}: courses differ by {terrain:.1e} m; a sequence's worst error is {np.percentile(worst, 95):.1e} "
            f"at the 95th percentile; {np.mean(errors[..., both.FLAGS] == 0):.1%} of foot flags agree"
        )


def step():
    for task in both.ORIGINALS:
        walkers = [both.outside_policy(path) for path in WALKERS]
        cases = {
            "random actions": [(both.random_policy(seed), 1000) for seed in range(20)],
            "outside walkers": [(walker, 1000) for walker in walkers * 4],
            "dropped along the course": [(both.random_policy(seed), 100, 5 + 0.7 * seed) for seed in SEEDS],
        }
        for name, arguments in cases.items():
            episodes = [both.one_step_errors(task, seed, *each) for seed, each in enumerate(arguments)]
            if episodes:
                errors = np.concatenate(episodes)
                median, high, top = np.percentile(errors[:, :24].max(axis=1), [50, 90, 99])
                print(
                    f"{task}, {name}, {len(errors):,} steps: a step's worst error has median {median:.1e}, "
                    f"90th percentile {high:.1e}, 99th {top:.1e}; {np.mean(errors[:, both.FLAGS] == 0):.2%} of foot "
                    f"flags agree; {errors[:, 25].sum():.0f} endings differ"
                )


def policies(*files):
    seeds = SEEDS
    if files and files[0].isdigit():
        seeds, files = range(int(files[0])), files[1:]
    for path in map(Path, files or WALKERS):
        policy = both.outside_policy(path)
        real, twin = (play("walker", policy, seeds) for play in (both.real_episodes, both.twin_episodes))
        print(
            f"{path.stem}: Gymnasium {real[:, 0].mean():.2f} ± {real[:, 0].std():.2f}, {real[:, 1].sum():.0f} falls; "
            f"twin {twin[:, 0].mean():.2f} ± {twin[:, 0].std():.2f}, {twin[:, 1].sum():.0f} falls; "
            f"medians {np.median(real[:, 0]):.2f} and {np.median(twin[:, 0]):.2f}",
            flush=True,
        )
        falls = [both.one_step_errors("walker", seeds[i], policy, 1600) for i in np.flatnonzero(real[:, 1])]
        if falls:
            print(f"  single steps along Gymnasium's falls differ by at most {np.concatenate(falls)[:, :24].max():.1e}")


def noise(*files):
    for path in map(Path, files or WALKERS):
        policy, rng = both.outside_policy(path), np.random.default_rng(0)
        real = both.real_episodes("walker", lambda x, act=policy, rng=rng: act(rng.normal(x, NOISE)), SEEDS)
        print(f"{path.stem}: Gymnasium with noise {real[:, 0].mean():.2f}, {real[:, 1].sum():.0f} falls", flush=True)


def champions(*agents):
    for agent in agents or ["pretrained:walker"]:
        real, twin = (evosoma.evaluate(agent, twin=twin, workers=1) for twin in (False, True))
        gaps = np.subtract(real.returns, twin.returns)
        print(
            f"{agent}: Gymnasium {real.mean:.1f} ± {real.std:.1f}; twin {twin.mean:.1f} ± {twin.std:.1f}; "
            f"gap {gaps.mean():.1f}, standard error {gaps.std(ddof=1) / np.sqrt(len(gaps)):.1f}",
            flush=True,
        )


if __name__ == "__main__":
    commands = {command.__name__: command for command in (start, step, policies, noise, champions)}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
