"""Frames a CPU-second of the car on one core: ours with the front end and a driving brain, the peers' with neither.

python benchmarks/car.py [AGENT]
"""

import sys
import time

import numpy as np
from peers import hardware, run_peer

import evosoma
from evosoma.rollout.lanes import LanePlayer
from evosoma.rollout.player import Batch

EPISODES = 128


def frames_a_second(source: str) -> float:
    agent = evosoma.load(source)
    player, episodes = LanePlayer(agent.task, agent.brain), np.arange(EPISODES)
    batch = Batch(np.tile(agent.genome, (EPISODES, 1)), episodes, episodes, training=True)
    player.play(batch.part(slice(1)))
    start = time.process_time()
    return player.play(batch)["steps"].sum() / (time.process_time() - start)


if __name__ == "__main__":
    figures = run_peer("box2d_peers.py", "gym-car", "envpool-car").strip().splitlines()[-1].partition(":")[2]
    ours = frames_a_second(sys.argv[1] if sys.argv[1:] else "pretrained:car")
    print(f"{hardware()}\nevosoma: {ours:,.0f} frames a second")
    for name, rate in (figure.split("=") for figure in figures.split()):
        print(f"{name}: {int(rate):,}; evosoma is {ours / int(rate):.1f} times as fast")
