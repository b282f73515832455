"""One episode step by step: as arrays for any brain and task, and as a life with its arena trials for the zoo."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from evosoma.brains.spiking.memory import SIZE
from evosoma.brains.spiking.model import Projection, SpikingModel
from evosoma.common.arrays import Arrays
from evosoma.common.settings import MAX_SEED
from evosoma.errors import InputError
from evosoma.loop.episodes import ACTED, MAIN, STARTED, STEPPED, WHEN
from evosoma.rollout.rollout import Rollout
from evosoma.tasks.zoo import Zoo
from evosoma.tasks.zoo.snapshot import Snapshot, snapshot
from evosoma.tasks.zoo.state import PASSED

MAX_BYTES = 2 * 2**30  # of one recording
MOST_IN_FULL = 16  # assemblies and motors of which every neuron's potential is recorded by default


class Individual(Protocol):
    """What `evosoma.load` gives has these."""

    @property
    def brain(self) -> Any: ...

    @property
    def genome(self) -> np.ndarray: ...

    @property
    def task(self) -> Any: ...


def record_episode(rollout: Rollout, genome: np.ndarray, seed: int, steps: int | None) -> Arrays:
    """A row for each step: the observation, the brain's activity, the action and the reward."""
    rows, size, earned = defaultdict(list), 0, 0.0
    with rollout.watched(genome, seed, steps, tested=False) as loop:
        for pause in loop.run(ACTED | STEPPED):
            slot, policy = loop.slots[0], loop.policy
            if pause != STEPPED and slot["age"] >= 0:
                now = {"observations": policy.observations[0].copy(), "actions": policy.actions[0].copy()}
                for name, values in (now | rollout.model.activity(policy)).items():
                    rows[name].append(values)
                    size += values.nbytes
                if size > MAX_BYTES:
                    raise InputError(
                        f"the recording passed {MAX_BYTES // 2**30} GB at step {slot['age']:,}; give fewer steps"
                    )
            elif pause == STEPPED and slot["age"] > 0:
                rows["rewards"].append((slot["earned"] - earned) / rollout.task.reward_unit())
                earned = float(slot["earned"])
    return {name: np.array(values) for name, values in rows.items()}


class Spikes(NamedTuple):
    """In order of time, in ms since the episode began."""

    times: np.ndarray
    neurons: np.ndarray


class Episode(NamedTuple):
    """A life or an arena trial. Move m is decided from scenes[m], and leads to scenes[m + 1]."""

    scenes: list[Snapshot]
    spikes: Spikes
    """Neuron n is in the assembly `brain.targets[n // 25]`."""
    inputs: Spikes
    """Input neurons are numbered through `brain.sensors`, which gives each input assembly's size."""
    passed: bool
    potentials: np.ndarray
    """The membrane potentials of the recording's `neurons` at the end of each ms, as (ms, neuron)."""


class Recording(NamedTuple):
    life: Episode
    score: float
    before: dict[str, list[Episode]]
    after: dict[str, list[Episode]]
    """The arena's trials, under the name of each test."""
    wiring: list[Projection]
    weight_moves: np.ndarray
    weights: list[np.ndarray]
    """For each projection of `wiring`, its signed weights after each of `weight_moves`: (time, source, target)."""
    neurons: np.ndarray


def wiring(agent: Individual) -> list[Projection]:
    """The projections that an agent's genome expresses."""
    if not isinstance(agent.task, Zoo) or not isinstance(agent.brain, SpikingModel):
        raise InputError('only a spiking agent of the task "zoo" has a wiring and a life to record; try evosoma.record')
    return agent.brain.wiring(agent.genome)


def record_life(
    agent: Individual,
    seed: int = 0,
    control: str | None = None,
    weights_every: int = 10,
    neurons: Sequence[int] | None = None,
) -> Recording:
    """The same life and trials that training or evaluation plays for this episode seed, with the whole brain run.

    It keeps the potentials of `neurons`: by default of all or, in a large brain, of each assembly's first.
    """
    projections, model, task = wiring(agent), agent.brain, agent.task
    if not isinstance(weights_every, int) or weights_every < 1:
        raise InputError(f"weights_every is {weights_every!r}, but should be a whole number of moves from 1")
    if not isinstance(seed, int | np.integer) or not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed is {seed!r}, but should be a whole number from 0 to {MAX_SEED}")
    everyone = np.arange(SIZE * len(model.targets))
    chosen = (
        everyone[:: 1 if len(model.targets) <= MOST_IN_FULL else SIZE] if neurons is None else np.array(neurons, int)
    )
    if not np.isin(chosen, everyone).all():
        raise InputError(f"this brain's neurons are numbered from 0 to {everyone[-1]}")
    synapses = SIZE * sum(model.source_sizes[model.sources.index(each.source)] for each in projections)
    if (needed := 4 * task.moves * (synapses // weights_every + model.move_ms * len(chosen))) > MAX_BYTES:
        raise InputError(
            f"this recording would take {needed / 2**30:,.1f} GB; raise weights_every, or give fewer neurons"
        )
    rollout, names = Rollout(task, model, control), task.tests().names
    trials: dict[str, dict[str, list[Episode]]] = {when: {name: [] for name in names} for when in WHEN}
    with rollout.watched(agent.genome, int(seed)) as loop:
        networks, world, slot = model.networks(loop.policy), loop.task.state["worlds"][0, 0], loop.slots[0]  # type: ignore[attr-defined]
        potentials, weights = networks.watch_potentials(), {}
        for pause in loop.run(STARTED | STEPPED):
            if pause == STARTED:
                scenes, moves, phase = [], [], loop.phases[slot["phase"]]
            else:
                moves.append((networks.spikes(), networks.input_spikes(), potentials[:, chosen // SIZE, chosen % SIZE]))
            scenes.append(snapshot(world))
            over = pause == STEPPED and not loop.is_playing(0)
            if phase["test"] == MAIN and (over or len(moves) % weights_every == 0):
                weights[len(moves)] = networks.weights()
            if over:
                spikes, inputs, voltages = zip(*moves)
                both = (joined(each, model.move_ms) for each in (spikes, inputs))
                episode = Episode(
                    scenes, next(both), next(both), bool(world["verdict"] == PASSED), np.concatenate(voltages)
                )
                if phase["test"] == MAIN:
                    life = episode
                else:
                    trials[WHEN[phase["after"]]][names[phase["test"]]].append(episode)
    histories = [np.stack(history) for history in zip(*weights.values())]
    score = rollout.outcome(loop)["returns"].item()
    return Recording(
        life, score, trials["before"], trials["after"], projections, np.array(list(weights)), histories, chosen
    )


def joined(moves: Sequence[tuple[np.ndarray, np.ndarray]], move_ms: int) -> Spikes:
    times = [ms + move * move_ms for move, (ms, _) in enumerate(moves)]
    return Spikes(np.concatenate(times), np.concatenate([neurons for _, neurons in moves]))
