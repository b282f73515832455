"""From a genome to its projections.

Where the wiring evolves, three numbers pick a projection's source, target and sign. Only their fractional parts matter,
so any numbers are a valid genome, and adding an even draw from −1 to 1 to them makes the projection a random one.
Where the wiring is fixed, one number is the projection's weight.
"""

import numpy as np

from evosoma.brains.spiking.memory import PROJECTION
from evosoma.simd import FLOAT, Pointer, inline, kernel, routine, view

WIRING_GENES = 3
START_WEIGHT = 0.5
SIGNS = 4  # the last is inhibitory, and so a quarter of random genes are
EXCITATORY, INHIBITORY = 0.375, 0.875  # numbers that pick them


@inline
def _finite(gene: np.float32) -> float:
    return np.float64(gene) if np.isfinite(gene) else 0.0


@inline
def _pick(gene: np.float32, choices: int) -> int:
    return int(np.floor(_finite(gene) * choices) % choices)


@inline
def reach(code: Pointer, place: int) -> int:
    """How many internal assemblies the projection at a place chooses from."""
    return min(code.core_assemblies, code.internal) if place < code.core_projections else code.internal


@routine
def decode(code: Pointer, genome: Pointer, projections: Pointer) -> None:
    alive = view(code.alive, FLOAT)
    for p in range(code.projections):
        genes, projection = genome + p * code.stride, projections[p]
        if code.evolved:
            among = reach(code, p)
            choice, inhibits = _pick(genes[1], among + code.motors), _pick(genes[2], SIGNS) == SIGNS - 1
            projection.source = _pick(genes[0], code.sensors + among)
            projection.target = choice if choice < among else choice - among + code.internal
            reflex = projection.source < code.sensors and choice >= among
            projection.weight = -START_WEIGHT if inhibits else START_WEIGHT
            projection.present = _finite(genes[2]) != 0 and (code.reflexes != 0 or not reflex)
        else:
            fixed = view(code.fixed, PROJECTION)[p]
            projection.source, projection.target, projection.weight = fixed.source, fixed.target, genes[0]
            projection.present = 1
        projection.present &= alive[projection.source] > 0


@kernel
def decode_into(code: np.ndarray, genome: np.ndarray, projections: np.ndarray) -> None:
    decode(view(code), view(genome), view(projections))
