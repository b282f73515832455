"""One life in the zoo, move by move: what the robot did, every spike, and its weights over time."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from evosoma.brains.spiking import Projection, SpikingBrain, SpikingMind
from evosoma.errors import InputError
from evosoma.rollout.life import conditions
from evosoma.tasks.zoo import Zoo
from evosoma.tasks.zoo.stage import SUBJECTS, Scene, Stage

MAX_BYTES = 2 * 2**30  # of weights in one recording


class Individual(Protocol):
    """What `evosoma.load` gives has these."""

    brain: Any
    genome: np.ndarray

    @property
    def task(self) -> Any: ...


class Spikes(NamedTuple):
    """In order of time, in ms since the episode began."""

    times: np.ndarray
    neurons: np.ndarray


class Episode(NamedTuple):
    """A life or an arena trial. Move m is decided from scenes[m], and leads to scenes[m + 1]."""

    scenes: list[Scene]
    spikes: Spikes
    """Neuron n is in the assembly `brain.targets[n // 25]`."""
    inputs: Spikes
    """Input neurons are numbered through `brain.sensors`, which gives each input assembly's size."""
    passed: bool


class Recording(NamedTuple):
    life: Episode
    score: float
    before: dict[str, list[Episode]]
    after: dict[str, list[Episode]]
    """The arena's trials, under "prey" and "predator"."""
    wiring: list[Projection]
    weight_moves: np.ndarray
    weights: list[np.ndarray]
    """For each projection of `wiring`, its signed weights after each of `weight_moves`: (time, source, target)."""


def wiring(agent: Individual) -> list[Projection]:
    """The projections that an agent's genome expresses."""
    if not isinstance(agent.task, Zoo) or not isinstance(agent.brain, SpikingBrain):
        raise InputError('only an agent of the task "zoo" has a wiring and a life to record')
    return agent.brain.wiring(agent.genome)


def record_life(agent: Individual, seed: int = 0, control: str | None = None, weights_every: int = 10) -> Recording:
    """The same life and trials that training or evaluation plays for this episode seed, with the whole brain run."""
    projections = wiring(agent)
    if not isinstance(weights_every, int) or weights_every < 1:
        raise InputError(f"weights_every is {weights_every!r}, but should be a whole number of moves from 1")
    ablation, plastic = conditions(agent.brain, control)
    stage, mind = Stage(agent.task, ablation), agent.brain.mind(agent.genome)
    mind.reset(seed)
    snapshots = {0: mind.weights()}
    needed = sum(weights.nbytes for weights in snapshots[0]) * (agent.task.moves // weights_every)
    if needed > MAX_BYTES:
        raise InputError(f"these weights would take {needed / 2**30:,.1f} GB; raise weights_every")

    def keep_weights(moves: int) -> None:
        if moves % weights_every == 0 or not stage.playing:
            snapshots[moves] = mind.weights()

    def episode(arena: str | None = None, trial: int = 0) -> Episode:
        mind.rest(plastic and arena is None)
        stage.start(seed, arena, trial)
        return _play(stage, mind, None if arena else keep_weights)

    def test() -> dict[str, list[Episode]]:
        return {animal: [episode(animal, trial) for trial in range(agent.task.arena_trials)] for animal in SUBJECTS}

    before, life, after = test(), episode(), test()
    score = sum(scene.points for scene in life.scenes[1:]) / agent.task.moves
    weights = [np.stack(history) for history in zip(*snapshots.values())]
    return Recording(life, score, before, after, projections, np.array(list(snapshots)), weights)


def _play(stage: Stage, mind: SpikingMind, after_move: Callable[[int], None] | None) -> Episode:
    scenes, spikes, inputs = [stage.scene()], [], []
    while stage.playing:
        observation = stage.observation()
        stage.step(mind.act(observation))
        latencies = np.concatenate(list(observation.values())).astype(int)
        firing = np.argsort(latencies, kind="stable")[np.count_nonzero(latencies < 0) :]
        inputs.append((latencies[firing], firing))
        spikes.append(mind.spikes())
        scenes.append(stage.scene())
        if after_move:
            after_move(len(spikes))
    return Episode(scenes, _joined(spikes, mind.brain.move_ms), _joined(inputs, mind.brain.move_ms), stage.passed)


def _joined(moves: list[tuple[np.ndarray, np.ndarray]], move_ms: int) -> Spikes:
    times = [ms + move * move_ms for move, (ms, _) in enumerate(moves)]
    return Spikes(np.concatenate(times), np.concatenate([neurons for _, neurons in moves]))
