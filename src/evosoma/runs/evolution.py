"""The one loop's step: ask a search for genomes, play them, tell it their fitness, and validate."""

import math
from typing import Any

import numpy as np
from pydantic import Field, model_validator

from evosoma.arrays import Arrays, fitting, under, within
from evosoma.rollout.player import Batch
from evosoma.rollout.workers import player_for
from evosoma.runs.agent import Agent
from evosoma.runs.experiment import Experiment
from evosoma.runs.frame import Frame
from evosoma.runs.selection import Play, Selection, Standing
from evosoma.seeds import Purpose, episode_seeds
from evosoma.settings import Settings, validated

Row = dict[str, Any]
"""A line of log.csv. None is an empty cell."""


class Tally(Settings, frozen=False, allow_inf_nan=True):
    generations: int = Field(0, ge=0)
    episodes: int = Field(0, ge=0)
    steps: int = Field(0, ge=0)
    seconds: float = Field(0.0, ge=0, allow_inf_nan=False)
    totals: dict[str, int] = Field({})
    unlogged: dict[str, float | int | str | None] | None = None
    """The row of a generation that was told, but interrupted before its validation ended."""

    @model_validator(mode="after")
    def _unlogged_is_the_last(self) -> "Tally":
        if self.unlogged and self.unlogged.get("generation") != self.generations:
            raise ValueError("its unfinished row is not that of its last generation")
        return self


class Evolution:
    """All of a run's state. It changes only after episodes have been played, so `play` may raise at any time."""

    def __init__(self, experiment: Experiment, play: Play, parent: Agent | None = None) -> None:
        self.experiment, self.outline, self.play = experiment, experiment.outline, play
        if parent:
            self._adopt(parent.brain.frozen)
        self.frame = Frame(experiment, parent)
        self.search = experiment.chain(np.zeros(experiment.brain.genes))
        nobody = np.zeros(experiment.brain.genes + 2 * experiment.brain.senses, np.float32)
        self.tally, self.standing = Tally(), Standing(nobody, nobody)

    def _adopt(self, frozen: Arrays) -> None:
        experiment = self.experiment
        experiment.brain = experiment.design.build(*experiment.spaces, self.outline.seed, frozen)

    def compile(self) -> None:
        self.player = player_for(self.experiment.task, self.experiment.brain)
        self.selection = Selection(self.experiment, self.player, self.play)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        parts = {"search": self.search.state(), "frame": self.frame.state(), "standing": self.standing.state()}
        arrays = under("frozen", self.experiment.brain.frozen)
        for name, part in parts.items():
            arrays |= under(name, part)
        return self.tally.model_dump(), arrays

    def restore(self, tally: object, arrays: Arrays) -> None:
        self.tally = validated(Tally, tally, "tally")
        self._adopt(fitting(within("frozen", arrays), self.experiment.brain.frozen))
        self.search.restore(within("search", arrays))
        self.frame.restore(within("frame", arrays))
        self.standing = self.standing.restored(within("standing", arrays))

    def limit(self) -> str | None:
        """The limit that has been reached."""
        limits, tally, standing = self.outline.limits, self.tally, self.standing
        if tally.unlogged or not tally.generations:
            return None
        coming = self.experiment.stages[self.search.coming].settings.population * self.outline.training.episodes
        solved = limits.patience and (goal := self.experiment.task.solved()) is not None and standing.score >= goal
        reached = {
            "generations": tally.generations >= (limits.generations or math.inf),
            "episodes": tally.episodes + coming > (limits.episodes or math.inf),
            "steps": tally.steps >= (limits.steps or math.inf),
            "minutes": tally.seconds >= 60 * (limits.minutes or math.inf),
            "patience": solved and tally.generations - standing.improved >= (limits.patience or math.inf),
        }
        return next((name for name, is_reached in reached.items() if is_reached), None)

    def generation(self) -> Row:
        row = self.tally.unlogged = self.tally.unlogged or self._train()
        if self._validates(row["generation"]):
            self.standing, row["validation"], row["judged"] = self._selected(last=False)
        row["champion"] = self.standing.score if self.standing.generation else None
        self.tally.unlogged = None
        return row

    def _validates(self, generation: Any) -> bool:
        return generation == 1 or generation % self.outline.validation.every == 0

    def _train(self) -> Row:
        training, tally = self.outline.training, self.tally
        genomes = self.frame.genomes(self.search.ask())
        who = np.arange(len(genomes)).repeat(training.episodes)
        trials = self.search.trials() if training.same_start else np.arange(len(genomes))
        distinct = (trials.max() + 1) * training.episodes
        seeds = episode_seeds(self.outline.seed, Purpose.TRAINING, distinct, tally.generations)
        seeds, horizon = (
            seeds.reshape(-1, training.episodes)[trials].ravel(),
            training.horizon_at(tally.generations + 1),
        )
        outcome = self.play(self.player, Batch(genomes, who, seeds, training=True, horizon=horizon))
        fitness = getattr(outcome["returns"].reshape(len(genomes), -1), training.combine)(axis=1)
        self.search.tell(fitness)
        self.frame.observe(outcome)
        tally.generations, tally.episodes = tally.generations + 1, tally.episodes + len(who)
        tally.steps += int(outcome["steps"].sum())
        tally.totals = {key: tally.totals.get(key, 0) + int(outcome[key].sum()) for key in self.player.totals}
        sound = fitness[~np.isnan(fitness)]
        with np.errstate(invalid="ignore", over="ignore"):
            spread = {"mean": float(sound.mean()), "std": float(sound.std()), "best": float(sound.max())}
        return {
            "generation": tally.generations,
            "search": self.experiment.stages[self.search.stage].method,
            "episodes": tally.episodes,
            "steps": tally.steps,
            **dict.fromkeys(("seconds", *spread, "validation", "judged", "champion")),
            **spread,
            **{key: float(value) for key, value in self.player.log_columns(outcome).items()},
        }

    def _selected(self, last: bool) -> tuple[Standing, float | None, float | None]:
        standing, generation, mean = self.standing, self.tally.generations, None
        if not (last and self._validates(generation)):
            standing, mean = self.selection.validated(standing, self.frame.genomes(self.search.finalists()), generation)
        standing, judged = self.selection.judged(standing, self.tally.steps, last)
        return standing, mean, judged

    def last_look(self) -> tuple[Standing, float | None, float | None]:
        """Validate and judge the final solution. The state stays as it is, so that a longer run is not affected."""
        return self._selected(last=True)

    def champion(self, standing: Standing) -> Agent | None:
        experiment, best = self.experiment, self.selection.best(standing)
        return best and Agent(experiment.table(), experiment.spaces, experiment.brain, *best)
