"""One generation: ask a search for genomes, play them, tell it their fitness, and validate."""

import functools
import math
from typing import Any

import numpy as np
from pydantic import Field, model_validator

from evosoma.common.arrays import Arrays, under, within
from evosoma.common.seeds import Purpose, episode_seeds
from evosoma.common.settings import Settings, validated
from evosoma.rollout.rollout import Batch, Outcome, Rollout
from evosoma.runs.agent import Agent
from evosoma.runs.experiment import Experiment
from evosoma.runs.replay import Replay
from evosoma.runs.selection import Best, Play, Selection
from evosoma.runs.transform import GenomeTransform


class Row(dict[str, Any]):
    """A line of log.csv, in which None is an empty cell.

    Its attributes are None for a generation that was trained before a run was resumed.
    """

    population: np.ndarray | None = None
    """The generation's genomes, one a row."""
    fitness: np.ndarray | None = None
    metrics: Arrays | None = None
    """For each name, a row for each genome and a column for each of its episodes."""


class Tally(Settings, frozen=False, allow_inf_nan=True):
    generations: int = Field(0, ge=0)
    episodes: int = Field(0, ge=0)
    steps: int = Field(0, ge=0)
    seconds: float = Field(0.0, ge=0, allow_inf_nan=False)
    totals: dict[str, int] = Field({})
    unlogged: dict[str, float | int | str | None] | None = None
    """The row of a generation that was told, but interrupted before its validation ended."""
    unscored: int | None = Field(None, ge=0)
    """The generation of a champion that has no score yet: a parent, or one whose code has been edited."""

    @model_validator(mode="after")
    def _unlogged_is_the_last(self) -> "Tally":
        if self.unlogged and self.unlogged.get("generation") != self.generations:
            raise ValueError("its unfinished row is not that of its last generation")
        return self


class Trainer:
    """All of a run's state. It changes only after episodes have been played, so `play` may raise at any time."""

    def __init__(self, experiment: Experiment, play: Play, parent: np.ndarray | None = None) -> None:
        self.experiment, self.outline, self.play, model = experiment, experiment.outline, play, experiment.model
        self.rollout = Rollout(experiment.task, model)
        self.selection = Selection(self.outline, self.rollout, play)
        self.transform = GenomeTransform(model, experiment.task, parent)
        self.search = experiment.chain(np.zeros(model.genes))
        self.replay = Replay(self.outline.training.replay)
        self._stage: tuple[dict[str, Any], Rollout] = {}, self.rollout
        nobody = np.zeros(model.genome_size, np.float32)
        self.tally, self.best = Tally(), Best(nobody, nobody)
        if parent is not None:
            self.adopt(parent, 0)

    def adopt(self, genome: np.ndarray, generation: int) -> None:
        """Forget all scores, and make a genome the first to be validated."""
        self.best, self.tally.unscored = Best(genome, genome, judged_steps=self.best.judged_steps), generation

    def state(self) -> tuple[dict[str, Any], Arrays]:
        parts = {"frozen": dict(self.experiment.model.frozen), "search": self.search.state()}
        parts |= {"transform": self.transform.state(), "replay": self.replay.state(), "best": self.best.state()}
        return self.tally.model_dump(), functools.reduce(dict.__or__, map(under, parts, parts.values()))

    def restore(self, tally: object, arrays: Arrays) -> None:
        self.tally = validated(Tally, tally, "tally")
        self.search.restore(within("search", arrays))
        self.transform.restore(within("transform", arrays))
        self.replay.restore(within("replay", arrays))
        self.best = self.best.restored(within("best", arrays))

    def limit(self) -> str | None:
        """The limit that has been reached."""
        limits, tally, best = self.outline.limits, self.tally, self.best
        if tally.unlogged or not tally.generations:
            return None
        coming = self.experiment.phases[self.search.coming].settings.population * self._episodes()
        solved = limits.patience and (goal := self.experiment.task.solved()) is not None and best.score >= goal
        stalled = (
            limits.patience and self.search.phase == len(self.experiment.phases) - 1 and self.search.current.has_ended()
        )
        reached = {
            "generations": tally.generations >= (limits.generations or math.inf),
            "episodes": tally.episodes + coming > (limits.episodes or math.inf),
            "steps": tally.steps >= (limits.steps or math.inf),
            "minutes": tally.seconds >= 60 * (limits.minutes or math.inf),
            "patience": stalled or (solved and tally.generations - best.improved >= (limits.patience or math.inf)),
        }
        return next((name for name, is_reached in reached.items() if is_reached), None)

    def score_champion(self) -> None:
        """If it has no score yet."""
        if self.tally.unscored is not None:
            best, _ = self.selection.validated(self.best, self.best.champion[None], self.tally.unscored)
            self.best, self.tally.unscored = self.selection.judged(best, 0, now=True)[0], None

    def generation(self) -> Row:
        row = self.tally.unlogged = Row(self.tally.unlogged) if self.tally.unlogged else self._train()
        if self._validates(row["generation"]):
            self.best, row["validation"], row["judged"] = self._selected(last=False)
        elif row["generation"] == 1 and self.selection.champion(self.best) is None:
            self.best = self.selection.offered(
                self.best, self.transform.genomes(self.search.finalists())[0], -np.inf, 1
            )
        row["champion"] = self.best.score if self.best.score > -np.inf else None
        self.tally.unlogged = None
        return row

    def _validates(self, generation: Any) -> bool:
        return (generation == 1 and self.outline.validation.first) or generation % self.outline.validation.every == 0

    def _episodes(self) -> int:
        """Of each candidate."""
        return self.outline.training.episodes * self.search.current.repeats()

    def _fitness(self, returns: np.ndarray, candidates: int) -> np.ndarray:
        return getattr(returns.reshape(candidates, -1), self.outline.training.combine)(axis=1)

    def _discounted(self, outcome: Outcome) -> np.ndarray:
        """For the search. A reward that even the poorer episodes get in every step counts as for lasting."""
        discount, returns, steps = self.outline.training.survival_discount, outcome["returns"], outcome["steps"]
        if not (discount and np.ptp(steps)):
            return returns
        return returns - discount * max(np.quantile(np.nan_to_num(returns) / steps, 0.25), 0) * steps

    def _batch(self, genomes: np.ndarray) -> Batch:
        training, done, episodes = self.outline.training, self.tally.generations, self._episodes()
        trials = self.search.trials() if training.same_start else np.arange(len(genomes))
        seeds = self.replay.mixed(
            episode_seeds(self.outline.seed, Purpose.TRAINING, (trials.max() + 1) * episodes, done)
        )
        horizon = min(
            filter(None, (training.horizon_at(done + 1), self.experiment.task.training_limit())), default=None
        )
        who = np.arange(len(genomes)).repeat(episodes)
        return Batch(genomes, who, seeds.reshape(-1, episodes)[trials].ravel(), training=True, horizon=horizon)

    def _training_rollout(self) -> Rollout:
        curriculum = self.experiment.curriculum
        if (values := curriculum.values(self.tally.generations + 1)) != self._stage[0]:
            self._stage = values, Rollout(curriculum.task_with(values), self.experiment.model)
        return self._stage[1]

    def _train(self) -> Row:
        tally, genomes = self.tally, self.transform.genomes(self.search.ask())
        outcome = self.play(self._training_rollout(), batch := self._batch(genomes))
        fitness = self._fitness(outcome["returns"], len(genomes))
        self.search.tell(self._fitness(self._discounted(outcome), len(genomes)))
        self.replay.observe(batch.seeds, outcome["returns"])
        self.transform.observe(outcome)
        self.transform.update_statistics()
        tally.generations, tally.episodes = tally.generations + 1, tally.episodes + len(outcome["steps"])
        tally.steps += int(outcome["steps"].sum())
        tally.totals = {key: tally.totals.get(key, 0) + int(outcome[key].sum()) for key in self.rollout.model.totals}
        sound = fitness[~np.isnan(fitness)]
        method = self.experiment.phases[self.search.phase].method
        row = Row(generation=tally.generations, search=method, episodes=tally.episodes, steps=tally.steps, seconds=None)
        with np.errstate(invalid="ignore", over="ignore"):
            row |= {"mean": float(sound.mean()), "std": float(sound.std()), "best": float(sound.max())}
        row |= dict.fromkeys(("validation", "judged", "champion")) | self.rollout.log_columns(outcome)
        row.population, row.fitness = genomes, fitness
        row.metrics = {name: values.reshape(len(genomes), -1) for name, values in self.rollout.metrics(outcome).items()}
        return row

    def _selected(self, last: bool) -> tuple[Best, float | None, float | None]:
        best, generation, mean = self.best, self.tally.generations, None
        if not (last and self._validates(generation)):
            best, mean = self.selection.validated(best, self.transform.genomes(self.search.finalists()), generation)
        best, judged = self.selection.judged(best, self.tally.steps, now=last)
        return best, mean, judged

    def final_best(self) -> Best:
        """After validating and judging the last solution. The state stays as it is, so a longer run is not affected."""
        return self._selected(last=True)[0]

    def champion(self, best: Best) -> Agent | None:
        experiment, found = self.experiment, self.selection.champion(best)
        return found and Agent(experiment.table(), experiment.model, *found, experiment.code)
