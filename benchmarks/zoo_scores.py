"""What champions of the zoo learn in 100 fresh lives, what they keep, and what each control takes away."""

import argparse
from typing import Any

import evosoma
from evosoma.runs.agent import Agent
from evosoma.tasks.zoo import Zoo

LONGER = 10  # times the length of a life
MATTERS = 0.1  # the loss of skill at which a lesion counts


def scored(agent: Agent, **options: Any) -> str:
    result = evosoma.evaluate(agent, **options)
    found, life = result.findings, result.findings["life"]
    tests = (
        f"{found['skill'][when]:.2f} ({', '.join(f'{rate:.2f}' for rate in found[when].values())})"
        for when in ("before", "after")
    )
    return f"{result.mean:6.0f} | {' | '.join(tests)} | {life['moves']:.0f} | {life['meals']:.1f} | {life['bites']:.1f}"


def lesions(agent: Agent, episodes: int) -> str:
    def skill(names: list[str]) -> float:
        return evosoma.evaluate(agent.lesion(names), episodes=episodes).findings["skill"]["after"]

    names, whole = [name for name in agent.brain.sources if name.startswith("assembly")], skill([])
    mattering = [name for name in names if skill([name]) <= whole - MATTERS]
    return f"{whole:.2f} whole, {skill(names):.2f} without any assembly; {len(mattering)} of {len(names)} matter alone"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="+", help="run folders, agent files or pretrained:zoo")
    parser.add_argument("--controls", nargs="*", choices=["no-stdp", *Zoo.controls], default=["no-stdp", "no-reward"])
    parser.add_argument("--long", action="store_true", help=f"also live {LONGER} times as long")
    parser.add_argument("--reverse", action="store_true", help="also live on for one more life after the species swap")
    parser.add_argument("--lesions", type=int, metavar="LIVES", help="also silence each assembly in turn")
    given = parser.parse_args()
    print("life score | skill before (prey and predator ahead, and anywhere) | after | moves | meals | bites")
    for source in given.agents:
        agent = evosoma.load(source)
        moves = agent.task.moves
        rows = {control or "whole": {"control": control} for control in (None, *given.controls)}
        rows |= {"long": {"settings": {"task.moves": LONGER * moves}}} if given.long else {}
        rows |= {"reversed": {"settings": {"task.moves": 2 * moves, "task.reverse_at": moves}}} if given.reverse else {}
        print(source)
        for title, options in rows.items():
            print(f"  {title:12}{scored(agent, **options)}", flush=True)
        if given.lesions:
            print(f"  skill: {lesions(agent, given.lesions)}")


if __name__ == "__main__":
    main()
