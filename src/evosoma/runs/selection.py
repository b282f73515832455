"""Choose the champion: on validation episodes and, for a twin, on as many real ones as the judge's budget allows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evosoma.arrays import Arrays, fitting
from evosoma.rollout.player import Batch, Outcome, Player
from evosoma.rollout.workers import player_for
from evosoma.runs.agent import Score
from evosoma.runs.experiment import Experiment
from evosoma.seeds import Purpose, episode_seeds

Play = Callable[[Player, Batch], Outcome]
GAIN = 0.005  # of the score: a smaller rise does not renew limits.patience


class Standing(NamedTuple):
    """Replaced whole, never changed: an interruption leaves the old one, and a last look need not be kept."""

    champion: np.ndarray
    challenger: np.ndarray
    """The best on the twin since the judge last played."""
    score: float = -np.inf
    generation: int = 0
    """The champion's; 0 while there is none."""
    improved: int = 0
    """The last generation whose champion was better by GAIN."""
    challenger_score: float = -np.inf
    challenger_generation: int = 0
    judged_steps: int = 0

    def state(self) -> Arrays:
        return {name: np.asarray(value) for name, value in self._asdict().items()}

    def restored(self, state: Arrays) -> "Standing":
        return Standing(*(array if array.ndim else array.item() for array in fitting(state, self.state()).values()))  # type: ignore[arg-type]


class Selection:
    def __init__(self, experiment: Experiment, player: Player, play: Play) -> None:
        self.outline, self.player, self.play = experiment.outline, player, play
        judge = experiment.task.judge() if self.outline.judging.share else None
        self.judge = player_for(judge[0], experiment.brain) if judge else None
        self.cost = judge[1] if judge else 0.0

    def _means(self, player: Player, genomes: np.ndarray, purpose: Purpose, episodes: int) -> tuple[np.ndarray, int]:
        seeds = np.tile(episode_seeds(self.outline.seed, purpose, episodes), len(genomes))
        outcome = self.play(player, Batch(genomes, np.arange(len(genomes)).repeat(episodes), seeds))
        means = outcome["returns"].reshape(-1, episodes).mean(axis=1)
        return np.where(np.isnan(means), -np.inf, means), int(outcome["steps"].sum())

    def validated(self, standing: Standing, genomes: np.ndarray, generation: int) -> tuple[Standing, float]:
        """A tie goes to the later genome, which has been through more training."""
        means, _ = self._means(self.player, genomes, Purpose.VALIDATION, self.outline.validation.episodes)
        genome, mean = genomes[means.argmax()], float(means.max())
        if not self.judge:
            return _crowned(standing, genome, mean, generation), mean
        if mean >= standing.challenger_score:
            standing = standing._replace(challenger=genome, challenger_score=mean, challenger_generation=generation)
        return standing, mean

    def judged(self, standing: Standing, steps: int, last: bool) -> tuple[Standing, float | None]:
        """The judge plays whenever it has so far cost less than its share of a run of `steps` training steps."""
        if not self.judge or not standing.challenger_generation:
            return standing, None
        share, episodes = self.outline.judging.share, self.outline.judging.episodes
        longest = episodes * getattr(self.player.task, "steps", 0)
        if not last and (standing.judged_steps + longest / 2) * self.cost > steps * share / (1 - share):
            return standing, None
        (mean,), played = self._means(self.judge, standing.challenger[None], Purpose.JUDGING, episodes)
        return _crowned(standing, standing.challenger, float(mean), standing.challenger_generation)._replace(
            challenger_score=-np.inf, challenger_generation=0, judged_steps=standing.judged_steps + played
        ), float(mean)

    def best(self, standing: Standing) -> tuple[np.ndarray, Score] | None:
        """The champion or, until the judge has played, the best on the twin."""
        if standing.generation:
            genome, mean, generation = standing.champion, standing.score, standing.generation
        elif standing.challenger_generation:
            genome, mean, generation = standing.challenger, standing.challenger_score, standing.challenger_generation
        else:
            return None
        judge = self.judge if standing.generation else None
        episodes = (self.outline.judging if judge else self.outline.validation).episodes
        name = (judge or self.player).task.name
        return genome, Score(
            mean=mean if np.isfinite(mean) else None, episodes=episodes, judge=name, generation=generation
        )


def _crowned(standing: Standing, genome: np.ndarray, mean: float, generation: int) -> Standing:
    if mean < standing.score:
        return standing
    improved = generation if mean - GAIN * abs(mean) > standing.score else standing.improved
    return standing._replace(champion=genome, score=mean, generation=generation, improved=improved)
