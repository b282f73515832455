"""Choose the champion: on validation episodes and, for a twin, on as many real ones as the judge's budget allows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evosoma.common.arrays import Arrays, fitting
from evosoma.common.seeds import Purpose, episode_seeds
from evosoma.rollout.rollout import Batch, Outcome, Rollout
from evosoma.runs.agent import Score
from evosoma.runs.outline import Outline

Play = Callable[[Rollout, Batch], Outcome]
GAIN = 0.005  # of the score: a smaller rise does not renew limits.patience
SURE, LEAST_SCREENING = 2.0, 16  # standard errors by which a solution is clearly worse, and episodes to tell that
NONE = -1  # as a generation


class Best(NamedTuple):
    """The best so far. It is replaced whole, never changed, so that an interruption leaves the old one."""

    champion: np.ndarray
    challenger: np.ndarray
    """The best on the twin since the judge last played."""
    score: float = -np.inf
    generation: int = NONE
    """The champion's. That of a parent is 0."""
    improved: int = 0
    """The last generation whose champion was better by GAIN."""
    challenger_score: float = -np.inf
    challenger_generation: int = NONE
    judged_steps: int = 0

    def state(self) -> Arrays:
        return {name: np.asarray(value) for name, value in self._asdict().items()}

    def restored(self, state: Arrays) -> "Best":
        return Best(*(array if array.ndim else array.item() for array in fitting(state, self.state()).values()))  # type: ignore[arg-type]

    def challenged(self, genome: np.ndarray, mean: float, generation: int) -> "Best":
        """A tie goes to the later genome, which has been through more training."""
        if mean < self.score:
            return self
        improved = generation if mean - GAIN * abs(mean) > self.score else self.improved
        return self._replace(champion=genome, score=mean, generation=generation, improved=improved)


class Selection:
    def __init__(self, outline: Outline, rollout: Rollout, play: Play) -> None:
        self.outline, self.rollout, self.play = outline, rollout, play
        judge = rollout.task.judge() if outline.judging.share else None
        self.judge = Rollout(judge[0], rollout.model) if judge else None
        self.cost = judge[1] if judge else 1.0

    def _returns(self, rollout: Rollout, genomes: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, int]:
        """A row for each genome, and the steps of all."""
        batch = Batch(genomes, np.arange(len(genomes)).repeat(len(seeds)), np.tile(seeds, len(genomes)))
        outcome = self.play(rollout, batch._replace(horizon=rollout.task.training_limit(), tested=False))
        return np.where(np.isnan(outcome["returns"]), -np.inf, outcome["returns"]).reshape(len(genomes), -1), int(
            outcome["steps"].sum()
        )

    def validated(self, best: Best, genomes: np.ndarray, generation: int) -> tuple[Best, float]:
        """A champion has always played all the episodes. Solutions that are clearly worse stop after the first."""
        validation = self.outline.validation
        seeds = episode_seeds(self.outline.seed, Purpose.VALIDATION, validation.episodes)
        first = max(int(validation.screening * len(seeds)), LEAST_SCREENING) if validation.screening else len(seeds)
        returns, _ = self._returns(self.rollout, genomes, seeds[:first])
        if len(rest := seeds[first:]):
            with np.errstate(invalid="ignore"):
                highest = returns.mean(axis=1) + SURE * returns.std(axis=1, ddof=1) / np.sqrt(first)
            if not (highest < (best.challenger_score if self.judge else best.score)).all():
                returns = np.hstack([returns, self._returns(self.rollout, genomes, rest)[0]])
        means = returns.mean(axis=1)
        mean = float(means.max())
        return self.offered(best, genomes[means.argmax()], mean, generation), mean

    def offered(self, best: Best, genome: np.ndarray, mean: float, generation: int) -> Best:
        """With a genome that scores `mean` in the task itself."""
        if not self.judge:
            return best.challenged(genome, mean, generation)
        if mean >= best.challenger_score:
            return best._replace(challenger=genome, challenger_score=mean, challenger_generation=generation)
        return best

    def judged(self, best: Best, steps: int, now: bool) -> tuple[Best, float | None]:
        """The judge plays `now`, or else while it has cost less than its share of `steps` training steps."""
        if not self.judge or best.challenger_generation == NONE:
            return best, None
        share, episodes = self.outline.judging.share, self.outline.judging.episodes
        longest = episodes * self.rollout.task.longest()
        if not now and (best.judged_steps + longest / 2) * self.cost > steps * share / (1 - share):
            return best, None
        seeds = episode_seeds(self.outline.seed, Purpose.JUDGING, episodes)
        returns, played = self._returns(self.judge, best.challenger[None], seeds)
        mean = returns.mean()
        return best.challenged(best.challenger, float(mean), best.challenger_generation)._replace(
            challenger_score=-np.inf, challenger_generation=NONE, judged_steps=best.judged_steps + played
        ), float(mean)

    def champion(self, best: Best) -> tuple[np.ndarray, Score] | None:
        """The champion or, until the judge has played, the best on the twin."""
        if best.generation != NONE:
            genome, mean, generation, judge = best.champion, best.score, best.generation, self.judge
        elif best.challenger_generation != NONE:
            genome, mean, generation, judge = best.challenger, best.challenger_score, best.challenger_generation, None
        else:
            return None
        episodes = (self.outline.judging if judge else self.outline.validation).episodes
        label = (judge or self.rollout).task.label
        return genome, Score(
            mean=mean if np.isfinite(mean) else None, episodes=episodes, judge=label, generation=generation
        )
