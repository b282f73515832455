import numpy as np
import pytest

import evosoma
from evosoma.views.network.shapes import INPUTS, classified, curves


@pytest.mark.parametrize(
    ("curve", "shape"),
    [
        (0.7 + 0.02 * np.sin(40 * INPUTS), "flat"),
        (np.tanh(INPUTS), "monotonic"),
        (-np.sign(INPUTS) + 0.02 * np.sin(40 * INPUTS), "monotonic"),
        (np.exp(-(INPUTS**2)), "non-monotonic"),
        (np.sin(INPUTS), "non-monotonic"),
        (np.sin(3 * INPUTS), "oscillating"),
        ((INPUTS > 2) * 0.1 * (-1) ** np.arange(1000), "oscillating"),
    ],
)
def test_known_curves_get_their_shape(curve, shape):
    assert classified(curve[:, None]).tolist() == [shape]


def test_neurons_built_to_have_each_shape_are_counted(untrained):
    agent = untrained(hidden=[4])
    agent.genome = 0 * agent.genome
    flat, rising, bump, flipping = [0, 1, 0, 0, 0, 1], [1, 0, 0, 0, 0, 0], [1, -2, 0, 5, 0, 0], [0, 1, 0, 0, -3, 0.1]
    agent = agent.replace(genes={"neurons_1": [flat, rising, bump, flipping]})
    assert curves(agent)[1].shapes.tolist() == ["flat", "monotonic", "non-monotonic", "oscillating"]
    assert [list(layer.values()) for layer in evosoma.neuron_shapes(agent)] == [[5, 0, 0, 0], [1] * 4, [1, 0, 0, 0]]


def test_curves_are_what_the_compiled_neurons_do(untrained):
    agent = untrained(hidden=[4])
    layer = curves(agent)[0]
    for x, outputs, states in zip(INPUTS, layer.outputs, layer.states[0]):
        agent.act(np.full(5, x))
        compiled = agent.activity()
        np.testing.assert_allclose(np.c_[outputs, states], np.c_[compiled["output_0"], compiled["state_0"]], atol=1e-4)


@pytest.mark.parametrize(("brain", "neurons"), [("simple", [5, 128, 64, 1]), ("small", [0, 32, 32, 1])])
def test_stateless_neurons_never_turn(untrained, brain, neurons):
    layers = evosoma.neuron_shapes(untrained(brain=brain))
    assert [layer["flat"] + layer["monotonic"] for layer in layers] == neurons


def test_a_spiking_agent_has_no_shapes(untrained):
    with pytest.raises(evosoma.InputError, match="no activation curves"):
        evosoma.neuron_shapes(untrained("zoo", "spiking"))
