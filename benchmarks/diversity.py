"""How much the neurons of champions differ: python benchmarks/diversity.py RUN...

The spread is the deviation between the hidden neurons' outputs at equal input, as a mean over the inputs and layers.
"""

import sys

import numpy as np

import evosoma
from evosoma.views.network.shapes import curves

for run in sys.argv[1:]:
    hidden = curves(evosoma.load(run))[1:-1]
    turning = sum(layer.counts()["non-monotonic"] + layer.counts()["oscillating"] for layer in hidden)
    spread = np.mean([layer.outputs.std(axis=1).mean() for layer in hidden])
    print(f"{run}: a spread of {spread:.2f}; {turning} hidden neurons are non-monotonic or oscillating")
