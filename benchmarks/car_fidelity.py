"""How closely the car follows Gymnasium's CarRacing-v3. The tests run the first two checks on fewer episodes.

python benchmarks/car_fidelity.py             tracks, motion and pictures
python benchmarks/car_fidelity.py AGENT...    each agent's test episodes, in both; --episodes N for other than 100
"""

import argparse
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from gymnasium.envs.box2d.car_racing import CarRacing

import evosoma
from evosoma.brains.vision import FrontEnd
from evosoma.simd import call, kernel, view
from evosoma.tasks.car.track import HALF_WIDTH, TRACK, draw_track
from evosoma.tasks.environments import LaneEnv

ZOOM_STEPS = 50


def features_of(front_end, pictures):
    """What the compiled front end makes of each picture."""
    found = np.empty((len(pictures), front_end.features), np.float32)
    address, workspace = front_end.open()
    for picture, row in zip(np.ascontiguousarray(pictures, front_end.dtype), found):
        _see(address, workspace.view(np.uint8), picture.ravel(), row)
    return found


@kernel
def _see(address, workspace, picture, out):
    call(address, view(workspace), view(picture), view(out))


class Blind(CarRacing):
    """The real task without its drawing, which is 98% of its time."""

    def _render(self, mode: str) -> None:
        return None


class Moment(NamedTuple):
    picture: Any
    place: Any
    tiles: int
    reward: float
    ended: bool


def track_error(seed: int) -> float:
    """The largest distance, in metres, between our corners of tiles and kerbs and Gymnasium's."""
    real, tracks = Blind(), np.zeros(1, TRACK)
    real.reset(seed=seed)
    draw_track(np.random.default_rng(seed), tracks)
    track, ours = tracks[0], []
    middle, right = (np.stack([track[a], track[b]], axis=1) for a, b in (("x", "y"), ("cos", "sin")))
    for tile, side in enumerate(track["kerb"][: track["tiles"]]):
        for offset in [-HALF_WIDTH, side * HALF_WIDTH] if side else [-HALF_WIDTH]:
            ours.append(middle[[tile + 1, tile]] + offset * right[[tile + 1, tile]])
    theirs = [corners[::3] for corners, _ in real.road_poly]
    return float(np.abs(np.subtract(ours, theirs)).max()) if len(ours) == len(theirs) else np.inf


def pilot(real: CarRacing, rng: np.random.Generator, tremor: float) -> np.ndarray:
    """Head for the road a little way on, with hands that shake by `tremor`."""
    hull, points = real.car.hull, np.array(real.track)[:, 2:]
    nearest = np.linalg.norm(points - hull.position, axis=1).argmin()
    aside, ahead = hull.GetLocalPoint(tuple(points[(nearest + 3) % len(points)]))
    speed = hull.linearVelocity.length
    wanted = [np.arctan2(aside, ahead), 0.3 * (speed < 40), 0.3 * (speed > 45)]
    return np.clip(wanted + tremor * rng.normal(0, [1, 0.5, 0.1]), [-1, 0, 0], 1).astype(np.float32)


def replay(real: CarRacing, seed: int, steps: int, tremor: float) -> tuple[Moment, Moment]:
    """The same actions in the real task and in the twin. Each field has a row for the reset and for each step."""
    twin, rng = LaneEnv("car"), np.random.default_rng(seed)
    outcomes, moments = [(env.reset(seed=seed)[0], 0.0, False) for env in (real, twin)], []
    state = twin._stepper.groups[0][0].state[0]
    while True:
        places = tuple(real.car.hull.worldCenter), [state["car"]["hull"][axis]["lane"][0] for axis in "xy"]
        tiles = real.tile_visited_count, state["roads"]["visited"][0]
        moments.append([(seen[0], place, count, *seen[1:3]) for seen, place, count in zip(outcomes, places, tiles)])
        if len(moments) > steps or outcomes[0][2] or outcomes[1][2]:
            theirs, ours = (Moment(*map(np.array, zip(*side))) for side in zip(*moments))
            return theirs, ours
        action = pilot(real, rng, tremor)
        outcomes = [env.step(action) for env in (real, twin)]


def motion_errors(seeds: Iterable[int], steps: int) -> tuple[float, float]:
    """The largest distance in metres and the largest difference in tiles, under calm and wild driving."""
    pairs = [replay(Blind(), seed, steps, tremor=seed % 4 / 2) for seed in seeds]
    distance = max(np.linalg.norm(real.place - twin.place, axis=1).max() for real, twin in pairs)
    return float(distance), float(max(abs(real.tiles - twin.tiles).max() for real, twin in pairs))


def picture_errors(seeds: Iterable[int], steps: int) -> tuple[np.ndarray, np.ndarray]:
    """For each episode and step: the mean error of the pixels, and that of the features as a share of their spread.

    The latter is a root mean square, over the standard deviation of the real features after the zoom.
    """
    pixels, features = [], []
    for seed in seeds:
        real, twin = replay(CarRacing(), seed, steps, tremor=0.2 + seed % 2)
        front_end = FrontEnd(CarRacing().observation_space, np.random.default_rng(seed))
        theirs, ours = features_of(front_end, real.picture), features_of(front_end, twin.picture)
        pixels.append(abs(real.picture.astype(np.int16) - twin.picture).mean(axis=(1, 2, 3)))
        features.append(np.sqrt(np.mean((theirs - ours) ** 2, axis=1) / theirs[ZOOM_STEPS:].var(axis=0).mean()))
    return np.array(pixels), np.array(features)


def likeness() -> None:
    print(f"1. tracks of 200 seeds: corners within {max(map(track_error, range(200))):.1e} m")
    for steps in (50, 200):
        distance, tiles = motion_errors(range(100), steps)
        print(f"   100 replays of {steps} steps: within {distance:.1e} m and {tiles:.0f} tiles (0.05 m and 1 at 50)")
    for name, errors, limit in zip(("pixel", "feature"), picture_errors(range(8), 300), (0.4, 0.1)):
        zoom, later = errors[:, :ZOOM_STEPS].mean(), errors[:, ZOOM_STEPS:].mean()
        print(f"2. {name} error: {zoom:.3f} in the zoom, {later:.3f} after, {errors.max():.3f} at worst ({limit})")


def transfer(agent: str, episodes: int) -> None:
    real, twin = (evosoma.evaluate(agent, episodes=episodes, twin=twin, workers=1) for twin in (False, True))
    gaps = np.subtract(real.returns, twin.returns)
    print(
        f"3. {agent}: Gymnasium {real.mean:.1f} ± {real.std:.1f} (median {np.median(real.returns):.1f}), "
        f"twin {twin.mean:.1f} ± {twin.std:.1f}; "
        f"gap {gaps.mean():.1f}, with a standard error of {gaps.std(ddof=1) / len(gaps) ** 0.5:.1f} (25)"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("agents", nargs="*")
    parser.add_argument("--episodes", type=int, default=100)
    request = parser.parse_args()
    for agent in request.agents:
        transfer(agent, request.episodes)
    if not request.agents:
        likeness()
