"""The records that hold one spiking network.

The lanes are the neurons of one assembly. A *row* is the 25 synapses from one neuron to one assembly: they share a
delay, so one vector operation delivers a spike to all of them. Rows are ordered by target. Sources are numbered sensors
first, and targets motors last. Times are whole milliseconds, and a *move* is one step of the task.
"""

import numpy as np

from evosoma.simd import ADDRESS, FLOAT, INT, lanes, record

SIZE = 25  # neurons in an assembly
WIDTH = 32  # lanes that hold them; the spare ones never fire
NEURONS = 2**SIZE - 1  # the bit set of the lanes in use
MAX_DELAY = 10  # ms
MAX_MOVE = 128  # ms
NEVER = -1e9  # ms: the time of a spike that has not happened

LEAK = 20.0  # ms, the time constant of the potential
RECOVERY = 100.0  # ms, the time constant of a raised threshold
REFRACTORY = 10  # ms
CAUSAL_DECAY = 10.0  # ms, the time constant of the paper's excitatory growth
CAUSAL_WINDOW = 40  # ms
ANTICAUSAL_WINDOW = 20  # ms
MAX_PENDING = 128  # ms that spikes may stay pending while others join them; a power of two
MEMORY = 2048  # ms, after which nothing is left of a potential or a raised threshold

BUCKETS = 32  # of the queue: one for each sign in each of 16 ticks, which is more than MAX_DELAY
# An axon is one word, so that queueing it is one store: row << ROW_SHIFT | target << TARGET_SHIFT | 2·delay + sign.
ROW_SHIFT, TARGET_SHIFT, TARGET_MASK = 24, 8, 0xFFFF

ROW = lanes(WIDTH)
INDEX, BYTE = np.dtype(np.int32), np.dtype(np.uint8)

PROJECTION = record(source=INDEX, target=INDEX, weight=FLOAT, present=INDEX)

ASSEMBLY = record(
    inflow=ROW,  # the weights that have arrived in this tick
    potential=ROW,
    threshold=ROW,  # for a neuron rule: each neuron's variation
    fatigue=ROW,  # what recent spikes have added to the threshold
    fired_at=ROW,
    pending_at=ROW,  # the spikes that some synapses have yet to learn from: see stdp.py
    pending_decay=ROW,  # exp(−(pending_at − first_pending) / CAUSAL_DECAY)
    pending=INT,  # the bit set of the neurons that have fired since first_pending
    first_pending=INT,
    last_pending=INT,
    updated_at=INT,
    spikes=INT,
    volleys=INT,  # ticks of this move in which any of its neurons fired
    rows=(INT, 3),  # where its rows start, where those whose weights are inhibitory magnitudes do, and where those end
    needed=INT,  # whether it is simulated
    adaptation=FLOAT,  # what a spike adds to the fatigue
    leak_rate=FLOAT,  # 1/ms, if it evolves
)
VOLLEY = record(ms=INDEX, neurons=INDEX)
SOURCE = record(first_neuron=INT, size=INT, fan_out=INT, next_axon=INT)

CODE = record(
    sensors=INT,
    internal=INT,
    motors=INT,
    projections=INT,
    stride=INT,  # genes of a projection: those of its wiring or its weight, and then those of its rule
    evolved=INT,  # whether genes choose sources and targets
    reflexes=INT,
    core_assemblies=INT,
    core_projections=INT,
    fixed=ADDRESS,  # the PROJECTION records of a wiring that does not evolve
    alive=ADDRESS,  # a float for each source, 0 if it is lesioned
)
"""What a genome means."""

NETWORK = record(
    # Settings
    code=CODE,
    inputs=INT,
    move_ms=INT,
    least_spikes=INT,
    turning_lead=INT,
    whole=INT,  # whether assemblies with no path to a motor are simulated too
    fixed_key=INT,  # draws the delays and thresholds of every episode, or is -1
    reward_sensor=INT,  # the sources that open the gates of a plasticity rule, or -1
    pain_sensor=INT,
    threshold=FLOAT,
    threshold_spread=FLOAT,
    growth=FLOAT,
    loss_per_ms=FLOAT,
    inhibitory_rate=FLOAT,
    least_weight=FLOAT,
    leak=(FLOAT, MEMORY + 1),
    recovery=(FLOAT, MEMORY + 1),
    causal=(FLOAT, 2 * MAX_PENDING),  # exp(−Δ / CAUSAL_DECAY) from Δ = −MAX_PENDING
    window=(FLOAT, MAX_MOVE + 1),  # exp(−Δ / brain.window_ms)
    # State
    now=INT,
    rows=INT,
    arrivals=INT,
    capacity=INT,  # of a bucket
    queued=(INT, BUCKETS),
    first_input=(INT, MAX_MOVE),  # for each ms of a move, the head of a list linked by next_input
    # The arrays that networks.py describes
    **dict.fromkeys(("genes", "projections", "assemblies", "cells", "touched", "sources", "latencies"), ADDRESS),
    **dict.fromkeys(("first_axon", "next_input", "first_row", "projection_of", "synapses", "arrived_at"), ADDRESS),
    **dict.fromkeys(("arrival_ms", "reached", "tracing", "volleys", "axons", "queue", "raster", "potentials"), ADDRESS),
)
STATE = ("now", "rows", "arrivals", "capacity", "queued")


def decay_table(time_constant: float, longest: int = MEMORY) -> np.ndarray:
    """What is left after 0 to `longest` ms. Tiny factors are zero, lest a product be denormal."""
    left = np.exp(-np.arange(longest + 1) / time_constant)
    return np.where(left > np.exp(-20), left, 0)
