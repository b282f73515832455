"""The zoo's side of the loop: a few worlds, which are stepped one after another."""

from evosoma.simd import FLOAT, INT, Lanes, Mask, Pointer, from_bits, inline, load, record
from evosoma.tasks.task import Kernels
from evosoma.tasks.zoo.state import EMPTY, PASSED, PLAYING, PREY, WORLD
from evosoma.tasks.zoo.world import move, start_life, start_trial

WIDTH = 4  # as many as a network multiplies at once
TESTS = ("prey", "predator", "prey_anywhere", "predator_anywhere")
METRICS = ("advances", "meals", "bites")
STATE = record(worlds=(WORLD, WIDTH), rewards=(FLOAT, WIDTH))
START = record(seed=INT)


@inline
def reset(state: Pointer, lane: int, start: Pointer) -> None:
    start_life(state.worlds[lane], start.seed)


@inline
def reset_test(state: Pointer, lane: int, start: Pointer, test: int, trial: int, after: int) -> None:
    start_trial(state.worlds[lane], start.seed, PREY + test % 2, test >= 2, trial, after != 0)


@inline
def step(state: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    """A life pays its points after each move, and a trial 1 for success. A life that lasts ends by the time limit."""
    done = 0
    for lane in range(WIDTH):
        if live[lane]:
            world = state.worlds[lane]
            move(world, int(action[0][lane]), int(action[1][lane]))
            living, passed = world.subject == EMPTY, world.verdict == PASSED
            state.rewards[lane] = world.points if living else passed
            done |= int(world.verdict != PLAYING and not (living and passed)) << lane
    return load(state.rewards, WIDTH), from_bits(done, WIDTH)


@inline
def observe(state: Pointer, lane: int, observation: Pointer) -> None:
    latencies = state.worlds[lane].latencies
    for i in range(state.worlds[lane].inputs):
        observation[i] = latencies[i]


@inline
def metrics(state: Pointer, lane: int, out: Pointer) -> None:
    world = state.worlds[lane]
    out[0], out[1], out[2] = world.advances, world.meals, world.bites


KERNELS = Kernels(WIDTH, STATE, START, reset, step, observe, metrics=metrics, reset_test=reset_test)
