"""A spiking neuron and a plasticity rule of your own: python examples/own_spiking.py

Or from the command line:
evosoma train zoo --import examples/own_spiking.py --set brain.neuron=izhikevich --set brain.plasticity=rstdp
"""

import evosoma
from evosoma.math import clip, exp, sigmoid, where

REST, PEAK = -70.0, 30.0  # mV
GAIN = 2.0  # mV for a weight of 1


@evosoma.spiking_neuron(genes=4)
def izhikevich(genes, current, v, u, variation):
    """Izhikevich (2003) in Euler steps of 1 ms. The states start at zero, so they count from their resting values."""
    a, b = 0.02 * exp(genes[0]), 0.2 + 0.05 * genes[1]
    c, d = -65.0 + 10.0 * genes[2], 8.0 * exp(genes[3])
    mv, recovery = v + REST, u + 0.2 * REST
    mv, recovery = mv + (0.04 * mv * mv + 5.0 * mv + 140.0 - recovery), recovery + a * (b * mv - recovery)
    mv = clip(mv + GAIN * (1.0 + 0.2 * variation) * current, -100.0, PEAK)
    fires = mv >= PEAK
    return fires, where(fires, c, mv) - REST, where(fires, recovery + d, recovery) - 0.2 * REST


@evosoma.plasticity(genes=3)
def rstdp(genes, weight, causal, anticausal, eligibility, reward, pain):
    """Reward-modulated STDP (Izhikevich 2007): pairs of spikes leave a trace, which dopamine turns into a change."""
    eligibility = eligibility + causal - 0.5 * anticausal
    dopamine = genes[0] * reward + genes[1] * pain
    return clip(weight + dopamine * eligibility, -2.0, 2.0), sigmoid(genes[2] - 2.0) * eligibility


if __name__ == "__main__":
    run = evosoma.train("zoo", settings={"brain.neuron": "izhikevich", "brain.plasticity": "rstdp"}, generations=100)
    print(f"{run.fresh:.0f} on fresh lives")
