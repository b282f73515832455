"""What the simulator needs of a kind of neuron and of a kind of synapse. Each member is compiled into it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from evosoma.simd import Lanes, Mask, Pointer, inline


class NeuronPart(NamedTuple):
    clocked: bool
    """Whether it runs in every tick, and not only in those in which a spike arrives."""
    load: Callable[[Pointer, int, Pointer, int], None]
    """load(net, assembly, its genes, seed)"""
    rest: Callable[[Pointer], None]
    integrate: Callable[[Pointer, int, int], Mask]
    """integrate(net, assembly, now): take in the inflow, and give the neurons that fire."""
    potential: Callable[[Pointer, int, int], Lanes]
    """potential(net, assembly, now), for a recording"""


class SynapsePart(NamedTuple):
    signed: bool
    """Whether weights have signs. If not, they are magnitudes, and inhibitory rows lie apart."""
    stride: int
    """Vectors in a row: the weights, and then any states."""
    load: Callable[[Pointer], None]
    rest: Callable[[Pointer], None]
    """Bring the weights up to date, and forget all else."""
    settle: Callable[[Pointer], None]
    """Bring the weights up to date. It changes nothing that follows."""
    arrive: Callable[[Pointer, Pointer, int, int, bool], Lanes]
    """arrive(net, target, row, now, inhibitory): note a spike's arrival, and give the weights that it meets."""
    fire: Callable[[Pointer, int, Mask, int], None]
    """fire(net, assembly, neurons, now)"""
    finish: Callable[[Pointer, Any, Any], None]
    """finish(net, reward, pain), after each move"""


@inline
def nothing(net: Pointer) -> None:
    pass
