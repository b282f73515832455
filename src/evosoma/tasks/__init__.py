"""What brains are asked to do. A new task is one file and one line in each table."""

from typing import Any

TASKS: dict[str, Any] = {
    "swingup": "evosoma.tasks.swingup:SwingUp",
    "swingup-hard": "evosoma.tasks.swingup:SwingUpHard",
    "walker": "evosoma.tasks.walker:Walker",
    "walker-hardcore": "evosoma.tasks.walker:WalkerHardcore",
    "car": "evosoma.tasks.car:Car",
    "zoo": "evosoma.tasks.zoo:Zoo",
}

TWINS: dict[str, Any] = {
    "HalfCheetah-v5": "evosoma.tasks.planar.runners:HalfCheetah",
    "Hopper-v5": "evosoma.tasks.planar.runners:Hopper",
    "InvertedDoublePendulum-v5": "evosoma.tasks.planar.pendulums:InvertedDoublePendulum",
    "InvertedPendulum-v5": "evosoma.tasks.planar.pendulums:InvertedPendulum",
    "Swimmer-v5": "evosoma.tasks.planar.runners:Swimmer",
    "Walker2d-v5": "evosoma.tasks.planar.runners:Walker2d",
}
"""For each Gymnasium id that has one, its subclass of `Twin`."""

ENVIRONMENTS = {
    "evosoma/SwingUp-v0": "swingup",
    "evosoma/SwingUpHard-v0": "swingup-hard",
    "evosoma/Walker-v0": "walker",
    "evosoma/WalkerHardcore-v0": "walker-hardcore",
    "evosoma/Car-v0": "car",
}
"""The Gymnasium ids of the tasks that run in lanes."""


def register(gymnasium: Any) -> None:
    twins = {f"evosoma/{name.rpartition('-v')[0]}-v0": name for name in TWINS}
    for identifier, task in (ENVIRONMENTS | twins).items():
        gymnasium.register(
            identifier,
            entry_point="evosoma.tasks.environments:LaneEnv",
            vector_entry_point="evosoma.tasks.environments:LaneVectorEnv",
            kwargs={"task": task},
        )
    gymnasium.register("evosoma/Zoo-v0", entry_point="evosoma.tasks.zoo.environment:ZooEnv")
