"""A neuron rule of your own: python examples/own_rule.py

Or from the command line: evosoma train swingup --import examples/own_rule.py --brain leaky
"""

import evosoma
from evosoma.math import sigmoid, tanh


# Gene 0 multiplies the input, so the default recipe scales it by the layer's fan-in.
@evosoma.rule(genes=4, gains=[0])
def leaky(genes, x, average):
    """A neuron that answers both to its input and to how that differs from its recent average."""
    drive = genes[0] * x
    output = tanh(drive + genes[1] * (drive - average) + genes[2])
    return output, average + sigmoid(genes[3] - 1) * (drive - average)


if __name__ == "__main__":
    run = evosoma.train("swingup", brain="leaky", generations=200)
    print(f"{evosoma.evaluate(run).mean:.0f} on fresh episodes")
