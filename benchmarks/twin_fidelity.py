"""How closely the classic and lander twins follow Gymnasium: python benchmarks/twin_fidelity.py FOLDER [ID...]

FOLDER holds the champions that benchmarks/twin_scores.py has trained. The exit status is 1 if a check fails.
"""

import sys
from pathlib import Path

import numpy as np

import evosoma

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from twins import against_gymnasium as both

START_SEEDS, STEP_SEEDS, EPISODES = range(100), range(10), 100
START_LIMIT, MEDIAN_LIMIT, NINETIETH_LIMIT, SCORE_SHARE = 0.01, 1e-4, 0.01, 0.03


def report(name: str, check: str, figures: str, passed: bool) -> bool:
    print(f"{name}, {check}: {figures}: {'passed' if passed else 'FAILED'}", flush=True)
    return passed


def start(name: str) -> bool:
    error = np.percentile(both.opening_errors(name, START_SEEDS).max(axis=1), 95)
    return report(name, "start", f"{error:.1e} at the 95th percentile", error <= START_LIMIT)


def step(name: str, title: str, policy_for_episode) -> bool:
    errors = np.concatenate([both.one_step_errors(name, seed, policy_for_episode()) for seed in STEP_SEEDS])
    median, ninetieth = np.percentile(errors[:, 0], [50, 90])
    figures = f"median {median:.1e}, 90th percentile {ninetieth:.1e}, {errors[:, 2].sum():.0f} other endings"
    passed = median <= MEDIAN_LIMIT and ninetieth <= NINETIETH_LIMIT
    return report(name, f"{len(errors):,} steps of {title}", figures, passed)


def champion(name: str, run: Path) -> bool:
    """The same fresh episodes in both. Sampling error is two standard errors of their differences."""
    twin, real = (np.array(evosoma.evaluate(run, episodes=EPISODES, twin=t, workers=1).returns) for t in (True, False))
    gap, error = np.mean(real - twin), np.std(real - twin, ddof=1) / np.sqrt(EPISODES)
    figures = f"twin {twin.mean():.2f}, Gymnasium less twin {gap:.2f}, standard error {error:.2f}"
    return report(name, f"champion {run.name}", figures, abs(gap) <= SCORE_SHARE * abs(twin.mean()) + 2 * error)


def checks(name: str, folder: Path) -> bool:
    if not (runs := sorted(folder.glob(f"{name}-*"))):
        sys.exit(f"{folder} has no run of {name}; run benchmarks/twin_scores.py {folder} {name}")
    agent = evosoma.load(runs[0])

    def trained():
        agent.reset()
        return lambda env, observation: agent.act(observation)

    results = [start(name), step(name, "random actions", lambda: both.random_policy), step(name, "a champion", trained)]
    return all(results + [champion(name, run) for run in runs])


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(not all([checks(name, Path(sys.argv[1])) for name in sys.argv[2:] or both.NAMES]))  # noqa: C419
