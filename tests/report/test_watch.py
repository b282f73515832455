import importlib.util
import json
import os
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence

import evosoma
from evosoma.common.palette import BLUE, VERMILION
from evosoma.rollout.recording import record_life
from evosoma.videos.canvas import HEADER, MARGIN, Box
from evosoma.views.network.panel import NeuronPanel
from evosoma.views.spiking.raster import Raster

needs_box2d = pytest.mark.skipif(not importlib.util.find_spec("Box2D"), reason="Box2D has no wheel for this system")
SCENE, NEURONS = np.s_[:, HEADER : HEADER + 400, MARGIN : MARGIN + 600], np.s_[:, HEADER:, 640:]


def decoded(video):
    reader = imageio_ffmpeg.read_frames(os.fspath(video))
    width, height = next(reader)["size"]
    return np.array([np.frombuffer(frame, np.uint8).reshape(height, width, 3) for frame in reader])


def moves(frames):
    return np.count_nonzero(abs(frames[0].astype(int) - frames[-1]) > 40) > 100


class Blind(gymnasium.Env):
    """It cannot render, and fails at a chosen step."""

    observation_space, action_space = gymnasium.spaces.Discrete(3), gymnasium.spaces.Discrete(2)

    def __init__(self, fails_at=None):
        self.fails_at = fails_at

    def reset(self, *, seed=None, options=None):
        self.age = 0
        return 0, {}

    def step(self, action):
        self.age += 1
        if self.age == self.fails_at:
            raise RuntimeError("a wheel came off")
        return self.age % 3, 1.0, self.age == 12, False, {}


@pytest.fixture
def blind(untrained, monkeypatch):
    monkeypatch.setattr(Blind, "__module__", "__main__")  # so that it travels as a script's class does
    monkeypatch.setitem(gymnasium.registry, "Blind-v0", gymnasium.envs.registration.EnvSpec("Blind-v0", Blind))
    return untrained("Blind-v0")


@pytest.mark.parametrize("brain", ["recurrent", "aware"])
def test_the_video_is_the_episode_that_evaluate_plays_in_real_time(untrained, tmp_path, brain):
    agent, short = untrained(brain=brain), {"task.steps": 60}
    video = evosoma.watch(agent, tmp_path / "cart.mp4", seed=3, settings=short)
    assert video.score == pytest.approx(evosoma.evaluate(agent, episodes=1, seed=3, settings=short).mean, rel=1e-5)
    frames = decoded(video)
    assert len(frames) == 60 // 4 + 13  # 25 a second, and half a second's rest
    assert moves(frames[SCENE]) and moves(frames[NEURONS])


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("CartPole-v1", {}),
        pytest.param("walker", {}, marks=needs_box2d),
        ("walker", {"task.weak_leg": "random"}),
        pytest.param("car", {}, marks=needs_box2d),
    ],
)
def test_gymnasium_draws_its_own_tasks_without_a_display(untrained, tmp_path, monkeypatch, task, settings):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    assert moves(decoded(evosoma.watch(untrained(task), tmp_path / "a.mp4", steps=8, settings=settings))[SCENE])
    assert "SDL_VIDEODRIVER" not in os.environ


def test_an_environment_that_cannot_render_is_shown_by_its_observations(blind, tmp_path):
    video = evosoma.watch(blind, tmp_path / "blind.mp4")
    assert (video.steps, video.score) == (12, 12)
    assert moves(decoded(video)[SCENE])


def test_a_failing_environment_gets_a_message_and_leaves_the_old_video(blind, tmp_path):
    (tmp_path / "old.mp4").write_text("old")
    with pytest.raises(evosoma.EvosomaError, match=r"seed \d+: it raised RuntimeError: a wheel came off \(.*line"):
        evosoma.watch(blind, tmp_path / "old.mp4", settings={"task.arguments.fails_at": 5})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_zoos_video_is_the_life_that_evaluate_plays(untrained, tmp_path):
    agent, short = untrained("zoo", "spiking"), {"task.moves": 10, "task.arena_moves": 2, "task.arena_trials": 2}
    video = evosoma.watch(agent, tmp_path / "zoo.mp4", width=320, settings=short)
    assert video.score == pytest.approx(evosoma.evaluate(agent, episodes=1, settings=short).mean)
    assert len(decoded(video)) == 2 * 3 * 4 + 11 + 3 * 30  # two arena tests in slow motion, the life, three rests


def test_the_raster_has_a_dot_in_each_band_that_fired_and_in_no_other(untrained):
    agent = untrained("zoo", "spiking", assemblies=4, reflexes=True)
    agent.genome = agent.brain.genome([("hum", "assembly_2", 0.5)] * 2 + [("hum", "head_left", 0.5)] * 2)
    life, frame = record_life(agent).life, Image.new("RGB", (200, 18 * 15))
    Raster(agent.brain, Box(0, 0, *frame.size)).paint(frame, life.inputs, life.spikes, 1000)
    dotted = (np.asarray(frame)[..., 1] < 200).reshape(18, -1).any(axis=1)
    assert [name for name, fired in zip(agent.brain.targets, dotted[10:]) if fired] == ["assembly_2", "head_left"]


def test_each_neuron_has_its_own_disc_however_large_the_network():
    frame = Image.new("RGB", (100, 400), "white")
    model = SimpleNamespace(sizes=[2], activity=lambda _: {"output_0": np.array([-1, 7])})
    panel = NeuronPanel(model, Box(0, 0, *frame.size))
    panel.see(None)
    panel.paint(frame)
    assert [frame.getpixel((x, 32)) for x in (10, 30, 50)] == [*map(ImageColor.getrgb, (BLUE, VERMILION, "white"))]
    assert 400 < NeuronPanel(SimpleNamespace(sizes=[65_536, *[4096] * 17]), Box(0, 0, 320, 400)).box.height < 2000


def test_the_command_writes_a_gif_and_never_replaces_a_video_unasked(untrained, command):
    untrained().save("agent.npz")
    result = json.loads(command("watch", "agent.npz", "--out", "a.gif", "--steps", 20, "--width", 301, "--json").stdout)
    assert (result["video"], result["steps"]) == ("a.gif", 20)
    with Image.open("a.gif") as gif:
        assert (gif.width, gif.info["loop"]) == (300, 0)
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 40 * (5 + 13)
    Path("swingup.mp4").write_text("mine")
    assert command("watch", "agent.npz", "--steps", 1).stdout.startswith("swingup-2.mp4: ")
    assert Path("swingup.mp4").read_text() == "mine"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--out", "a.avi"], "ends in .mp4 or .gif"),
        (["--out", "agent.npz/a.mp4"], "cannot make the folder"),
        (["--steps", 0], '"steps" is 0'),
        (["--set", "brain.spread=1"], "only task settings"),
    ],
)
def test_bad_input_is_named(untrained, command, words, message):
    untrained().save("agent.npz")
    result = command("watch", "agent.npz", *words)
    assert result.exit_code == 2
    assert message in result.stderr
