"""The twin against Gymnasium's CarRacing-v3."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import evosoma
from evosoma.tasks.environments import LaneEnv

pytest.importorskip("Box2D", reason="Box2D has no wheel for this platform")
checks = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "car_fidelity.py")))


def test_the_same_seed_gives_the_same_tiles_and_kerbs():
    assert max(map(checks.track_error, [*range(20), 2**62])) < 1e-4


def test_replayed_actions_move_the_car_alike():
    distance, tiles = checks.motion_errors(range(8), steps=50)
    assert distance < 0.05
    assert tiles <= 1


def test_pictures_and_features_agree_in_the_zoom_and_after():
    pixels, features = checks.picture_errors(range(2), steps=150)
    for part in np.s_[:, : checks.ZOOM_STEPS], np.s_[:, checks.ZOOM_STEPS :]:
        assert pixels[part].mean() <= 0.4
        assert features[part].mean() <= 0.1


def test_a_whole_lap_earns_the_same_rewards_and_ends_on_the_same_step():
    real, twin = checks.replay(checks.Blind(), seed=3, steps=2000, tremor=0.0)
    assert real.ended[-1]
    assert real.reward.sum() > 800
    assert twin.ended.tolist() == real.ended.tolist()
    np.testing.assert_allclose(twin.reward.cumsum(), real.reward.cumsum(), atol=4)  # A tile may come a step apart.


def test_leaving_the_field_at_top_speed_ends_the_race_with_a_penalty():
    ends = []
    for env in checks.Blind(), LaneEnv("car"):
        env.reset(seed=0)
        outcomes = (env.step(np.array([0, 0.3, 0], np.float32)) for _ in range(1000))
        ends.append(next((step, outcome[1]) for step, outcome in enumerate(outcomes) if outcome[2]))
    assert ends[0] == ends[1]
    assert ends[1][1] == -100


def test_the_spaces_are_gymnasiums():
    real, twin = checks.Blind(), LaneEnv("car")
    assert (twin.observation_space, twin.action_space) == (real.observation_space, real.action_space)


def test_the_pretrained_driver_scores_alike_in_both_under_the_same_time_limit():
    options = {"episodes": 2, "settings": {"task.steps": 120}, "workers": 1}
    real, twin = (evosoma.evaluate("pretrained:car", twin=twin, **options) for twin in (False, True))
    assert (real.judge, twin.judge) == ("CarRacing-v3", "car")
    assert real.mean > 40  # A parked car has -5.
    np.testing.assert_allclose(real.returns, twin.returns, atol=8)  # two tiles
