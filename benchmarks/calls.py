"""The small Python calls, in CPU time: python benchmarks/calls.py [TASK...]"""

import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import gymnasium
from harness import hardware

import evosoma
from evosoma.runs.files import read_archive, write_archive
from evosoma.runs.folder import CHECKPOINT

IDS = {"swingup": "SwingUp", "walker": "Walker", "car": "Car", "zoo": "Zoo"}
COUNTS = (7, 256, 2560)


def microseconds(call: Callable[[], object]) -> float:
    call()
    repeats, seconds = timeit.Timer(call, timer=time.process_time).autorange()
    return 1e6 * seconds / repeats


def calls(task: str, folder: Path) -> Iterator[tuple[str, Callable[[], object], int]]:
    """Each with the number of environments that share its time."""
    name, agent = f"evosoma/{IDS[task]}-v0", evosoma.load(f"pretrained:{task}")
    env = gymnasium.make(name)
    observation, _ = env.reset(seed=0)
    action = agent.act(observation)

    def step() -> None:
        if any(env.step(action)[2:4]):
            env.reset()

    yield "Agent.act", partial(agent.act, observation), 1
    yield "Agent.reset", agent.reset, 1
    yield "make", partial(gymnasium.make, name), 1
    yield "reset", env.reset, 1
    yield "step", step, 1
    for count in COUNTS:
        envs = gymnasium.make_vec(name, count)
        envs.reset(seed=0)
        envs.action_space.seed(0)
        yield f"step, for each of {count:,}", partial(envs.step, envs.action_space.sample()), count
    yield "Agent.save", partial(agent.save, folder / "agent.npz"), 1
    yield "load", partial(evosoma.load, folder / "agent.npz"), 1
    settings = {"judging.share": 0, "validation.episodes": 1}
    run = evosoma.train(task, generations=1, settings=settings, out=folder / "run", progress=False)
    read = partial(read_archive, run.path / CHECKPOINT, "checkpoint", "")
    yield "reading a checkpoint", read, 1
    yield "writing one", partial(write_archive, folder / CHECKPOINT, "checkpoint", *read()), 1


def main() -> None:
    print(hardware())
    for task in sys.argv[1:] or IDS:
        with tempfile.TemporaryDirectory() as folder:
            for title, call, count in calls(task, Path(folder)):
                print(f"{task}, {title}: {microseconds(call) / count:,.2f} µs", flush=True)


if __name__ == "__main__":
    main()
