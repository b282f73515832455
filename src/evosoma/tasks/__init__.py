"""What brains are asked to do. A new task is one file and one line in a table."""

from typing import Any

TASKS: dict[str, Any] = {
    "swingup": "evosoma.tasks.swingup:SwingUp",
    "swingup-hard": "evosoma.tasks.swingup:SwingUpHard",
    "walker": "evosoma.tasks.walker:Walker",
    "walker-hardcore": "evosoma.tasks.walker:WalkerHardcore",
    "car": "evosoma.tasks.car:Car",
    "zoo": "evosoma.tasks.zoo:Zoo",
    "bandit": "evosoma.tasks.bandit:Bandit",
    "tmaze": "evosoma.tasks.tmaze:TMaze",
}

TWINS: dict[str, Any] = {
    "CartPole-v1": "evosoma.tasks.classic.cartpole:CartPole",
    "Acrobot-v1": "evosoma.tasks.classic.acrobot:Acrobot",
    "Pendulum-v1": "evosoma.tasks.classic.pendulum:Pendulum",
    "MountainCar-v0": "evosoma.tasks.classic.mountain_car:MountainCar",
    "MountainCarContinuous-v0": "evosoma.tasks.classic.mountain_car:MountainCarContinuous",
    "LunarLander-v3": "evosoma.tasks.lander:Lander",
    "LunarLanderContinuous-v3": "evosoma.tasks.lander:Lander",
    "HalfCheetah-v5": "evosoma.tasks.planar.runners:HalfCheetah",
    "Hopper-v5": "evosoma.tasks.planar.runners:Hopper",
    "InvertedDoublePendulum-v5": "evosoma.tasks.planar.pendulums:InvertedDoublePendulum",
    "InvertedPendulum-v5": "evosoma.tasks.planar.pendulums:InvertedPendulum",
    "Swimmer-v5": "evosoma.tasks.planar.runners:Swimmer",
    "Walker2d-v5": "evosoma.tasks.planar.runners:Walker2d",
}
"""For each Gymnasium id that has one, its subclass of `Twin`."""

WITHOUT_TWIN = {
    **dict.fromkeys(("Ant-v5", "Humanoid-v5", "HumanoidStandup-v5", "Pusher-v5"), "the model does not stay in a plane"),
    "Reacher-v5": "the planar simulator lacks its goal, observation and reward",
}
"""For the other MuJoCo ids, the reason."""

_ENTRY_POINTS = {"zoo": "evosoma.tasks.zoo.environment:ZooEnv"}


def register(gymnasium: Any) -> None:
    """Each task under the name of its class, and each twin under that of its id."""
    names = {task: entry.rpartition(":")[2] for task, entry in TASKS.items() if isinstance(entry, str)}
    for task, name in (names | {task: task.rpartition("-v")[0] for task in TWINS}).items():
        gymnasium.register(
            f"evosoma/{name}-v0",
            entry_point=_ENTRY_POINTS.get(task, "evosoma.tasks.environments:make"),
            vector_entry_point="evosoma.tasks.environments:LaneVectorEnv",
            kwargs={"task": task},
        )
