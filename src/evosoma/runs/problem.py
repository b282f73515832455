"""A task and a brain as a function from candidates to returns, for an optimiser of your own."""

import os
import weakref
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from evosoma.common.arrays import Arrays
from evosoma.common.seeds import Purpose, episode_seeds, generator
from evosoma.common.settings import MAX_EPISODES, validated
from evosoma.errors import InputError
from evosoma.rollout.rollout import Batch, Rollout
from evosoma.rollout.workers import Workers
from evosoma.runs.agent import Agent, Score
from evosoma.runs.evaluation import Request
from evosoma.runs.training import given, requested
from evosoma.runs.transform import GenomeTransform

CALIBRATION, CALIBRATION_SIGMA = 16, 0.1  # random candidates that give the first statistics of the inputs


class Problem:
    """The arguments are those of `train`. A candidate is `genes` numbers, of which all zeros is the recipe's start.

    A twin is played as the twin. A candidate's return depends only on the seed, until `update_statistics` is called.
    """

    def __init__(
        self,
        task: str | os.PathLike[str],
        *,
        brain: str | None = None,
        recipe: str | None = None,
        seed: int | None = None,
        settings: Mapping[str, Any] | None = None,
        init_from: str | os.PathLike[str] | Agent | None = None,
        workers: int | None = None,
        cluster: str | None = None,
    ) -> None:
        self._workers = Workers(workers, cluster).__enter__()
        self.close = weakref.finalize(self, self._workers.close)
        """End its threads and processes."""
        changes = dict(settings or {}) | given(recipe=recipe, seed=seed, **{"brain.name": brain})
        self._experiment, parent = requested(task, changes, self._workers, init_from)
        model = self._experiment.model
        self.genes, self._rollout = model.genes, Rollout(self._experiment.task, model)
        self._transform = GenomeTransform(model, self._experiment.task, parent.genome if parent else None)
        self.metrics: Arrays = {}
        """Those of the last `evaluate`: for each name, each candidate's mean."""
        if model.normalised and not parent:
            rng = generator(self._experiment.outline.seed, Purpose.START)
            self.evaluate(rng.normal(0, CALIBRATION_SIGMA, (CALIBRATION, self.genes)), same_start=False, training=True)
            self.update_statistics()

    def _genomes(self, candidates: Any) -> np.ndarray:
        try:
            points = np.ascontiguousarray(np.atleast_2d(candidates), np.float64)
        except (ValueError, TypeError):
            points = np.empty(0)
        if points.ndim != 2 or points.shape[1] != self.genes or not len(points):
            raise InputError(
                f"give candidates as one or more rows of {self.genes:,} numbers, not the shape {points.shape}"
            )
        return self._transform.genomes(points)

    def evaluate(
        self,
        candidates: Any,
        seed: int = 0,
        *,
        episodes: int = 1,
        steps: int | None = None,
        same_start: bool = True,
        training: bool = False,
        tests: bool = False,
    ) -> np.ndarray:
        """Each candidate's mean return. Higher is better, and a brain that overflows gets NaN.

        `seed` chooses the episodes, which all candidates share unless `same_start` is false; `evosoma.evaluate` plays
        none of them. `steps` cuts them short, `training` uses the task's rules for that, and `tests` adds its tests.
        """
        request = validated(Request, {"episodes": episodes, "seed": seed, "steps": steps})
        genomes = self._genomes(candidates)
        if len(genomes) * episodes > MAX_EPISODES:
            raise InputError(f"{len(genomes) * episodes:,} episodes are over the limit of {MAX_EPISODES:,} in one call")
        who = np.arange(len(genomes)).repeat(request.episodes)
        seeds = episode_seeds(
            self._experiment.outline.seed, Purpose.TRAINING, request.episodes if same_start else len(who), request.seed
        )
        horizon = request.steps or self._rollout.task.training_limit()
        outcome = self._workers.play(
            self._rollout, Batch(genomes, who, np.resize(seeds, len(who)), training, horizon, tests)
        )
        self._transform.observe(outcome)
        means = {
            name: values.reshape(len(genomes), -1).mean(axis=1)
            for name, values in self._rollout.metrics(outcome).items()
        }
        self.metrics = means
        return outcome["returns"].reshape(len(genomes), -1).mean(axis=1)

    def update_statistics(self) -> None:
        """From now on, normalise inputs by all episodes so far. Training does this after each generation."""
        self._transform.update_statistics()

    def agent(self, candidate: Any) -> Agent:
        if len(genomes := self._genomes(candidate)) > 1:
            raise InputError(f"an agent has one candidate, and not {len(genomes):,}")
        experiment = self._experiment
        score = Score(mean=None, episodes=0, judge=experiment.task.label, generation=0)
        return Agent(experiment.table(), experiment.model, genomes[0], score, experiment.code)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
