"""From a task's values to spike times, and from the motors' spike counts to outputs.

A task whose observation is spike times, and whose action is pairs of motors, is passed through. For any other, each
input drives two sensors, one for high values and one for low, in which more neurons fire the further it is from zero.
"""

import numpy as np
from gymnasium import Space, spaces

from evosoma.brains.spiking.memory import ASSEMBLY, MAX_MOVE, SIZE, SOURCE
from evosoma.math import clip
from evosoma.simd import FLOAT, Pointer, inline, view

SILENT = -1.0  # as a spike time
NEITHER, LEFT, RIGHT, BOTH = range(4)  # what a pair of motors decides
SATURATION = 2.0  # the input at which all neurons of a sensor fire


def carries_spike_times(observations: Space, actions: Space) -> bool:
    """Whether each part of the observation is a vector of times or SILENT, and each of the action a pair's decision."""
    if not (isinstance(observations, spaces.Dict) and isinstance(actions, spaces.Dict)):
        return False
    return all(pair == spaces.Discrete(4) for pair in actions.values()) and all(
        isinstance(part, spaces.Box)
        and len(part.shape) == 1
        and (part.low == SILENT).all()
        and 1 < part.high.max() < MAX_MOVE
        for part in observations.values()
    )


@inline
def _is_firing(net: Pointer, sensor: int) -> np.float32:
    """1 if most neurons of a sensor fire in this move."""
    if sensor < 0:
        return np.float32(0)
    source, count = view(net.sources, SOURCE)[sensor], 0
    for i in range(source.first_neuron, source.first_neuron + source.size):
        count += view(net.latencies, FLOAT)[i] >= 0
    return np.float32(2 * count > source.size)


@inline
def pass_times(net: Pointer, values: Pointer, reward: np.float32) -> tuple[np.float32, np.float32]:
    """Give the gates of reward and pain, which the sensors of those names open."""
    latencies = view(net.latencies, FLOAT)
    for i in range(net.inputs):
        latencies[i] = values[i]
    return _is_firing(net, net.reward_sensor), _is_firing(net, net.pain_sensor)


@inline
def encode_values(net: Pointer, values: Pointer, reward: np.float32) -> tuple[np.float32, np.float32]:
    """The last sensor always fires. The gates are the task's last reward and its negative, each from 0 to 1."""
    latencies = view(net.latencies, FLOAT)
    for sensor in range(net.code.sensors):
        x = SATURATION if sensor == net.code.sensors - 1 else values[sensor >> 1] * (1 - 2 * (sensor & 1))
        for neuron in range(SIZE):
            latencies[SIZE * sensor + neuron] = 0.0 if x * (SIZE / SATURATION) > neuron + 0.5 else SILENT
    return clip(reward, 0.0, 1.0), clip(-reward, 0.0, 1.0)


@inline
def _counts(net: Pointer, pair: int) -> tuple[int, int]:
    motors = view(net.assemblies, ASSEMBLY) + (net.code.internal + 2 * pair)
    return motors[0].spikes, motors[1].spikes


@inline
def decision(net: Pointer, pair: int) -> float:
    left, right = _counts(net, pair)
    if max(left, right) < net.least_spikes:
        return NEITHER
    if abs(left - right) < net.turning_lead:
        return BOTH
    return LEFT if left > right else RIGHT


@inline
def difference(net: Pointer, pair: int) -> float:
    """1 if each neuron of the first motor has fired once more than those of the second."""
    first, second = _counts(net, pair)
    return (first - second) / SIZE
