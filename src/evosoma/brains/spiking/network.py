"""The memory of one living network.

The lanes are the neurons of one assembly. A *row* is the 25 synapses from one neuron to one assembly: they share a
delay, so one vector operation delivers a spike to all of them. Rows are ordered by target, the excitatory ones first.
Assemblies that receive spikes are numbered internal first, then motor. Times are whole milliseconds.
"""

import numpy as np

from evosoma.simd import ADDRESS, FLOAT, INT, allocate, lanes, record

SIZE = 25  # neurons in an assembly
WIDTH = 32  # lanes that hold them; the spare ones never fire
MAX_DELAY = 10  # ms
MAX_MOVE = 128  # ms
NEVER = -1e9  # ms: the time of a spike that has not happened

LEAK = 20.0  # ms, the time constant of the potential
RECOVERY = 100.0  # ms, the time constant of a raised threshold
REFRACTORY = 10  # ms
CAUSAL_DECAY = 10.0  # ms, the time constant of excitatory growth
CAUSAL_WINDOW = 40  # ms
ANTICAUSAL_WINDOW = 20  # ms
MAX_PENDING = 128  # ms that spikes may stay pending while others join them; a power of two
MEMORY = 2048  # ms, after which nothing is left of a potential or a raised threshold

BUCKETS = 32  # of the queue: one for each sign in each of 16 ticks, which is more than MAX_DELAY
# An axon is one word, so that queueing it is one store: row << ROW_SHIFT | target << TARGET_SHIFT | 2·delay + sign.
ROW_SHIFT, TARGET_SHIFT, TARGET_MASK = 24, 8, 0xFFFF

ROW = lanes(WIDTH)

GENE = record(source=np.int32, target=np.int32, sign=np.int32)
"""A projection. Sources are numbered sensors first, then internal assemblies. A sign of 0 means that it is absent."""

ASSEMBLY = record(
    inflow=ROW,  # the weights that have arrived in this tick
    potential=ROW,
    threshold=ROW,
    fatigue=ROW,  # what recent spikes have added to the threshold
    fired_at=ROW,
    pending_at=ROW,  # the spikes that some synapses have yet to learn from: see plasticity.py
    pending_decay=ROW,  # exp(−(pending_at − first_pending) / CAUSAL_DECAY)
    pending=INT,  # the bit set of the neurons that have fired since first_pending
    first_pending=INT,
    last_pending=INT,
    updated_at=INT,
    spikes=INT,
    rows=(INT, 3),  # where its excitatory rows start, where its inhibitory ones do, and where those end
    needed=INT,  # whether it is simulated
    adaptation=FLOAT,  # what a spike adds to the fatigue
)

SOURCE = record(first_neuron=INT, size=INT, fan_out=INT, next_axon=INT)

NETWORK = record(
    # The design
    sensors=INT,
    inputs=INT,
    internal=INT,
    motors=INT,
    move_ms=INT,
    least_spikes=INT,
    turning_lead=INT,
    fixed_key=INT,  # draws the delays and thresholds of every life, or is -1
    threshold=FLOAT,
    threshold_spread=FLOAT,
    growth=FLOAT,
    loss_per_ms=FLOAT,
    inhibitory_rate=FLOAT,
    least_weight=FLOAT,
    leak=(FLOAT, MEMORY + 1),
    recovery=(FLOAT, MEMORY + 1),
    causal=(FLOAT, 2 * MAX_PENDING),  # exp(−Δ / CAUSAL_DECAY) from Δ = −MAX_PENDING
    # The state
    now=INT,
    rows=INT,
    arrivals=INT,
    capacity=INT,  # of a bucket
    queued=(INT, BUCKETS),
    first_input=(INT, MAX_MOVE),  # for each ms of a move, the head of a list linked by next_input
    # The arrays that `allocate_network` describes
    assemblies=ADDRESS,
    touched=ADDRESS,
    sources=ADDRESS,
    first_axon=ADDRESS,
    next_input=ADDRESS,
    first_row=ADDRESS,
    weights=ADDRESS,
    arrived_at=ADDRESS,
    axons=ADDRESS,
    queue=ADDRESS,
    raster=ADDRESS,  # 0, or where a move writes who fired: a bit set for each ms and assembly
)


def decay_table(time_constant: float) -> np.ndarray:
    """What is left after 0 to MEMORY ms. Tiny factors are zero, lest a product be denormal."""
    left = np.exp(-np.arange(MEMORY + 1) / time_constant)
    return np.where(left > np.exp(-20), left, 0)


def allocate_network(template: np.ndarray, sizes: np.ndarray, genes: int, rows: int) -> dict[str, np.ndarray]:
    """A copy of a NETWORK record, as "network", and the arrays that it points to, which the caller must keep.

    `sizes` are those of the sources.
    """
    network = allocate(NETWORK)
    network[:] = template
    targets = network["internal"].item() + network["motors"].item()
    arrays = {
        "assemblies": allocate(ASSEMBLY, targets),
        "touched": allocate(FLOAT, targets + WIDTH),  # 1 for an assembly that a spike has reached in this tick
        "sources": allocate(SOURCE, len(sizes)),
        "first_axon": allocate(INT, sizes.sum() + 1),  # of each neuron that can send: inputs, then internal ones
        "next_input": allocate(INT, network["inputs"].item()),
        "first_row": allocate(INT, genes),  # of each gene, or -1 if it is left out
        "weights": allocate(ROW, rows),  # magnitudes
        "arrived_at": allocate(FLOAT, rows + WIDTH),  # the latest spike of each row
        "axons": allocate(INT, rows),
        "queue": allocate(INT, BUCKETS * (rows + WIDTH)),  # No row can be in a bucket twice.
    }
    arrays["sources"]["size"], arrays["sources"]["first_neuron"] = sizes, sizes.cumsum() - sizes
    network["capacity"] = rows + WIDTH
    for name, array in arrays.items():
        network[name] = array.ctypes.data
    return {"network": network, **arrays}
