"""Score or record an agent on episodes that neither trained nor chose it."""

import contextlib
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from evosoma.common.arrays import Arrays
from evosoma.common.flat import Actions, Flat
from evosoma.common.notices import notice
from evosoma.common.plugins import naming_imports
from evosoma.common.seeds import Purpose, episode_seeds
from evosoma.common.settings import MAX_EPISODES, MAX_SEED, Settings, validated
from evosoma.errors import InputError
from evosoma.rollout.discovery import spaces_of
from evosoma.rollout.recording import record_episode
from evosoma.rollout.rollout import Batch, Outcome, Rollout
from evosoma.rollout.workers import Workers
from evosoma.runs import code
from evosoma.runs.agent import Agent, load
from evosoma.runs.recipes import changed
from evosoma.tasks.choice import task_from
from evosoma.tasks.task import Task

AgentSource = str | os.PathLike[str] | Agent


class Request(Settings, strict=False):
    episodes: int = Field(1, ge=1, le=MAX_EPISODES)
    seed: int = Field(0, ge=0, le=MAX_SEED)
    steps: int | None = Field(None, ge=1, le=MAX_SEED)


@dataclass(frozen=True)
class Evaluation:
    mean: float
    std: float
    error: float
    """The standard error of the mean."""
    returns: list[float]
    judge: str
    """The task or Gymnasium environment that gave the scores."""
    cut: int
    """Episodes that the environment had not ended when evosoma did."""
    metrics: dict[str, list[float]]
    """For each episode: its steps, and what the task and the brain measure."""
    findings: dict[str, Any]
    """What else the task reports."""

    @classmethod
    def of(cls, rollout: Rollout, outcome: Outcome, limit: int | None = None) -> "Evaluation":
        returns, limit = outcome["returns"], limit or rollout.task.backstop()
        error = float(returns.std(ddof=1)) / math.sqrt(len(returns)) if len(returns) > 1 else math.nan
        metrics = {name: values.tolist() for name, values in rollout.metrics(outcome).items()}
        cut = int(np.count_nonzero(outcome["steps"] >= (limit or math.inf)))
        spread = float(returns.mean()), float(returns.std()), error
        return cls(*spread, returns.tolist(), rollout.task.label, cut, metrics, rollout.findings(outcome))


def _layout(flat: Flat) -> list[object]:
    return [[(leaf.path, leaf.space.shape) for leaf in flat.leaves], flat.choices().tolist()]


def evaluation_task(
    agent: Agent,
    settings: Mapping[str, Any] | None,
    workers: Workers,
    twin: bool,
    accept_edits: bool = False,
) -> Task:
    """The task that an agent is scored or shown in: its own if `twin`, and otherwise any judge that it has."""
    if wrong := [key for key in settings or {} if not key.startswith("task.")]:
        raise InputError(f'cannot set "{wrong[0]}": only task settings can change for an agent that is trained')
    with naming_imports(agent.experiment.get("imports")):
        task = task_from(changed({"task": agent.experiment["task"]}, settings or {})["task"])
        observations, actions = spaces_of(task, workers)
    code.check(agent.code, code.of_task(task), accept_edits)
    acted, own = Actions(actions), agent.brain.decoder.flat
    same = _layout(Flat(observations)) == _layout(agent.brain.encoder.flat) and _layout(acted) == _layout(own)
    if not (same and np.allclose([acted.low, acted.high], [own.low, own.high])):
        raise InputError(f'"{task.name}" has other observations or actions than the agent was trained with')
    if not twin and (reason := task.lacks_judge()):
        notice(reason)
    return judge[0] if not twin and (judge := task.judge()) else task


def evaluate(
    agent: AgentSource,
    *,
    episodes: int = 100,
    seed: int = 0,
    twin: bool = False,
    control: str | None = None,
    validation: bool = False,
    settings: Mapping[str, Any] | None = None,
    workers: int | Workers | None = None,
    accept_edits: bool = False,
) -> Evaluation:
    """As `evosoma evaluate`. With `validation`, it plays the episodes that chose the agent again."""
    request, agent = validated(Request, {"episodes": episodes, "seed": seed}), load(agent, accept_edits)
    with contextlib.nullcontext(workers) if isinstance(workers, Workers) else Workers(workers) as pool:
        with naming_imports(agent.experiment.get("imports")):
            twin = twin or (validation and agent.score.judge == agent.task.label)
        task = evaluation_task(agent, settings, pool, twin, accept_edits)
        seeds, limit = episode_seeds(request.seed, Purpose.TEST, request.episodes), None
        if validation:
            purpose = Purpose.VALIDATION if task.label == agent.task.label else Purpose.JUDGING
            count, limit = validated(Request, {"episodes": agent.score.episodes}).episodes, task.training_limit()
            seeds = episode_seeds(agent.experiment.get("seed", 0), purpose, count)
        rollout = Rollout(task, agent.brain, control)
        batch = Batch(agent.genome[None], np.zeros(len(seeds), np.int64), seeds, horizon=limit)
        return Evaluation.of(rollout, pool.play(rollout, batch), limit)


def record(
    agent: AgentSource,
    *,
    seed: int = 0,
    steps: int | None = None,
    twin: bool = False,
    control: str | None = None,
    settings: Mapping[str, Any] | None = None,
    accept_edits: bool = False,
) -> Arrays:
    """The first episode that `evaluate` plays with this seed, as arrays with a row for each step.

    They are `observations` and `actions`, flattened, `rewards`, and those of `Agent.activity`.
    """
    request, agent = validated(Request, {"seed": seed, "steps": steps}), load(agent, accept_edits)
    with Workers(1) as pool:
        task = evaluation_task(agent, settings, pool, twin, accept_edits)
        rollout = Rollout(task, agent.brain, control)
        arguments = rollout, agent.genome, episode_seeds(request.seed, Purpose.TEST, 1).item(), request.steps
        return record_episode(*arguments) if rollout.compiled else pool.call(record_episode, *arguments)
