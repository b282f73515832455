"""Episodes of any brain on any task: it opens a batch of each, sets up the loop, and names its results."""

import contextlib
import math
import threading
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from evosoma.brains.model import Config, Model
from evosoma.common.arrays import Arrays, known_mean
from evosoma.errors import InputError, suggestion
from evosoma.loop.driver import Loop, compile_loop
from evosoma.loop.episodes import DOUBLE, FIRST_TEST, MAIN, PHASE, RETURN, STEPS, WHEN
from evosoma.loop.policy_batch import PolicyBatch
from evosoma.loop.task_batch import TaskBatch
from evosoma.simd import allocate
from evosoma.tasks.task import CompiledTask, Task

Outcome = Arrays
"""A row for each episode under each key: "returns", "steps", the task's tests and metrics, and the brain's metrics."""

MOST_AT_ONCE = 64  # episodes a slot, in one call: Ctrl-C waits for the calls that are running


class Batch(NamedTuple):
    """Episode i is genomes[who[i]] from the start that seeds[i] gives. Its outcome depends on nothing else."""

    genomes: np.ndarray
    who: np.ndarray
    seeds: np.ndarray
    training: bool = False
    horizon: int | None = None
    """Steps after which an episode is cut short."""
    tested: bool = True
    """Whether the task's tests are played."""

    def part(self, episodes: slice) -> "Batch":
        needed, who = np.unique(self.who[episodes], return_inverse=True)
        return self._replace(genomes=self.genomes[needed], who=who, seeds=self.seeds[episodes])


def check_control(task: Task, config: Config, control: str | None) -> None:
    if control not in (None, *(known := [*config.controls(), *task.controls])):
        raise InputError(
            f'"{task.name}" with "{config.name}" has no control "{control}"; {suggestion(str(control), known)}'
        )


class Rollout:
    """It compiles when it is made. `play` may then run in several threads at once, if the task is `compiled`."""

    def __init__(self, task: Task, model: Model, control: str | None = None) -> None:
        check_control(task, model.config, control)
        self._arguments = task, model, control
        self.task, self.model, self.compiled = task.under(control), model, isinstance(task, CompiledTask)
        self._frozen, self._tests = control in model.config.controls(), task.tests()
        self._open_task, self._local = self.task.opener(model.encoder.dtype), threading.local()
        width = task.kernels().width if isinstance(task, CompiledTask) else 1
        self.slots = min(width, 1 << int(math.log2(model.slots_that_fit())))
        self._test_names = [f"{when}_{name}" for when in WHEN for name in self._tests.names]
        self._brain_metrics = model.plan.metrics
        compile_loop()

    def __reduce__(self) -> tuple[Any, ...]:
        return Rollout, self._arguments

    def share(self, episodes: int, workers: int) -> int:
        """How many episodes of a batch to hand a thread at once. One slot gains nothing from more, so it takes few."""
        return min(-(-episodes // (workers * (4 if self.slots == 1 else 1))), MOST_AT_ONCE * self.slots)

    def play(self, batch: Batch) -> Outcome:
        """Play a whole batch on the calling thread."""
        kept = vars(self._local)
        if (key := str(batch.training)) not in kept:
            kept[key] = self._open_task(batch.training), self.model.plan.open(self.slots, bool(self._test_names))
        with self._loop(batch, *kept[key]) as loop:
            for _ in loop.run():
                pass
        return self.outcome(loop)

    def watched(
        self,
        genome: np.ndarray,
        seed: int,
        horizon: int | None = None,
        tested: bool = True,
        task_batch: TaskBatch | None = None,
    ) -> contextlib.AbstractContextManager[Loop]:
        """The loop of one episode, in slot 0, for a caller that runs it with pauses and reads its batches."""
        batch = Batch(genome[None], np.zeros(1, np.int64), np.array([seed]), horizon=horizon, tested=tested)
        policy = self.model.plan.open(1, bool(self._test_names), recorded=True)
        return self._loop(batch, task_batch or self._open_task(False), policy)

    @contextlib.contextmanager
    def _loop(self, batch: Batch, task_batch: TaskBatch, policy: PolicyBatch) -> Iterator[Loop]:
        seeds, phases, tested = np.asarray(batch.seeds, np.int64), self._phases(batch.horizon), self._tested(batch)
        task_metrics = FIRST_TEST + len(self._test_names)
        policy_metrics = task_metrics + len(self.task.metrics)
        columns = policy_metrics + max((span.stop for span in self._brain_metrics.values()), default=0)
        results = allocate(DOUBLE, len(seeds) * columns).reshape(len(seeds), columns)
        results[~tested, FIRST_TEST:task_metrics] = np.nan
        places = {"task_metrics": task_metrics, "policy_metrics": policy_metrics}
        loop = Loop(task_batch, policy, phases, results, reward_scale=1 / self.task.reward_unit(), **places)
        distinct, where = np.unique(seeds, return_inverse=True)
        loop.assign(self.model.checked(batch.genomes, 2), np.asarray(batch.who), self.task.draw_starts(distinct), where)
        episodes, main = loop.episodes, len(phases) // 2
        episodes["seed"] = seeds
        episodes["first_phase"] = main - main * tested
        episodes["last_phase"] = main + main * tested
        with task_batch:
            yield loop

    def _phases(self, horizon: int | None) -> np.ndarray:
        """Every trial of every test, the main phase, and the trials again."""
        names, trials, _ = self._tests
        count, longest = len(names) * trials, self.task.longest()
        phases = allocate(PHASE, 2 * count + 1)
        phases[count] = MAIN, 0, False, min(longest, horizon or longest), self._frozen, RETURN
        for after, part in enumerate((phases[:count], phases[count + 1 :]) if count else ()):
            part["test"], part["trial"] = np.divmod(np.arange(count), trials)
            part["after"], part["frozen"], part["column"] = after, True, FIRST_TEST + after * len(names) + part["test"]
        return phases

    def _tested(self, batch: Batch) -> np.ndarray:
        """In training, a lot is drawn from the genome and the seed, so that no split of a batch matters."""
        if not (batch.training and batch.tested and self._test_names and self._tests.share):
            return np.full(len(batch.who), batch.tested and not batch.training)
        lots = [zlib.crc32(batch.genomes[who].tobytes() + seed.tobytes()) for who, seed in zip(batch.who, batch.seeds)]
        return np.array(lots) < 2**32 * self._tests.share

    def outcome(self, loop: Loop) -> Outcome:
        columns, first = loop.results.T, FIRST_TEST + len(self._test_names)
        found = {"returns": columns[RETURN] / self.task.reward_unit(), "steps": columns[STEPS].astype(np.int64)}
        found |= {name: values / self._tests.trials for name, values in zip(self._test_names, columns[FIRST_TEST:])}
        found |= dict(zip(self.task.metrics, columns[first:]))
        own = columns[first + len(self.task.metrics) :]
        return found | {
            name: own[span.start] if span.stop - span.start == 1 else own[span].T
            for name, span in self._brain_metrics.items()
        }

    def _brain_means(self, outcome: Outcome) -> dict[str, float]:
        return {name: known_mean(outcome[name]) for name in self.model.logged}

    def log_columns(self, outcome: Outcome) -> dict[str, float]:
        """Further columns of log.csv, from a generation's training episodes. The keys never vary."""
        return self.task.log_columns(outcome) | self._brain_means(outcome)

    def findings(self, outcome: Outcome) -> dict[str, Any]:
        return self.task.findings(outcome, self._brain_means(outcome))

    def metrics(self, outcome: Outcome) -> Arrays:
        """Those with one number for each episode."""
        return {name: values for name, values in outcome.items() if values.ndim == 1 and name != "returns"}
