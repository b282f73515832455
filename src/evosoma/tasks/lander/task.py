"""The lander as a task: its start, controls, wind, observation and reward."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Discrete

from evosoma.math import clip, maximum, minimum, sin, sqrt, tanh, where
from evosoma.simd import (
    FLOAT,
    INT,
    Lanes,
    Mask,
    Pointer,
    bits,
    from_bits,
    in_lane,
    inline,
    load,
    put,
    record,
    store,
    take,
    view,
)
from evosoma.tasks.lander import craft
from evosoma.tasks.lander.craft import HULL, HULL_CENTRE, LEFT_LEG, LEG_DOWN, RIGHT_LEG, fire_engines, solve_velocity
from evosoma.tasks.lander.pcg import PCG, copy_generator, take_over, uniform
from evosoma.tasks.lander.terrain import FIELD_HEIGHT, FIELD_WIDTH, PAD_LEVEL, draw_surface
from evosoma.tasks.physics.bodies import TICK
from evosoma.tasks.physics.ground import GROUND
from evosoma.tasks.physics.model import LANES, PACKS, SLOTS, WIDTH
from evosoma.tasks.physics.plane import minus, rotated, rotation
from evosoma.tasks.physics.world import lanes_of, reset_world, step_world
from evosoma.tasks.task import Kernels
from evosoma.tasks.twin_arguments import TwinWithArguments

MAX_PUSH = 1000.0  # N on the hull in the first step, along each axis
MAX_GRAVITY = 12.0  # m/s²
MAX_WIND_PHASE = 9999  # steps
WIND_FREQUENCIES = 0.02, 0.01 * np.pi  # rad a step
NOTHING, LEFT_ENGINE, MAIN_ENGINE, RIGHT_ENGINE = range(4)  # the discrete actions
LEAST_POWER = 0.5  # at which an engine burns

HALF_WIDTH, HALF_HEIGHT = FIELD_WIDTH / 2, FIELD_HEIGHT / 2  # m: the units of the observed position
SPIN_GAIN = 20 * TICK  # from rad/s to the observation
OBSERVATIONS = 8
ERROR_COST = 100.0  # for each observed unit of distance, speed and tilt
CONTACT_REWARD = 10.0  # for each leg on the ground
MAIN_COST, SIDE_COST = 0.3, 0.03  # a step at full power
CRASH_REWARD, LANDING_REWARD = -100.0, 100.0

START = record(ground=GROUND, generator=PCG, push_x=FLOAT, push_y=FLOAT, wind_phase=FLOAT, turbulence_phase=FLOAT)
_LANDERS = record(
    observation=(LANES, OBSERVATIONS),
    **dict.fromkeys(("potential", "wind_phase", "turbulence_phase", "noise_along", "noise_across"), LANES),
    generator=(PCG, WIDTH),
)
STATE = record(
    world=craft.MODEL.world_record(),
    landers=(_LANDERS, PACKS),
    reward=(FLOAT, SLOTS),
    **dict.fromkeys(("gravity", "wind_power", "turbulence_power"), FLOAT),
    windy=INT,
    continuous=INT,
)


@inline
def reset(state: Pointer, slot: int, start: Pointer) -> None:
    reset_world(state.world, slot, start.ground, craft.SPAWN)
    p, lane = slot // WIDTH, slot % WIDTH
    lander, hull = in_lane(state.landers[p], lane), in_lane(state.world.pack[p], lane).link[HULL].body
    hull.vx, hull.vy = TICK * start.push_x * hull.inverse_mass, TICK * start.push_y * hull.inverse_mass
    lander.potential, lander.wind_phase, lander.turbulence_phase = 0.0, start.wind_phase, start.turbulence_phase
    copy_generator(state.landers[p].generator[lane], start.generator)


@inline
def _powers(state: Pointer, action: Pointer, p: int) -> tuple[Lanes, Lanes]:
    """Of one pack's main engines, from 0 to 1, and side engines, from -1 to 1."""
    first = load(view(action, FLOAT) + p * WIDTH, WIDTH)
    if not state.continuous:
        side = where(first == LEFT_ENGINE, -1.0, where(first == RIGHT_ENGINE, 1.0, 0.0))
        return where(first == MAIN_ENGINE, 1.0, 0.0), side
    second = load(view(action + 1, FLOAT) + p * WIDTH, WIDTH)
    main = where(first > 0.0, LEAST_POWER + (1 - LEAST_POWER) * minimum(first, 1.0), 0.0)
    return main, where(abs(second) > LEAST_POWER, clip(second, -1.0, 1.0), 0.0)


@inline
def _gust(phase: Lanes) -> Lanes:
    return tanh(sin(WIND_FREQUENCIES[0] * phase) + sin(WIND_FREQUENCIES[1] * phase))


@inline
def _blow(state: Pointer, pack: Pointer, landers: Pointer) -> None:
    """The wind and the turbulence act, and their phases advance, only while no leg is on the ground."""
    hull, airborne = pack.link[HULL].body, 1.0 - maximum(pack.link[LEFT_LEG].grounded, pack.link[RIGHT_LEG].grounded)
    hull.vx += airborne * TICK * state.wind_power * _gust(landers.wind_phase) * hull.inverse_mass
    hull.spin += airborne * TICK * state.turbulence_power * _gust(landers.turbulence_phase) * hull.inverse_inertia
    landers.wind_phase += airborne
    landers.turbulence_phase += airborne


@inline
def _measure(pack: Pointer, observation: Pointer) -> Lanes:
    """Write a pack's observations, and give the potential whose rise is the reward."""
    hull, right, left = pack.link[HULL].body, pack.link[RIGHT_LEG].grounded, pack.link[LEFT_LEG].grounded
    x, y = minus((hull.x, hull.y), rotated(rotation(hull.angle), HULL_CENTRE))
    x, y = (x - HALF_WIDTH) / HALF_WIDTH, (y - (PAD_LEVEL + LEG_DOWN)) / HALF_HEIGHT
    vx, vy = TICK * HALF_WIDTH * hull.vx, TICK * HALF_HEIGHT * hull.vy
    put(observation, (x, y, vx, vy, hull.angle, SPIN_GAIN * hull.spin, right, left))
    error = sqrt(x * x + y * y) + sqrt(vx * vx + vy * vy) + abs(hull.angle)
    return CONTACT_REWARD * (right + left) - ERROR_COST * error


@inline
def step(state: Pointer, action: Pointer, live: Mask) -> tuple[Lanes, Mask]:
    world, slots, done = state.world, bits(live), 0
    for p in range(world.packs):
        pack, landers = world.pack[p], state.landers[p]
        for lane in range(WIDTH):
            lander, generator = in_lane(landers, lane), landers.generator[lane]
            lander.noise_along, lander.noise_across = uniform(generator), uniform(generator)
        main, side = _powers(state, action, p)
        fire_engines(pack.link[HULL].body, main, side, (landers.noise_along, landers.noise_across))
        if state.windy:
            _blow(state, pack, landers)
        store(state.reward + p * WIDTH, -MAIN_COST * main - SIDE_COST * abs(side))
    asleep = step_world(world, slots, state.gravity, solve_velocity)
    for p in range(world.packs):
        pack, landers, rewards = world.pack[p], state.landers[p], state.reward + p * WIDTH
        potential = _measure(pack, landers.observation)
        reward, landers.potential = load(rewards, WIDTH) + (potential - landers.potential), potential
        crashed = (pack.link[HULL].has_touched > 0.0) | (abs(landers.observation[0]) >= 1.0)
        store(rewards, where(lanes_of(asleep, p), LANDING_REWARD, where(crashed, CRASH_REWARD, reward)))
        done |= bits(crashed) << p * WIDTH
    return load(state.reward, SLOTS), from_bits(done | asleep, SLOTS)


@inline
def observe(state: Pointer, slot: int, observation: Pointer) -> None:
    put(observation, take(in_lane(state.landers[slot // WIDTH], slot % WIDTH).observation, OBSERVATIONS))


class Lander(TwinWithArguments):
    """Land a rocket on its pad and come to rest: a twin of Gymnasium's LunarLander-v3, discrete or continuous."""

    preset: ClassVar[str] = "lander"
    judge_cost: ClassVar[float] = 45.0
    needs_box2d: ClassVar[bool] = True
    scene: ClassVar[str] = "evosoma.views.bodies:LanderScene"
    defaults: ClassVar[dict[str, bool | float]] = {
        "continuous": False,
        "gravity": -10.0,
        "enable_wind": False,
        "wind_power": 15.0,
        "turbulence_power": 1.5,
    }

    @classmethod
    def unsupported(cls, name: str, arguments: dict[str, Any]) -> str | None:
        if reason := super().unsupported(name, arguments):
            return reason
        possible = -MAX_GRAVITY < (cls.defaults | arguments)["gravity"] < 0
        return None if possible else f'its argument "gravity" must be between {-MAX_GRAVITY:g} and 0'

    def spaces(self) -> tuple[Box, Space]:
        high = np.array([2.5, 2.5, 10, 10, 2 * np.pi, 10, 1, 1], np.float32)
        low = np.r_[-high[:-2], np.zeros(2, np.float32)]
        return Box(low, high), Box(-1, 1, (2,), np.float32) if self.argument("continuous") else Discrete(4)

    def typical_observation(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array([0, 0.3, 0, -0.2, 0, 0, 0, 0]), np.array([0.3, 0.5, 0.3, 0.3, 0.2, 0.2, 1, 1])

    def kernels(self) -> Kernels:
        return Kernels(SLOTS, STATE, START, reset, step, observe, settles=True)

    def draw_start(self, rng: np.random.Generator, start: np.ndarray) -> None:
        draw_surface(rng, start["ground"])
        start["push_x"], start["push_y"] = rng.uniform(-MAX_PUSH, MAX_PUSH, 2)
        if self.argument("enable_wind"):
            start["wind_phase"], start["turbulence_phase"] = rng.integers(-MAX_WIND_PHASE, MAX_WIND_PHASE, 2)
        start["generator"][0] = take_over(rng, draws=2 * (self.steps + 1))

    def prepare(self, state: np.ndarray, training: bool) -> None:
        craft.assemble(state["world"])
        state["gravity"], state["windy"] = -self.argument("gravity"), self.argument("enable_wind")
        for key in ("continuous", "wind_power", "turbulence_power"):
            state[key] = self.argument(key)
