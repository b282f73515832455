"""Print the README's table: python benchmarks/headline.py [ROW...]

It scores the shipped champions on 100 fresh episodes, and runs each row's speed benchmark with its peer.
"""

import sys
from collections.abc import Callable
from typing import NamedTuple

import car_speed
import mujoco_speed
import rollouts
import walker_speed
import zoo_speed

import evosoma


class Row(NamedTuple):
    title: str
    champions: tuple[str, ...]
    published: str
    speed: Callable[[], str]


ROWS = {
    "swingup": Row("Swing-up", ("swingup",), "916", rollouts.main),
    "walker": Row("Walker, Hardcore", ("walker", "walker-hardcore"), "295", walker_speed.main),
    "car": Row("Car", ("car",), "822", car_speed.main),
    "mujoco": Row("Hopper, Walker2d, HalfCheetah, Swimmer", mujoco_speed.NAMES, "", mujoco_speed.main),
    "zoo": Row("Zoo", ("zoo",), "", zoo_speed.main),
}


def score(champion: str) -> str:
    result = evosoma.evaluate(f"pretrained:{champion}")
    if skill := result.findings.get("skill"):
        return f"skill {skill['before']:.2f} at birth, {skill['after']:.2f} after a life"
    return f"{result.mean:,.0f}"


def main(*names: str) -> None:
    lines = [["Task", "The shipped champion's score", "The paper's", "Training speed on one core"], 4 * ["---"]]
    for row in map(ROWS.__getitem__, names or ROWS):
        lines.append([row.title, "; ".join(map(score, row.champions)), row.published, row.speed()])
    print("", *(f"| {' | '.join(line)} |" for line in lines), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:]) if ROWS.keys() >= set(sys.argv[1:]) else sys.exit(f"the rows are {', '.join(ROWS)}")
