"""How time and memory grow with a job, and the small calls, on one core: python benchmarks/growth.py"""

import tempfile
import time
import timeit
from pathlib import Path

import gymnasium
import psutil
from peers import hardware

import evosoma

USUAL = {"search.population": 256, "training.horizon": [], "task.steps": 200, "validation.every": 1000}
SIZES = {
    "usual": {},
    "ten times the population": {"search.population": 2560},
    "a population of 7": {"search.population": 7},
    "ten times the episodes": {"training.episodes": 10},
    "ten times the widths": {"brain.hidden": [1280, 640]},
    "layers of 33 and 5": {"brain.hidden": [33, 5]},
}
TINY = {"search.population": 4, "brain.hidden": [4], "task.steps": 5, "validation.episodes": 2}


def train(settings: dict, generations: int) -> list[tuple[float, int, int]]:
    """The CPU time, steps and resident bytes after a tenth of the generations, and after all."""
    marks = []

    def mark(row: dict) -> None:
        if row["generation"] in (max(1, generations // 10), generations):
            marks.append((time.process_time(), row["steps"], psutil.Process().memory_info().rss))

    with tempfile.TemporaryDirectory() as folder:
        options = {"generations": generations, "workers": 1, "callback": mark, "progress": False}
        evosoma.train("swingup", settings=settings, out=folder, **options)
    return marks


def microseconds(call, repeats: int) -> float:
    call()
    return 1e6 * timeit.timeit(call, number=repeats, timer=time.process_time) / repeats


def main() -> None:
    print(hardware())
    (_, _, early), (_, _, late) = train(TINY, 40_000)
    print(f"memory at generation 4,000: {early / 1e6:.1f} MB; at 40,000: {late / 1e6:.1f} MB")
    for title, changes in SIZES.items():
        (began, first, _), (ended, last, _) = train(USUAL | changes, 4 if title.startswith("ten") else 40)
        print(f"training, {title}: {(last - first) / (ended - began) / 1e6:.2f}M steps/s", flush=True)
    agent, env = evosoma.load("pretrained:swingup"), gymnasium.make("evosoma/SwingUp-v0")
    observation, _ = env.reset(seed=0)
    action, envs = agent.act(observation), gymnasium.make_vec("evosoma/SwingUp-v0", 256)
    envs.reset(seed=0)
    actions = 0 * envs.action_space.sample()
    with tempfile.TemporaryDirectory() as folder:
        for title, call, repeats in [
            ("Agent.act", lambda: agent.act(observation), 20_000),
            ("a step of the environment", lambda: env.step(action), 20_000),
            ("a step of 256 environments", lambda: envs.step(actions), 500),
            ("Agent.save", lambda: agent.save(Path(folder, "agent.npz")), 50),
            ("load", lambda: evosoma.load("pretrained:swingup"), 50),
        ]:
            print(f"{title}: {microseconds(call, repeats):,.1f} µs")


if __name__ == "__main__":
    main()
