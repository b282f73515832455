"""The walker as a task: its start, motors, observation and reward."""

from typing import ClassVar, Literal

import numpy as np
from gymnasium.spaces import Box
from pydantic import Field

from evosoma.common.settings import MAX_STEPS
from evosoma.math import minimum, where
from evosoma.simd import FLOAT, Lanes, Mask, Pointer, bits, from_bits, in_lane, inline, load, record, store, view
from evosoma.tasks.gymnasium_task import GymnasiumTask
from evosoma.tasks.physics.bodies import TICK
from evosoma.tasks.physics.ground import GROUND, cast
from evosoma.tasks.physics.joints import joint_angle
from evosoma.tasks.physics.model import LANES, PACKS, SLOTS, WIDTH
from evosoma.tasks.physics.plane import minus, rotated, rotation
from evosoma.tasks.physics.world import reset_world, step_world
from evosoma.tasks.task import Kernels, LaneTask, Task
from evosoma.tasks.walker.robot import HULL, HULL_CENTRE, JOINTS, MODEL, SPAWN, solve_velocity
from evosoma.tasks.walker.terrain import HEIGHTS, SCALE, SPACING, draw_course

GRAVITY = 10.0  # m/s²
TORQUE = 80.0  # N·m at full action
HIP_SPEED, KNEE_SPEED = 4.0, 6.0  # rad/s
MAX_PUSH = 5.0  # N on the hull in the first step
FINISH = (HEIGHTS - 10) * SPACING  # m

PROGRESS_REWARD = 130 / SCALE  # a metre
TILT_COST = 5.0  # a radian
EFFORT_COST = 0.00035 * TORQUE  # a step, for each motor at full action
FALL_REWARD = -100.0
SOLVED = 300.0
TOP_SPEED = 100.0  # m/s, the most that Box2D allows
HEADWAY = 0.5  # m that renew `training_patience`

RAYS, LIDAR_RANGE = 10, 160 / SCALE  # m
_RAY_LANES = 16
_RAY_ANGLES = 0.15 * np.arange(_RAY_LANES)  # rad from straight down, whatever the hull's tilt
_RAY_X, _RAY_Y = (np.float32(LIDAR_RANGE * part) for part in (np.sin(_RAY_ANGLES), -np.cos(_RAY_ANGLES)))
SPIN_GAIN, FORWARD_GAIN, UPWARD_GAIN = 2 * TICK, 6 * TICK, 4 * TICK  # from rad/s and m/s to observations
_FIRST_LEG, _PER_LEG, _FIRST_RAY = 4, 5, 14  # places in an observation

START = record(ground=GROUND, push=FLOAT, strength=(FLOAT, 2))
_WALKERS = record(
    **dict.fromkeys(("x", "y", "age", "first_x", "effort"), LANES),
    strength=(LANES, 2),
    contact=(LANES, 2),
    paid=LANES,  # the x up to which progress has been rewarded
    goal=LANES,  # the x that it must pass
    idle=LANES,  # steps since it passed the last one
)
STATE = record(
    world=MODEL.world_record(),
    walkers=(_WALKERS, PACKS),
    reward=(FLOAT, SLOTS),
    **dict.fromkeys(("fall_reward", "effort_cost", "pace", "patience", "weak_after"), FLOAT),
)


@inline
def reset(state: Pointer, slot: int, start: Pointer) -> None:
    reset_world(state.world, slot, start.ground, SPAWN)
    p, lane = divmod(slot, WIDTH)
    walker, hull = in_lane(state.walkers[p], lane), in_lane(state.world.pack[p], lane).link[HULL].body
    hull.vx = np.float32(TICK * start.push) * hull.inverse_mass
    walker.age, walker.effort = -1.0, 0.0  # The step that settles it does not count.
    walker.goal = walker.idle = 0.0
    walker.strength[0], walker.strength[1] = start.strength[0], start.strength[1]


@inline
def step(state: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    world, done = state.world, 0
    for p in range(world.packs):
        pack, walkers = world.pack[p], state.walkers[p]
        reward, weakened = TILT_COST * abs(pack.link[HULL].body.angle), walkers.age >= state.weak_after
        walkers.age += 1.0
        for j in range(JOINTS):
            joint, command = pack.joint[j], load(view(action + j, FLOAT) + p * WIDTH, WIDTH)
            speed, effort = KNEE_SPEED if j & 1 else HIP_SPEED, minimum(abs(command), 1.0)
            joint.motor_speed = where(command > 0.0, speed, -speed)
            joint.max_torque = TORQUE * effort * where(weakened, walkers.strength[j >> 1], 1.0)
            reward -= state.effort_cost * effort
            walkers.effort += effort
        store(state.reward + p * WIDTH, reward)
    step_world(world, bits(live), GRAVITY, solve_velocity)
    for p in range(world.packs):
        pack, walkers, rewards = world.pack[p], state.walkers[p], state.reward + p * WIDTH
        hull = pack.link[HULL].body
        x, walkers.y = minus((hull.x, hull.y), rotated(rotation(hull.angle), HULL_CENTRE))
        walkers.x, walkers.first_x = x, where(walkers.age > 0.0, walkers.first_x, x)
        ahead = walkers.first_x + state.pace * walkers.age
        paid = where(x > ahead, ahead, x)
        reward = load(rewards, WIDTH) + (PROGRESS_REWARD * (paid - walkers.paid) - TILT_COST * abs(hull.angle))
        walkers.paid = paid
        for leg in range(2):
            walkers.contact[leg] = where(walkers.age > 0.0, walkers.contact[leg] + pack.link[2 * leg + 2].grounded, 0.0)
        walkers.idle = where(x > walkers.goal, 0.0, walkers.idle + 1.0)
        walkers.goal = where(x > walkers.goal, x + HEADWAY, walkers.goal)
        fallen = (pack.link[HULL].has_touched > 0.0) | (x < 0.0) | (walkers.idle > state.patience)
        store(rewards, where(fallen, state.fall_reward, reward))
        done |= bits(fallen | (x > FINISH)) << p * WIDTH
    return load(state.reward, SLOTS), from_bits(done, SLOTS)


@inline
def observe(state: Pointer, slot: int, observation: Pointer) -> None:
    p, lane = slot // WIDTH, slot % WIDTH
    walker, own = in_lane(state.walkers[p], lane), in_lane(state.world.pack[p], lane)
    hull = own.link[HULL].body
    observation[0], observation[1] = hull.angle, SPIN_GAIN * hull.spin
    observation[2], observation[3] = FORWARD_GAIN * hull.vx, UPWARD_GAIN * hull.vy
    for leg in range(2):
        values = observation + (_FIRST_LEG + _PER_LEG * leg)
        hip, thigh = own.joint[2 * leg], own.link[2 * leg + 1].body
        knee, shin = own.joint[2 * leg + 1], own.link[2 * leg + 2].body
        values[0], values[1] = joint_angle(hip, hull, thigh), (thigh.spin - hull.spin) * (1 / HIP_SPEED)
        values[2], values[3] = joint_angle(knee, thigh, shin) + 1.0, (shin.spin - thigh.spin) * (1 / KNEE_SPEED)
        values[4] = own.link[2 * leg + 2].grounded
    rays = load(view(_RAY_X), _RAY_LANES), load(view(_RAY_Y), _RAY_LANES)
    clear = cast(state.world.pack[p].ground[lane], walker.x, walker.y, rays, LIDAR_RANGE)
    for i in range(RAYS):
        observation[_FIRST_RAY + i] = clear[i]


@inline
def gait(state: Pointer, slot: int, out: Pointer) -> None:
    """Each foot's share of the steps on the ground, the metres walked, and the mean size of a clipped action."""
    walker = in_lane(state.walkers[slot // WIDTH], slot % WIDTH)
    out[0], out[1] = walker.contact[0] / walker.age, walker.contact[1] / walker.age
    out[2], out[3] = walker.x - walker.first_x, walker.effort / (JOINTS * walker.age)


class Walker(LaneTask):
    """Walk on two legs over uneven ground: a twin of Gymnasium's BipedalWalker-v3."""

    preset: ClassVar[str] = "walker"
    metrics: ClassVar[tuple[str, ...]] = ("left_contact", "right_contact", "distance", "effort")
    needs_box2d: ClassVar[bool] = True
    scene: ClassVar[str] = "evosoma.views.bodies:WalkerScene"
    original: ClassVar[str] = "BipedalWalker-v3"
    original_course: ClassVar[tuple[float, ...]] = 1600, 0.0, 1.0
    """Its steps, and the share and size of its obstacles."""

    steps: int = Field(1600, ge=1, le=MAX_STEPS, description="The longest episode.")
    weak_leg: Literal["none", "left", "right", "random"] = Field(
        "none", description='The leg whose motors are weakened; "random" draws one for each episode.'
    )
    weak_strength: float = Field(0.5, ge=0, le=1, description="The share of its torque that a weak leg keeps.")
    weak_after: int = Field(0, ge=0, le=MAX_STEPS, description="The steps of an episode before the leg weakens.")
    training_fall_reward: float = Field(
        FALL_REWARD, ge=-1e6, le=0, description="The reward for a fall in training. Scores always count −100."
    )
    training_effort: float = Field(1.0, ge=0, le=1000, description="A factor on the cost of effort in training.")
    training_speed: float = Field(
        TOP_SPEED, gt=0, le=TOP_SPEED, description="In training, progress beyond this mean speed in m/s earns nothing."
    )
    training_patience: int = Field(
        0,
        ge=0,
        le=MAX_STEPS,
        description="In training, so many steps without gaining 0.5 m are a fall; 0 for never.",
    )
    training_iterations: float = Field(
        1.0, ge=0.05, le=1, description="The share of Box2D's velocity iterations in training. Fewer are faster."
    )

    def spaces(self) -> tuple[Box, Box]:
        leg = [np.pi, 5, np.pi, 5, 5]
        high = np.array([np.pi, 5, 5, 5, *leg, *leg, *RAYS * [1]], np.float32)
        low = -high
        low[[_FIRST_LEG + _PER_LEG - 1, _FIRST_RAY - 1]] = 0
        return Box(low, high), Box(-1, 1, (JOINTS,), np.float32)

    def typical_observation(self) -> tuple[np.ndarray, np.ndarray]:
        flat = np.minimum(0.36 / np.cos(_RAY_ANGLES[:RAYS]), 1)
        centre = np.array([0, 0, 0.2, 0, *2 * [0.2, 0, 0.2, 0, 0.3], *flat])
        return centre, np.array([0.5, 0.1, 0.5, 0.3, *2 * [1, 1, 1, 1, 1], *RAYS * [1]])

    def solved(self) -> float:
        return SOLVED

    def obstacles(self) -> tuple[float, float]:
        """Their share and size."""
        return 0.0, 1.0

    def counterpart(self) -> tuple[Task, float] | None:
        """Gymnasium has no weak legs, other obstacles or other time limit, so with any the twin is its own judge."""
        if self.weak_leg != "none" or (self.steps, *self.obstacles()) != self.original_course:
            return None
        return GymnasiumTask(name=self.original), 80.0

    def kernels(self) -> Kernels:
        return Kernels(SLOTS, STATE, START, reset, step, observe, settles=True, metrics=gait)

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        draw_course(rng, start, *self.obstacles())
        start["push"], start["strength"] = rng.uniform(-MAX_PUSH, MAX_PUSH), 1
        if self.weak_leg != "none":
            leg = rng.integers(2) if self.weak_leg == "random" else ("left", "right").index(self.weak_leg)
            start["strength"][0, leg] = self.weak_strength

    def prepare(self, state: np.ndarray, training: bool) -> None:
        MODEL.write(state["world"], self.training_iterations if training else 1.0)
        state["weak_after"] = self.weak_after
        state["fall_reward"] = self.training_fall_reward if training else FALL_REWARD
        state["effort_cost"] = EFFORT_COST * (self.training_effort if training else 1.0)
        state["pace"] = TICK * (self.training_speed if training else TOP_SPEED)
        state["patience"] = self.training_patience if training and self.training_patience else np.inf


class WalkerHardcore(Walker):
    """The walker among stumps, pits and stairs: a twin of BipedalWalkerHardcore-v3."""

    preset: ClassVar[str] = "walker-hardcore"
    original: ClassVar[str] = "BipedalWalkerHardcore-v3"
    original_course: ClassVar[tuple[float, ...]] = 2000, 1.0, 1.0

    steps: int = Field(2000, ge=1, le=MAX_STEPS, description="The longest episode.")
    obstacle_share: float = Field(1.0, ge=0, le=1, description="The share of Gymnasium's obstacles that are there.")
    obstacle_size: float = Field(1.0, ge=0.05, le=2, description="A factor on their heights and depths.")

    def obstacles(self) -> tuple[float, float]:
        return self.obstacle_share, self.obstacle_size
