"""Score an agent on episodes that neither trained nor chose it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from evosoma.errors import InputError, suggestion
from evosoma.rollout.player import Batch
from evosoma.rollout.probe import installed_judge, spaces_of
from evosoma.rollout.workers import Workers, player_for
from evosoma.runs.agent import Agent, load
from evosoma.runs.experiment import needed_imports, task_from
from evosoma.runs.recipes import changed
from evosoma.runs.spaces import describe
from evosoma.seeds import Purpose, episode_seeds
from evosoma.settings import MAX_EPISODES, MAX_SEED, Settings, validated
from evosoma.tasks.task import Task


class _Request(Settings, strict=False):
    episodes: int = Field(ge=1, le=MAX_EPISODES)
    seed: int = Field(ge=0, le=MAX_SEED)


@dataclass(frozen=True)
class Evaluation:
    mean: float
    std: float
    returns: list[float]
    judge: str
    """The task or Gymnasium environment that gave the scores."""
    findings: dict[str, Any]
    """What else the task measures: for the zoo, the arena `before` and `after` life."""


def stage_for(agent: Agent, settings: Mapping[str, Any] | None, otherwise: str, *, twin: bool, here: bool) -> Task:
    """The task that an agent is scored or shown in: the real one, where its own is a twin.

    Unless it is to be played `here`, no outside environment is made in this process. `otherwise` tells a user who
    lacks the real one how to do without.
    """
    if wrong := [key for key in settings or {} if not key.startswith("task.")]:
        raise InputError(f'cannot set "{wrong[0]}": only task settings can change for an agent that is trained')
    try:
        task = task_from(changed({"task": agent.experiment["task"]}, settings or {})["task"])
        judge = None if twin else installed_judge(task, otherwise)
        fits = list(map(describe, task.spaces() if here else spaces_of(task))) == list(map(describe, agent.spaces))
        if not fits or task.player not in agent.design.players:
            raise InputError(f'"{task.name}" has other observations or actions than the agent was trained with')
    except InputError as error:
        raise InputError(f"{error}{needed_imports(agent.experiment.get('imports'))}") from None
    return judge or task


def evaluate(
    agent: str | os.PathLike[str] | Agent,
    *,
    episodes: int = 100,
    seed: int = 0,
    twin: bool = False,
    control: str | None = None,
    validation: bool = False,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
) -> Evaluation:
    """As `evosoma evaluate`. With `validation`, it plays the episodes that chose the agent again."""
    request, agent = validated(_Request, {"episodes": episodes, "seed": seed}), load(agent)
    twin = twin or (validation and agent.score.judge == agent.task.name)
    task = stage_for(agent, settings, "evaluate with --twin", twin=twin, here=False)
    seeds = episode_seeds(request.seed, Purpose.TEST, request.episodes)
    if validation:
        purpose = Purpose.VALIDATION if task.name == agent.task.name else Purpose.JUDGING
        count = validated(_Request, {"episodes": agent.score.episodes, "seed": 0}).episodes
        seeds = episode_seeds(agent.experiment.get("seed", 0), purpose, count)
    with Workers(workers) as pool:
        player = player_for(task, agent.brain)
        if control is not None and control not in player.controls:
            raise InputError(f'"{task.name}" has no control "{control}"; {suggestion(control, player.controls)}')
        outcome = pool.play(player, Batch(agent.genome[None], np.zeros(len(seeds), np.int64), seeds, control=control))
    returns = outcome["returns"]
    return Evaluation(
        float(returns.mean()), float(returns.std()), returns.tolist(), task.name, player.findings(outcome)
    )
