"""The car as a task: its rewards, its termination and its settings."""

from typing import ClassVar

import numpy as np
from gymnasium.spaces import Box
from pydantic import Field

from evosoma.common.settings import MAX_STEPS
from evosoma.math import maximum, where
from evosoma.simd import FLOAT, Lanes, Mask, Pointer, in_lane, inline, record
from evosoma.tasks.car.dashboard import SCORES, score_pictures
from evosoma.tasks.car.raster import CANVAS, SIZE
from evosoma.tasks.car.render import render
from evosoma.tasks.car.road import ROAD, reset_road, update_contacts
from evosoma.tasks.car.track import FIELD, TRACK, draw_track
from evosoma.tasks.car.vehicle import ROAD_GRIP, VEHICLE, WHEELS, apply_controls, origin, reset_vehicle, step_bodies
from evosoma.tasks.gymnasium_task import GymnasiumTask
from evosoma.tasks.physics.bodies import TICK
from evosoma.tasks.physics.model import LANES, WIDTH
from evosoma.tasks.task import Kernels, LaneTask, Task

LAP_REWARD = 1000.0  # shared among the tiles
STEP_COST = 0.1
LOST_REWARD = -100.0  # for leaving the field
JUDGE_COST = 180.0  # steps of the twin, brain included, that take as long as one of Gymnasium's

# `age` counts the reset's step too. `rewarded` is the part of `earned` that has been given as reward.
_PROGRESS = ("age", "earned", "rewarded", "finished", "idle")
STATE = record(
    car=VEHICLE,
    **dict.fromkeys(_PROGRESS, LANES),
    roads=(ROAD, WIDTH),
    canvas=CANVAS,
    scores=SCORES,
    patience=FLOAT,
    charged_steps=FLOAT,
    grass_cost=FLOAT,
)


@inline
def reset(state: Pointer, lane: int, track: Pointer) -> None:
    episode = in_lane(state, lane)
    episode.age = episode.earned = episode.rewarded = episode.finished = episode.idle = 0.0
    reset_road(state.roads[lane], track)
    reset_vehicle(episode.car, (track.x[1], track.y[1]), track.heading)


@inline
def step(state: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    # As in Box2D, contacts are found before the bodies move, so they affect the tyres another step later.
    apply_controls(state.car, action[0], action[1], action[2])
    for lane in range(WIDTH):
        if live[lane]:
            episode, road = in_lane(state, lane), state.roads[lane]
            episode.finished = update_contacts(road, episode.car)
            episode.earned = LAP_REWARD * road.visited / road.track.tiles
    step_bodies(state.car, live)

    settling = state.age == 0.0
    reward = state.earned - state.rewarded - STEP_COST
    state.age += 1.0
    state.rewarded = where(settling, 0.0, state.earned)
    state.idle = where(settling | (reward >= 0.0), 0.0, state.idle + 1.0)
    finished = state.finished > 0.0
    stopped = (state.idle > state.patience) & ~finished
    reward -= where(stopped, STEP_COST * maximum(state.charged_steps + 1.0 - state.age, 0.0), 0.0)
    for i in range(WHEELS):
        reward -= where(state.car.wheels[i].grip < ROAD_GRIP, state.grass_cost, 0.0)
    x, y = origin(state.car.hull)
    outmost = maximum(abs(x), abs(y)) + 0.0 * action[0]  # The joints' bounds would swallow a NaN in the steering.
    reward = where(outmost <= FIELD, reward, LOST_REWARD + 0.0 * outmost)  # A NaN reaches the reward.
    return reward, finished | stopped | ~(outmost <= FIELD)


@inline
def observe(state: Pointer, lane: int, picture: Pointer) -> None:
    episode = in_lane(state, lane)
    score = episode.earned - STEP_COST * max(episode.age - 2.0, 0.0)  # The picture precedes its step's cost.
    render(state.canvas, state.scores, state.roads[lane], episode.car, TICK * episode.age, score, picture)


class Car(LaneTask):
    """Drive a lap of a random track, seen from above in 96 × 96 pixels: the twin of CarRacing-v3."""

    preset: ClassVar[str] = "car"
    needs_box2d: ClassVar[bool] = True
    scene: ClassVar[str] = "evosoma.videos.scenes:Camera"

    patience: int = Field(
        30, ge=1, le=MAX_STEPS, description="A training episode stops after more negative rewards in a row than this."
    )
    charge_rest: bool = Field(
        False, description="Charge a training episode that stops early for the steps it had left, as evaluation would."
    )
    training_grass_cost: float = Field(
        0.0, ge=0, le=1000, description="In training, the cost of a step for each wheel that is off the road."
    )

    def spaces(self) -> tuple[Box, Box]:
        return Box(0, 255, (SIZE, SIZE, 3), np.uint8), Box(np.array([-1, 0, 0], np.float32), 1.0)

    def solved(self) -> float:
        return 900.0

    def counterpart(self) -> tuple[Task, float]:
        return GymnasiumTask(name="CarRacing-v3", steps=self.steps), JUDGE_COST

    def kernels(self) -> Kernels:
        return Kernels(WIDTH, STATE, TRACK, reset, step, observe, settles=True)

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        draw_track(rng, start)

    def prepare(self, state: np.ndarray, training: bool) -> None:
        state["scores"]["levels"] = score_pictures()
        state["patience"] = self.patience if training else np.inf
        state["charged_steps"] = self.steps if self.charge_rest else 0
        state["grass_cost"] = self.training_grass_cost if training else 0
