import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete
from numpy.lib.stride_tricks import sliding_window_view

import evosoma
from evosoma.brains.policy import Policy
from evosoma.brains.vision import FrontEnd, is_picture
from evosoma.errors import InputError
from evosoma.runs.experiment import config_from


def features_of(space, front_end, pictures):
    model = config_from({"name": "same", "hidden": [], "least_picture": 1}).build(space, Discrete(2), 0)
    model = model.config.build(space, Discrete(2), 0, {**model.frozen, **front_end.frozen})
    policy = Policy(model, np.zeros(model.genes))
    return [(policy.act(picture), policy.activity()["output_0"])[1] for picture in pictures]


def by_area(picture):
    """Cut each pixel into 84 slices and share them out, along both axes."""
    for axis in (0, 1):
        slices = np.repeat(np.moveaxis(picture, axis, 0), 84, axis=0)
        picture = np.moveaxis(slices.reshape(84, -1, *slices.shape[1:]).mean(axis=1), 0, axis)
    return picture


def layer(picture, filters, stride):
    windows = sliding_window_view(picture, filters.shape[2:], axis=(0, 1))[::stride, ::stride]
    active = np.tanh(np.einsum("yxiab,oiab->yxo", windows, filters))
    return sliding_window_view(active, (2, 2), axis=(0, 1))[::2, ::2].max(axis=(3, 4))


@pytest.mark.parametrize(
    "space",
    [Box(0, 255, (96, 96, 3), np.uint8), Box(0, 255, (211, 3), np.uint8), Box(-2, 6, (17, 190, 1), np.float64)],
    ids=["colour", "narrow grey", "floats"],
)
def test_features_equal_a_plain_convolution_of_the_stored_filters(space):
    front_end, stored = (FrontEnd(space, np.random.default_rng(seed)) for seed in (0, 1))
    for name, filters in stored.frozen.items():
        front_end.frozen[name][...] = filters
    space.seed(0)
    pictures = np.array([space.sample() for _ in range(2)])
    for picture, features in zip(pictures, features_of(space, front_end, pictures)):
        unit = np.atleast_3d((picture - space.low) / (space.high - space.low))
        expected = layer(layer(by_area(unit), stored.frozen["vision_first"], 1), stored.frozen["vision_second"], 2)
        np.testing.assert_allclose(features, expected.transpose(2, 0, 1).ravel(), atol=2e-4)


def test_filters_are_uniform_within_one_over_the_root_of_their_fan_in():
    frozen = FrontEnd(Box(0, 255, (96, 96, 3), np.uint8), np.random.default_rng(0)).frozen
    for name, fan_in in [("vision_first", 27), ("vision_second", 150)]:
        assert 0.95 < abs(frozen[name]).max() * fan_in**0.5 <= 1


@pytest.mark.parametrize(
    ("space", "expected"),
    [
        (Box(0, 255, (1, 1), np.uint8), True),
        (Box(0, 1, (64, 48, 3), np.float32), True),
        (Box(0, 255, (128,), np.uint8), False),
        (Box(0, 255, (64, 64, 4), np.uint8), False),
        (Box(-1, 1, (4, 24), np.float32), False),
        (Box(-np.inf, np.inf, (64, 64), np.float32), False),
        (Discrete(3), False),
    ],
)
def test_pictures_are_told_from_other_observations(space, expected):
    assert is_picture(space) is expected


def test_oversized_and_misshapen_pictures_are_refused():
    with pytest.raises(InputError, match="shrink them to 4,096"):
        FrontEnd(Box(0, 255, (5000, 2), np.uint8), np.random.default_rng(0))
    with pytest.raises(InputError, match="its shape is"):
        evosoma.load("pretrained:car").act(np.zeros((96, 95, 3), np.uint8))


def test_a_gymnasium_environment_with_pictures_is_learned_from_its_id(workplace):
    class Lamps(gymnasium.Env):
        """Name the half of a grey picture that is lit. A local class travels to the workers by value."""

        observation_space, action_space = Box(0, 255, (211, 3), np.uint8), Discrete(2)

        def look(self):
            self.lit = self.np_random.integers(2)
            return np.repeat(255 * (np.arange(211) // 106 == self.lit), 3).reshape(211, 3).astype(np.uint8)

        def reset(self, seed=None, options=None):
            super().reset(seed=seed)
            return self.look(), {}

        def step(self, action):
            reward = float(action == self.lit)
            return self.look(), reward, False, False, {}

    gymnasium.register("Lamps-v0", Lamps, max_episode_steps=20)
    settings = {"search.population": 16, "validation.episodes": 4}
    run = evosoma.train("Lamps-v0", settings=settings, generations=20, workers=1, progress=False)
    assert evosoma.evaluate(run.agent, episodes=10, workers=1).mean > 19
