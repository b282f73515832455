# /// script
# requires-python = ">=3.11"
# dependencies = ["brian2>=2.9,<2.11", "numpy<2.4"]
# ///
"""The network of izhikevich.py in Brian2's C++ standalone mode, in float32. It prints the seconds of its loop."""

import sys
from pathlib import Path

import brian2 as b2
import numpy as np

STEP = """
change = 0.04 * v * v + 5 * v + 140 - u
u += 0.02 * (0.2 * v - u)
v = clip(v + change + 2 * (1 + 0.2 * variation) * current, -100, 30)
current = 0
"""

folder = Path(sys.argv[1])
given = np.load(folder / "in.npz")
(inputs, ticks), (pre, post, delay, weight), (firing, times) = given["sizes"], given["synapses"], given["inputs"]
b2.set_device("cpp_standalone", directory=str(folder / "build"))
b2.prefs.core.default_float_dtype, b2.defaultclock.dt = np.float32, 1 * b2.ms
b2.prefs.devices.cpp_standalone.extra_make_args_unix = ["-j1"]
model = "v : 1\nu : 1\ncurrent : 1\nvariation : 1 (constant)"
neurons = b2.NeuronGroup(len(given["variation"]), model, threshold="v >= 30", reset="v = -65; u += 8")
neurons.v, neurons.u, neurons.variation = -70, -14, given["variation"]
neurons.run_regularly(STEP, when="before_thresholds")
sensors, monitor = b2.SpikeGeneratorGroup(inputs, firing, times * b2.ms), b2.SpikeMonitor(neurons)
network = b2.Network(sensors, neurons, monitor)
for source, offset, chosen in ((sensors, 0, pre < inputs), (neurons, inputs, pre >= inputs)):
    group = b2.Synapses(source, neurons, "w : 1 (constant)", on_pre="current_post += w")
    group.connect(i=pre[chosen].astype(int) - offset, j=post[chosen].astype(int))
    group.w, group.delay = weight[chosen], (delay[chosen] - 1) * b2.ms  # The next tick reads the current.
    network.add(group)
network.run(ticks * b2.ms)
np.save(folder / "out.npy", [np.rint(monitor.t / b2.ms).astype(int), monitor.i[:]])
print(b2.device._last_run_time)  # Without OpenMP, Brian2 measures CPU time.
