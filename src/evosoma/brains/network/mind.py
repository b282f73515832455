"""One individual, stepped from Python by the same machine code that trains it."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from evosoma.brains.network.machine import MACHINE, bear, think
from evosoma.errors import InputError
from evosoma.simd import FLOAT, kernel, view

if TYPE_CHECKING:
    from evosoma.brains.network.network import Network


@kernel
def _be_born(address: int, genome: np.ndarray) -> None:
    bear(view(address, MACHINE), 0, view(genome))


@kernel
def _step(address: int) -> bool:
    """Whether every action is a number."""
    machine = view(address, MACHINE)
    think(machine, 1)
    sound = True
    for i in range(machine.actions):
        sound &= not np.isnan(view(machine.bodies, FLOAT)[machine.action + i])
    return sound


class NetworkMind:
    sound = True
    """Whether the last action came from outputs that were all numbers."""

    def __init__(self, network: "Network", genome: np.ndarray) -> None:
        self._program, self._senses, self._decode = network.program, network.inputs, network.motors.decode
        self._machine = self._program.machine(1)
        self._address, self._body, places = (
            self._machine.record.ctypes.data,
            self._machine.bodies[0],
            self._program.places,
        )
        self._shape = shape = self._senses.shape
        self._observation = (
            self._body[places.observation :].view(self._senses.dtype)[: int(np.prod(shape))].reshape(shape)
        )
        self._action = self._body[places.action : places.action + places.actions]
        self.sums = self._body[places.sums : places.sums + 4 * places.senses].view(np.float64)
        """Each normalised input summed over the episode, and then its square."""
        self._step = _step.dispatcher  # type: ignore[attr-defined]
        self.become(genome)

    def become(self, genome: np.ndarray) -> None:
        self._genome = np.array(genome, np.float32)
        self.reset()

    def reset(self) -> None:
        _be_born(self._address, self._genome)

    def reward(self, value: float) -> None:
        self._body[self._program.places.reward] = value

    def act(self, observation: Any) -> Any:
        try:
            if not self._senses.is_array:
                observation = spaces.flatten(self._senses.space, observation)
            if getattr(observation, "shape", None) != self._shape and np.shape(observation) != self._shape:
                raise ValueError(f"its shape is {np.shape(observation)}")
            self._observation[...] = observation
        except (ValueError, TypeError, KeyError, IndexError) as error:
            raise InputError(f"the observation does not fit {self._senses.space}: {error}") from None
        self.sound = self._step(self._address)
        return self._decode(self._action)

    def activity(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each layer, its neurons' last outputs, and their states as (neurons, states)."""
        layers = zip(self._program.outputs, self._program.states)
        return [(self._body[first : first + len(states)].copy(), self._body[states]) for first, states in layers]
