"""A compiled task of your own: python examples/own_task.py

Or from the command line: evosoma train pendulum --import examples/own_task.py
"""

from math import pi

import evosoma
from evosoma.math import clip, cos, nearest, sin

TICK = 0.05  # s


def start(rng):
    return rng.uniform(-pi, pi), rng.uniform(-1, 1)


def observe(angle, spin):
    return cos(angle), sin(angle), spin


@evosoma.task(start=start, observe=observe, actions=1, steps=200)
def pendulum(action, angle, spin):
    """The equations of Gymnasium's Pendulum-v1."""
    torque, tilt = 2 * action[0], angle - 2 * pi * nearest(angle / (2 * pi))
    reward = -(tilt**2 + 0.1 * spin**2 + 0.001 * torque**2)
    spin = clip(spin + TICK * (15 * sin(angle) + 3 * torque), -8, 8)
    return reward, False, angle + TICK * spin, spin


if __name__ == "__main__":
    run = evosoma.train("pendulum", generations=200)
    print(f"{evosoma.evaluate(run).mean:.0f} on fresh episodes")
