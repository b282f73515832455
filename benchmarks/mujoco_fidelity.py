"""How closely the MuJoCo twins follow Gymnasium.

python benchmarks/mujoco_fidelity.py start               the first observations after the same seed
python benchmarks/mujoco_fidelity.py step [AGENT...]     single steps from real states, under random actions or agents
python benchmarks/mujoco_fidelity.py champions AGENT...  whole episodes of agents that evolved on the twin
"""

import sys
from pathlib import Path

import numpy as np

import evosoma

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from planar import against_mujoco as both

STARTS, STEPS, EPISODES = 200, 10_000, 100


def start():
    for robot, (name, arguments) in both.ROBOTS.items():
        errors = both.first_errors(name, arguments, STARTS)
        worst = np.percentile(np.nanmax(errors, axis=0), 95)
        print(f"{robot}: starts differ by {errors[0].max():.1e}; five steps by {worst:.1e} at the 95th percentile")


def step(*agents):
    loaded = {path: evosoma.load(path) for path in agents}
    cases = {path: (agent.task.name, agent.task.arguments, agent) for path, agent in loaded.items()}
    for label, (name, arguments, *agent) in (cases or both.ROBOTS).items():
        observations, rewards, endings = both.step_errors(
            name, arguments, both.real_steps(name, arguments, STEPS, *agent)
        )
        median, high, top = np.percentile(np.maximum(observations, rewards), [50, 90, 99])
        print(
            f"{label}: a step's worst error has median {median:.1e}, 90th percentile {high:.1e}, 99th {top:.1e}; "
            f"{np.sum(~endings)} endings differ",
            flush=True,
        )


def champions(*agents):
    for agent in agents:
        real, twin = (evosoma.evaluate(agent, episodes=EPISODES, twin=twin, workers=1) for twin in (False, True))
        gaps = 100 * np.subtract(real.returns, twin.returns) / twin.mean
        print(
            f"{agent}: Gymnasium {real.mean:.1f} ± {real.std:.1f}; twin {twin.mean:.1f} ± {twin.std:.1f}; "
            f"gap {gaps.mean():+.2f}%, standard error {gaps.std(ddof=1) / np.sqrt(len(gaps)):.2f}%",
            flush=True,
        )


if __name__ == "__main__":
    commands = {command.__name__: command for command in (start, step, champions)}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
