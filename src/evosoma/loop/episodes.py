"""The loop: start episodes in free slots, observe, act, step, and record those that end.

It runs as one compiled call. It can pause after each part, for a task in Python or for a recording.
"""

import numpy as np

from evosoma.loop import policy_batch
from evosoma.loop.policy_batch import HEADER, POLICY_BATCH
from evosoma.loop.task_batch import ACTION, DONE, LIVE, REWARD, TASK_BATCH
from evosoma.simd import ADDRESS, FLOAT, INT, Pointer, call, inline, kernel, record, view

DOUBLE = np.dtype(np.float64)
FINISHED, STARTED, ACTED, STEPPED, ACTED_NAN = 0, 1, 2, 4, 8
"""Where the loop has paused. They are bits, so that a set of them is a sum."""
FREE, DUE, PLAYING = range(3)
"""A slot has no episode, waits to start its next phase, or is in one."""
MAIN = -1  # the `test` of the phase that gives an episode's return
WHEN = ("before", "after")  # whether a test precedes or follows the main phase; `after` indexes it
RETURN, STEPS, FIRST_TEST = range(3)  # columns of the results

PHASE = record(test=INT, trial=INT, after=INT, steps=INT, frozen=INT, column=INT)
"""From one reset of the task, of at most `steps` (0 for no limit). Its return adds to `column`."""
EPISODE = record(genome=ADDRESS, start=ADDRESS, seed=INT, first_phase=INT, last_phase=INT)
SLOT = record(status=INT, episode=INT, phase=INT, age=INT, limit=INT, earned=DOUBLE, memory=ADDRESS)

LOOP = record(
    task=ADDRESS,
    policy=ADDRESS,
    slots=ADDRESS,
    used=INT,  # slots of the task that the policy has room for
    phases=ADDRESS,
    episodes=ADDRESS,
    count=INT,
    results=ADDRESS,  # a row for each episode: its return, its steps, its tests, and then the metrics
    columns=INT,
    task_metrics=INT,  # their first columns
    policy_metrics=INT,
    reward_scale=FLOAT,  # from the task's rewards to those that the policy sees
    pauses=INT,
    paused_at=INT,
    begun=INT,
    unfinished=INT,
)


@inline
def reset_slot(task: Pointer, slots: Pointer, index: int, start: int, phase: Pointer) -> None:
    """Start a phase in the task. Its age stays negative until any settling step is over."""
    slot = slots[index]
    slot.status, slot.age, slot.limit, slot.earned = PLAYING, -task.settles, phase.steps, 0.0
    view(task.exchange, FLOAT)[LIVE * task.width + index] = 1.0
    if task.reset:
        call(task.reset, task.state, index, start, phase)


@inline
def step_slots(task: Pointer, slots: Pointer) -> None:
    """Step the live slots with the actions in the exchange."""
    rows, width = view(task.exchange, FLOAT), task.width
    rewards, action = rows + REWARD * width, rows + ACTION * width
    if task.step:
        call(task.step, task.state, task.exchange)
    for i in range(task.actions):  # A task may clip a NaN away, but the return must show it.
        for index in range(width):
            value = action[i * width + index]
            rewards[index] = value if np.isnan(value) else rewards[index]
    for index in range(width):
        slots[index].age += 1


@inline
def _start(loop: Pointer, task: Pointer, policy: Pointer) -> bool:
    """Whether any phase has started."""
    slots, phases, started = view(loop.slots, SLOT), view(loop.phases, PHASE), False
    for index in range(loop.used):
        slot = slots[index]
        if slot.status == FREE and loop.begun < loop.count:
            episode = view(loop.episodes, EPISODE)[loop.begun]
            slot.status, slot.episode, slot.phase = DUE, loop.begun, episode.first_phase
            loop.begun += 1
            policy_batch.load(policy, index, view(episode.genome, FLOAT), episode.seed)
        elif slot.status == DUE:
            policy_batch.restart(policy, index, phases[slot.phase].test == MAIN)
            slot.phase += 1
        if slot.status == DUE:
            view(slot.memory, HEADER).frozen = phases[slot.phase].frozen
            reset_slot(task, slots, index, view(loop.episodes, EPISODE)[slot.episode].start, phases + slot.phase)
            started = True
    return started


@inline
def _act(loop: Pointer, task: Pointer, policy: Pointer) -> None:
    # Local copies: after each store or call, LLVM would have to read a record's fields again.
    observe = task.observe
    state = task.state
    width = task.width
    observation_at = policy.observation
    action_at = policy.action
    slots, active, count = view(loop.slots, SLOT), view(policy.active, ADDRESS), 0
    for index in range(loop.used):
        slot = slots[index]
        if slot.status == PLAYING and slot.age >= 0:
            active[count], runs = slot.memory, policy_batch.count_step(policy, slot.memory)
            count += runs
            if observe and (runs or policy.recorded):
                call(observe, state, index, view(slot.memory, FLOAT) + observation_at)
    if count:
        policy_batch.forward(policy, count)
    action = view(task.exchange, FLOAT) + ACTION * width
    for i in range(task.actions):  # The action of a slot that was just loaded is zero, as a settling step needs.
        for index in range(width):
            action[i * width + index] = view(slots[index].memory, FLOAT)[action_at + i]


@inline
def _end_phase(loop: Pointer, task: Pointer, policy: Pointer, index: int) -> None:
    slot = view(loop.slots, SLOT)[index]
    phase, row = view(loop.phases, PHASE)[slot.phase], view(loop.results, DOUBLE) + slot.episode * loop.columns
    row[phase.column] += slot.earned
    if phase.test == MAIN:
        row[STEPS] = slot.age
        if task.metrics:
            call(task.metrics, task.state, index, row + loop.task_metrics)
        policy_batch.write_metrics(policy, index, row + loop.policy_metrics)
    slot.status = FREE if slot.phase == view(loop.episodes, EPISODE)[slot.episode].last_phase else DUE
    loop.unfinished -= slot.status == FREE
    view(task.exchange, FLOAT)[LIVE * task.width + index] = 0.0


@inline
def _step(loop: Pointer, task: Pointer, policy: Pointer, given_reward: float, given_done: bool) -> bool:
    """Whether any phase has ended."""
    slots, rows, scale, ended = view(loop.slots, SLOT), view(task.exchange, FLOAT), loop.reward_scale, False
    rewards, done, compiled = rows + REWARD * task.width, rows + DONE * task.width, task.step != 0
    step_slots(task, slots)
    for index in range(loop.used):
        slot = slots[index]
        if slot.status == PLAYING and slot.age > 0:
            reward, over = (np.float64(rewards[index]), done[index] > 0) if compiled else (given_reward, given_done)
            view(slot.memory, HEADER).reward = scale * reward
            slot.earned += reward
            if over or slot.age == slot.limit or np.isnan(reward):
                _end_phase(loop, task, policy, index)
                ended = True
    return ended


@inline
def _acted_nan(task: Pointer) -> bool:
    action, found = view(task.exchange, FLOAT) + ACTION * task.width, False
    for i in range(task.actions * task.width):
        found |= np.isnan(action[i])
    return found


@kernel
def advance(address: int, reward: float, done: bool) -> int:
    """Run a LOOP to its next pause, and give that. After ACTED, a task in Python passes the results of its step."""
    loop = view(address, LOOP)
    task, policy, pauses = view(loop.task, TASK_BATCH), view(loop.policy, POLICY_BATCH), loop.pauses
    at, vacant = loop.paused_at, loop.paused_at == STEPPED
    while True:
        if at == STEPPED:
            if not loop.unfinished:
                return FINISHED
            at = STARTED
            if vacant and _start(loop, task, policy) and pauses & STARTED:
                break
        if at == STARTED:
            _act(loop, task, policy)
            at = ACTED
            if pauses & ACTED:
                break
        at, vacant = STEPPED, _step(loop, task, policy, reward, done)
        if pauses & STEPPED:
            break
    loop.paused_at = at
    return ACTED_NAN if at == ACTED and _acted_nan(task) else at
