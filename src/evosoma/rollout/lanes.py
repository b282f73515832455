"""Episodes of a compiled task, one a SIMD lane. A lane that finishes takes the next episode at once."""

import math
import threading

import numpy as np

from evosoma.brains.brain import Brain
from evosoma.brains.network.machine import bear, body_of, think
from evosoma.brains.network.network import Network
from evosoma.brains.network.projection import TILE
from evosoma.brains.network.stages import DOUBLE
from evosoma.rollout.player import Batch, Outcome, Player
from evosoma.simd import ADDRESS, FLOAT, INT, allocate, call, kernel, record, view
from evosoma.tasks.compiled import ACTION, DONE, LIVE, REWARD, CompiledTask
from evosoma.tasks.task import LaneTask, Task

IDLE = -1
LANE = record(episode=INT, age=INT, earned=DOUBLE, body=ADDRESS)
CACHED = 5_000_000  # bytes of living brains: beyond, idle lanes cost less than weights that come from memory
MOST_AT_ONCE = 64  # episodes a lane, in one call: Ctrl-C waits for the calls that are running
# A task may prepare its state with a library that is not safe in threads, such as pygame.
_PREPARING = threading.Lock()


@kernel
def _play(
    packs: np.ndarray,
    machines: np.ndarray,
    slots: np.ndarray,
    used: int,
    genomes: np.ndarray,
    who: np.ndarray,
    starts: np.ndarray,
    where: np.ndarray,
    returns: np.ndarray,
    steps: np.ndarray,
    sums: np.ndarray,
) -> None:
    pack, machine, lanes, count = view(packs), view(machines), view(slots), len(slots)
    # Local copies: after each store or call, LLVM would have to read a record's fields again.
    observe, state, actions, longest = pack.observe, pack.state, pack.actions, pack.steps
    observation_at, action_at, reward_at = machine.observation, machine.action, machine.reward
    rows, thinking, begun = view(pack.exchange, FLOAT), view(machine.thinking, ADDRESS), 0
    live, rewards, done, action = rows + LIVE * count, rows + REWARD * count, rows + DONE * count, rows + ACTION * count
    for slot in range(count):
        lanes[slot].episode, lanes[slot].body, live[slot] = IDLE, body_of(machine, min(slot, used - 1)), 0.0
    playing = 0
    while playing or begun < len(who):
        awake = 0
        for slot in range(used):
            lane = lanes[slot]
            if lane.episode == IDLE:
                if begun == len(who):
                    continue
                lane.episode, lane.age, lane.earned, live[slot] = begun, -pack.settles, 0.0, 1.0
                call(pack.reset, state, slot, view(starts) + where[begun] * starts.shape[1])
                bear(machine, slot, view(genomes) + who[begun] * genomes.shape[1])
                begun, playing = begun + 1, playing + 1
            if lane.age >= 0:
                call(observe, state, slot, view(lane.body, FLOAT) + observation_at)
                thinking[awake] = lane.body
                awake += 1
        if awake:
            think(machine, awake)
        for i in range(actions):  # A newborn's action is zero, as a settling step needs.
            for slot in range(count):
                action[i * count + slot] = view(lanes[slot].body, FLOAT)[action_at + i]
        call(pack.step, state, pack.exchange)
        for i in range(actions):  # A task may clip a NaN away, but the score must show it.
            for slot in range(count):
                rewards[slot] += np.float32(0) * action[i * count + slot]
        for slot in range(count):
            lane, reward = lanes[slot], rewards[slot]
            lane.age += 1
            if lane.episode != IDLE and lane.age > 0:
                body = view(lane.body, FLOAT)
                body[reward_at] = reward
                lane.earned += reward
                if done[slot] > 0 or lane.age == longest or np.isnan(reward):
                    returns[lane.episode], steps[lane.episode] = lane.earned, lane.age
                    for i in range(sums.shape[1]):
                        sums[lane.episode, i] = view(body + machine.sums, DOUBLE)[i]
                    lane.episode, live[slot], playing = IDLE, 0.0, playing - 1


class LanePlayer(Player):
    task: LaneTask
    brain: Network

    def __init__(self, task: Task, brain: Brain) -> None:
        super().__init__(task, brain)
        self.compiled, self._local = CompiledTask(self.task), threading.local()
        self.slots = self.compiled.kernels.width
        fitting = max(CACHED // self.brain.program.template.nbytes, TILE)  # It compiles here, not in several threads.
        self.used = min(self.slots, 1 << int(math.log2(fitting)))

    def share(self, episodes: int, workers: int) -> int:
        return min(-(-episodes // workers), MOST_AT_ONCE * self.used)

    def play(self, batch: Batch) -> Outcome:
        memory = vars(self._local).setdefault("memory", {})
        if batch.training not in memory:
            with _PREPARING:
                memory[batch.training] = *self.compiled.packs(1, batch.training), self.brain.program.machine(self.used)
        packs, _, machine = memory[batch.training]
        packs["steps"] = min(self.task.steps, batch.horizon or self.task.steps)
        seeds, where = np.unique(batch.seeds, return_inverse=True)
        starts = allocate(self.compiled.kernels.start, len(seeds))
        for i, seed in enumerate(seeds.tolist()):
            self.task.draw_start(np.random.default_rng(seed), starts[i : i + 1])
        count = len(batch.who)
        returns, steps, sums = np.empty(count), np.empty(count, np.int64), np.empty((count, 2 * self.brain.senses))
        genomes, rows = np.ascontiguousarray(batch.genomes, np.float32), starts.view(np.uint8).reshape(len(seeds), -1)
        if genomes.shape[1] != self.brain.genes + 2 * self.brain.senses:
            raise ValueError(f"genomes of {genomes.shape[1]} numbers do not fit this brain")
        slots = allocate(LANE, self.slots)
        _play(packs, machine.record, slots, self.used, genomes, batch.who, rows, where, returns, steps, sums)
        return {"returns": returns, "steps": steps, "sums": sums}
