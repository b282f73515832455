# /// script
# requires-python = ">=3.11"
# dependencies = ["brian2==2.10.1; python_version >= '3.12'", "brian2==2.9.0; python_version < '3.12'",
#                 "numpy==2.3.5"]
# ///
"""Brian2 cpp_standalone, 2,500 LIF neurons, 375,000 delayed STDP synapses: stdp_brian2.py [split|tuned|textbook]."""

import gc
import os
import sys
import tempfile
import time

import brian2 as b2
import numpy as np

ASSEMBLIES, SIZE, PROJECTIONS, SECONDS = 100, 25, 600, 10
N = ASSEMBLIES * SIZE
# v is in units of the threshold; w starts at 0.5 in [0, 1]; a spike adds w*gain to v.
CONSTANTS = {"tau": 20 * b2.ms, "a_plus": 0.005, "a_minus": 0.00525}
GAIN_EXC, GAIN_INH = 0.01, -0.05


def cpu():
    """CPU seconds of this process and its finished children (compiler, simulator)."""
    t = os.times()
    return time.process_time() + t.children_user + t.children_system


def topology(seed):
    """Return (pre, post, delay in ms, gain) per synapse, sorted by source and delay, and a bias per neuron."""
    rng = np.random.default_rng(seed)
    source, target = np.divmod(rng.choice(ASSEMBLIES**2, PROJECTIONS, replace=False), ASSEMBLIES)
    i, j = np.divmod(np.arange(SIZE**2), SIZE)
    pre, post = (source[:, None] * SIZE + i).ravel(), (target[:, None] * SIZE + j).ravel()
    gain = np.where(np.arange(PROJECTIONS) < PROJECTIONS // 5, GAIN_INH, GAIN_EXC).repeat(SIZE**2)
    delay = rng.permutation(np.arange(pre.size) % 10 + 1)
    order = np.lexsort((post, delay, pre))
    return pre[order], post[order], delay[order], gain[order], rng.uniform(0.95, 1.15, N)


def network(style, pre, post, delay, gain, bias):
    """Additive all-pairs STDP timed at the spike's arrival; the styles differ in where the traces live."""
    equations = "dv/dt = (bias - v)/tau : 1 (unless refractory)\nbias : 1 (constant)\n"
    model, reset = "w : 1\ngain : 1 (constant)\n", "v = 0"
    deliver = "v_post += w*gain*int(not_refractory_post)\n"
    if style != "textbook":
        equations += "dy/dt = -y/tau : 1\n"
        reset += "; y += 1"
    if style == "split":  # y1..y10: the neuron's trace as it was 1..10 ms ago
        equations += "".join(f"y{d} : 1\n" for d in range(1, 11))
    neurons = b2.NeuronGroup(
        N, equations, threshold="v > 1", reset=reset, refractory=2 * b2.ms, method="exact", name="neurons"
    )
    neurons.bias, neurons.v = bias, np.linspace(0, 1, N)
    depress = deliver + "w = clip(w - a_minus*y_post, 0, 1)"
    groups = []
    if style == "split":  # one Synapses object per delay, so that no synapse needs a trace or an exp()
        shift = "\n".join(f"y{d} = y{d - 1 or ''}" for d in range(10, 0, -1))
        neurons.run_regularly(shift, when="end", name="shift")
        for d in range(1, 11):
            synapses = b2.Synapses(
                neurons,
                neurons,
                model,
                on_pre=depress,
                delay=d * b2.ms,
                name=f"synapses{d}",
                on_post=f"w = clip(w + a_plus*y{d}_pre, 0, 1)",
            )
            groups.append((synapses, delay == d))
    else:
        model += "dx/dt = -x/tau : 1 (event-driven)\n"
        on_post = "w = clip(w + a_plus*x, 0, 1)"
        if style == "textbook":
            model += "dy/dt = -y/tau : 1 (event-driven)"
            depress, on_post = depress.replace("y_post", "y"), on_post + "\ny += 1"
        synapses = b2.Synapses(neurons, neurons, model, on_pre=depress + "\nx += 1", on_post=on_post, name="synapses")
        groups.append((synapses, slice(None)))
    for synapses, chosen in groups:
        synapses.connect(i=pre[chosen], j=post[chosen])
        synapses.w, synapses.gain = 0.5, gain[chosen]
        if style != "split":
            synapses.delay = delay * b2.ms
    monitor = b2.SpikeMonitor(neurons, record=False, name="monitor")
    groups = [synapses for synapses, _ in groups]
    return b2.Network(neurons, monitor, groups), monitor, groups


def individual(style, seed, directory):
    """Build and run one topology. Fixed names and sizes let `make` reuse the directory's object files."""
    wiring = topology(seed)
    t0 = cpu()
    b2.device.reinit()
    gc.collect()  # live objects of the last topology would rename, and so recompile, the generated code
    b2.device.activate(build_on_run=False)
    b2.defaultclock.dt = 1 * b2.ms
    net, monitor, groups = network(style, *wiring)
    net.run(SECONDS * b2.second, namespace=CONSTANTS)
    b2.device.build(directory, run=False)
    t1 = cpu()
    b2.device.run(with_output=False)
    run_s, counts = cpu() - t1, monitor.count[:]
    w = np.concatenate([synapses.w[:] for synapses in groups])
    events = counts @ np.bincount(wiring[0], minlength=N)
    print(
        f"{style}, topology {seed}: build {t1 - t0:.2f} CPU-s, run {run_s:.2f} CPU-s "
        f"at {counts.mean() / SECONDS:.1f} Hz, w {w.mean():.3f} sd {w.std():.3f}",
        flush=True,
    )
    return t1 - t0, run_s, events


if __name__ == "__main__":
    style = sys.argv[1] if len(sys.argv) > 1 else "split"
    b2.set_device("cpp_standalone", build_on_run=False)  # compiles with -O3 -ffast-math -march=native
    b2.prefs.devices.cpp_standalone.extra_make_args_unix = ["-j1"]
    b2.prefs.core.default_float_dtype = np.float64 if style == "textbook" else np.float32
    with tempfile.TemporaryDirectory() as directory:
        build_s, run_s, events = np.array([individual(style, seed, directory) for seed in range(3)]).T
    print(
        f"{run_s.size * SECONDS / run_s.sum():.1f} simulated s and {events.sum() / run_s.sum() / 1e6:.1f} M synaptic "
        f"events per CPU-second; build {build_s[0]:.1f} s cold, {build_s[1:].min():.2f} s per new topology"
    )
