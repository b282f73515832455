"""What every brain offers: a design (its settings), the brain built from it, and a mind that acts."""

from typing import Any, ClassVar, Protocol

import numpy as np
from gymnasium import Space

from evosoma.arrays import Arrays
from evosoma.settings import Settings


class Mind(Protocol):
    """One genome, alive in one episode at a time."""

    def reset(self) -> None: ...

    def act(self, observation: Any) -> Any: ...


class Brain:
    """All that the individuals of a run share. A genome is a float32 vector of `genes` numbers."""

    genes: int
    senses: int = 0
    """Inputs that it normalises. Their centres, then their spreads, follow the genes in a genome."""
    hears_reward: bool = False
    """Whether its mind has `reward(value)`, to be called after each step."""
    frozen: Arrays
    """What was drawn at random once. Agents and checkpoints store it, and `Design.build` takes it back."""

    def coordinates(self, centre: np.ndarray | float, spread: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """An origin and a scale, given typical observations: the search's point x is the genome origin + scale·x."""
        return np.zeros(self.genes), np.ones(self.genes)

    def mind(self, genome: np.ndarray) -> Mind:
        raise NotImplementedError


class Design(Settings):
    """The [brain] table of an experiment. The first line of its docstring shows in `list`."""

    name: str
    players: ClassVar[tuple[str, ...]]
    """The keys in evosoma.rollout.PLAYERS that can run it."""

    def build(self, observations: Space, actions: Space, seed: int, frozen: Arrays | None = None) -> Brain:
        """Quick, and compiles nothing. `frozen` may come from a damaged file: raise InputError if it does not fit."""
        raise NotImplementedError
