"""Lives of spiking brains in the zoo, each with its arena test before and after, in one compiled call."""

import zlib
from typing import Any, ClassVar

import numpy as np

from evosoma.brains.spiking import SpikingBrain
from evosoma.brains.spiking.birth import START_WEIGHT, be_born, rest, settle_all
from evosoma.brains.spiking.network import ASSEMBLY, ROW, SIZE, WIDTH
from evosoma.brains.spiking.simulator import decision, think
from evosoma.errors import InputError, suggestion
from evosoma.math import where
from evosoma.rollout.player import Batch, Outcome, Player
from evosoma.simd import INT, Pointer, from_bits, inline, kernel, record, routine, splat, total, view
from evosoma.tasks.zoo import Zoo
from evosoma.tasks.zoo.settings import ABLATIONS
from evosoma.tasks.zoo.state import PASSED, PLAYING, PREDATOR, PREY
from evosoma.tasks.zoo.world import start_life, start_trial, step

MOVER = 0.1  # the least share of its moves in which a mover advances
LEARNER = 0.75  # the least arena score of a learner after life; it must have gained GAIN as well
GAIN = 0.2
CONTROLS = ("no-stdp", *ABLATIONS)

_ARENA = ("before_prey", "before_predator", "after_prey", "after_predator")
LIFE = record(
    **dict.fromkeys(("steps", "synaptic_events", "advances", "meals", "bites"), INT),
    **dict.fromkeys(("returns", "rate_hz", "active_assemblies", "weight_movement", *_ARENA), np.float64),
)


@routine
def _play_out(net: Pointer, world: Pointer, plastic: bool) -> int:
    """Finish a life or a trial, and give the sum of the life points after each move."""
    points = 0
    while world.verdict == PLAYING:
        think(net, world.latencies, plastic)
        step(world, decision(net, 0), decision(net, 1))
        points += world.points
    return points


@routine
def _success_rate(net: Pointer, world: Pointer, seed: int, subject: Any) -> float:
    passed = 0
    for trial in range(world.arena_trials):
        start_trial(world, seed, subject, trial)
        _play_out(net, world, np.bool_(False))  # type: ignore[arg-type]
        rest(net)
        passed += world.verdict == PASSED
    return passed / world.arena_trials


@inline
def _measure_brain(net: Pointer, life: Pointer) -> None:
    """Over the assemblies with a path to a motor, which are the ones simulated."""
    spikes = needed = active = 0
    for index in range(net.internal):
        assembly = view(net.assemblies, ASSEMBLY) + index
        spikes, needed, active = spikes + assembly.spikes, needed + assembly.needed, active + (assembly.spikes > 0)
    life.rate_hz, life.active_assemblies = 1000 * spikes / (SIZE * max(needed, 1) * net.now), active
    weights, moved = view(net.weights, ROW), splat(0.0, WIDTH)
    for row in range(net.rows):
        moved += abs(weights[row] - START_WEIGHT)
    life.weight_movement = total(where(from_bits(2**SIZE - 1, WIDTH), moved, 0)) / (SIZE * max(net.rows, 1))


@kernel
def _live(
    network: np.ndarray,
    zoo: np.ndarray,
    genes: np.ndarray,
    who: np.ndarray,
    seeds: np.ndarray,
    tested: np.ndarray,
    plastic: bool,
    lives: np.ndarray,
) -> None:
    net, world = view(network), view(zoo)
    prey, predator = np.int64(PREY), np.int64(PREDATOR)  # Numba would compile a routine again for each literal.
    for i in range(len(lives)):
        life, seed = view(lives) + i, seeds[i]
        be_born(net, view(genes) + who[i] * genes.shape[1], genes.shape[1], seed, False)
        life.before_prey = _success_rate(net, world, seed, prey) if tested[i] else np.nan
        life.before_predator = _success_rate(net, world, seed, predator) if tested[i] else np.nan

        start_life(world, seed)
        net.arrivals = 0
        life.returns = _play_out(net, world, plastic) / world.moves
        life.steps, life.advances, life.meals, life.bites = world.age, world.advances, world.meals, world.bites
        life.synaptic_events = SIZE * net.arrivals
        settle_all(net)
        _measure_brain(net, life)

        rest(net)
        life.after_prey = _success_rate(net, world, seed, prey) if tested[i] else np.nan
        life.after_predator = _success_rate(net, world, seed, predator) if tested[i] else np.nan


def conditions(brain: SpikingBrain, control: str | None) -> tuple[str | None, bool]:
    """What a control takes from the robot's body, and whether its weights may change."""
    if control not in (None, *CONTROLS):
        raise InputError(f'unknown control "{control}"; {suggestion(str(control), CONTROLS)}')
    return control if control in ABLATIONS else None, brain.design.plastic and control != "no-stdp"


def _mean(values: np.ndarray) -> float:
    """Of the lives that have a value."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else np.nan


class LifePlayer(Player):
    """A life's return is its life points summed over its moves, over the most moves allowed. The arena adds nothing."""

    controls: ClassVar[tuple[str, ...]] = CONTROLS
    totals: ClassVar[tuple[str, ...]] = ("synaptic_events",)
    task: Zoo
    brain: SpikingBrain

    def play(self, batch: Batch) -> Outcome:
        genes = self.brain.decode(batch.genomes)
        memory, lives = self.brain.allocate(genes), np.zeros(len(batch.who), LIFE)
        ablation, plastic = conditions(self.brain, batch.control)
        world = self.task.world(ablation)
        who, seeds = np.arange(len(genes))[batch.who], np.array(batch.seeds, np.int64)
        _live(memory["network"], world, genes, who, seeds, self._tested(batch), plastic, lives)
        return {name: lives[name].copy() for name in LIFE.names or ()}

    def _tested(self, batch: Batch) -> np.ndarray:
        """Which lives take the arena test: a lot drawn from the genome and the seed, so no split of a batch matters."""
        lots = [zlib.crc32(batch.genomes[who].tobytes() + seed.tobytes()) for who, seed in zip(batch.who, batch.seeds)]
        return np.array(lots) < 2**32 * (self.task.arena_share if batch.training else 1)

    def log_columns(self, outcome: Outcome) -> dict[str, float]:
        before, after = ((outcome[f"{when}_prey"] + outcome[f"{when}_predator"]) / 2 for when in ("before", "after"))
        return {
            "arena_before": _mean(before),
            "arena_after": _mean(after),
            **{name: _mean(outcome[name]) for name in _ARENA},
            "movers": float(np.mean(outcome["advances"] >= MOVER * outcome["steps"])),
            "learners": _mean(np.where(np.isnan(after), np.nan, (after >= LEARNER) & (after - before >= GAIN))),
            **{name: _mean(outcome[name]) for name in ("rate_hz", "active_assemblies", "weight_movement")},
        }

    def findings(self, outcome: Outcome) -> dict[str, Any]:
        arena = {
            when: {animal: _mean(outcome[f"{when}_{animal}"]) for animal in ("prey", "predator")}
            for when in ("before", "after")
        }
        means = {
            name: _mean(outcome[name]) for name in ("meals", "bites", "rate_hz", "active_assemblies", "weight_movement")
        }
        scores = {when: (rates["prey"] + rates["predator"]) / 2 for when, rates in arena.items()}
        return {"arena": scores, **arena, "life": {"moves": _mean(outcome["steps"]), **means}}
