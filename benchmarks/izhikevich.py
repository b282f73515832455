"""The example's Izhikevich neuron in 100 assemblies, beside the same network in Brian2's C++ mode.

Both get equal synapses, delays and input spikes, and the weights are frozen. Our time includes the calls from Python.
"""

import runpy
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import hardware, run_peer

from evosoma.brains.policy import Policy
from evosoma.brains.spiking.config import Spiking
from evosoma.brains.spiking.memory import SIZE
from evosoma.tasks.zoo import Zoo

MOVES = 200
SHARE = 0.5  # of the input neurons, which fire once in a move


def main() -> None:
    print(hardware())
    runpy.run_path(str(Path(__file__).parents[1] / "examples" / "own_spiking.py"))
    settings = {"wiring": "random", "assemblies": 100, "neuron": "izhikevich", "plasticity": "gated", "plastic": False}
    model, rng = Spiking(name="spiking", **settings).build(*Zoo(name="zoo").spaces(), seed=0), np.random.default_rng(0)
    genome, places = np.zeros(model.genome_size, np.float32), model.gene_places()["weights"]
    genome[places] = rng.normal(0.2, 1.5, places.shape)
    latencies = np.where(
        rng.random(shape := (MOVES, model.inputs)) < SHARE, rng.integers(model.move_ms, size=shape), -1
    )
    edges = np.cumsum(list(model.sensors.values()))[:-1]
    observations = [dict(zip(model.sensors, np.split(move, edges))) for move in latencies.astype(np.float32)]
    policy, fired = Policy(model, genome), []
    for observation in observations:
        policy.act(observation)
        fired.append(policy.activity()["spikes"])
    policy.reset(0)
    began = time.process_time()
    for observation in observations:
        policy.act(observation)
    seconds, networks, ours = time.process_time() - began, model.networks(policy.batch), np.concatenate(fired)

    first, synapses = dict(zip(model.sources, np.cumsum([0, *model.source_sizes]))), []
    for (source, target, weight), delays in zip(model.wiring(genome), networks.delays()):
        i, j = np.divmod(np.arange(len(delays) * SIZE), SIZE)
        synapses.append([first[source] + i, SIZE * model.targets.index(target) + j, delays[i], weight + 0 * i])
    move, neuron = np.nonzero(latencies >= 0)
    with tempfile.TemporaryDirectory() as folder:
        given = {
            "synapses": np.hstack(synapses),
            "variation": networks.thresholds(),
            "sizes": [model.inputs, len(ours)],
        }
        np.savez(Path(folder, "in.npz"), inputs=[neuron, move * model.move_ms + latencies[move, neuron]], **given)
        peer = float(run_peer("izhikevich_brian2.py", folder).splitlines()[-1])
        theirs = np.zeros_like(ours)
        theirs[tuple(np.load(Path(folder, "out.npy")))] = True
    parted = next(iter(np.flatnonzero((ours != theirs).any(axis=1))), len(ours))
    print(
        f"{len(ours):,} ms at {1000 * ours.mean():.1f} Hz: {seconds:.3f} s, Brian2 {peer:.3f} s ({peer / seconds:.1f}x)"
    )
    print(f"the first {ours[:parted].sum():,} spikes are equal, up to {parted:,} ms")
    correlation = np.corrcoef(ours.sum(axis=0), theirs.sum(axis=0))[0, 1]
    print(f"spikes in all: {ours.sum():,} and {theirs.sum():,}; the neurons' counts correlate at {correlation:.4f}")


if __name__ == "__main__":
    main()
