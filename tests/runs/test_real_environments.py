"""Environments as people really write them."""

import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import imageio_ffmpeg
import numpy as np
import pytest
from support import ENVIRONMENT, ROOT, command, flags, genome, log, refusal, results

import evosoma
from evosoma.common.seeds import Purpose, episode_seeds, short_seed
from evosoma.runs.spaces import describe, rebuild
from evosoma.tasks.gymnasium_task import GymnasiumTask

SMALL = {"brain.hidden": [8], "search.population": 8, "validation.episodes": 2, "training.episodes": 1}
ONCE = {"settings": SMALL, "generations": 1, "workers": 1, "progress": False}
SCRIPT = """import gymnasium, evosoma
class Table:
    def __reduce__(self):
        print("sent", flush=True)
        return Table, ()
TABLE = Table()
class Slip(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)
    def __init__(self, key=0): self.key = key
    def reset(self, seed=None, options=None): return 0, {}
    def step(self, action): return 0, {0: 1.0, 1: TABLE}[self.key], False, False, {}
gymnasium.register("Inner-v0", Slip, max_episode_steps=2)
gymnasium.register("Outer-v0", lambda **keys: gymnasium.make("Inner-v0", **keys), max_episode_steps=2)
sent = lambda row: print("generation", flush=True)
print(evosoma.train("Outer-v0", generations=3, workers=1, settings={"validation.episodes": 2}, callback=sent).fresh)
evosoma.train("Inner-v0", generations=1, workers=1, settings={"task.arguments.key": 2})
"""


@pytest.fixture(autouse=True)
def own_environments(workplace):
    shutil.copy(ROOT / "tests" / "environments.py", workplace / "mine.py")


def test_legacy_seeds_global_generators_and_array_rewards_train_and_repeat():
    one, two = (evosoma.train("mine:Legacy-v0", **ONCE | {"workers": count, "generations": 2}) for count in (1, 2))
    assert (genome(one), log(one), one.fresh) == (genome(two), log(two), two.fresh)
    assert one.evaluation.std > 0


def test_short_seeds_fit_31_bits_and_keep_the_purposes_apart():
    seeds = [{short_seed(seed) for seed in episode_seeds(0, purpose, 300).tolist()} for purpose in Purpose]
    assert len(set.union(*seeds)) == 300 * len(Purpose) and max(set.union(*seeds)) < 2**31


def test_a_vector_reward_gets_a_message_about_the_reward():
    assert "is not one number; add a wrapper" in refusal(
        "train", "mine:Legacy-v0", "--set", "task.arguments.rewards=2", status=1
    )


def test_an_environment_that_ends_itself_is_played_whole():
    run = evosoma.train("mine:Shift-v0", **ONCE)
    assert (run.steps, run.score, run.fresh, run.evaluation.cut) == (8 * 2048, 2048, 2048, 0)


def test_infinite_readings_a_text_part_and_a_dict_action_are_learned():
    settings = SMALL | {"search.population": 32, "validation.episodes": 8}
    done = command("train", "mine:Range-v0", *flags(settings), "--generations", 40, "--out", "run", "--workers", 1)
    assert 'does not see the observation\'s part "mission"' in done.stderr
    agent = evosoma.load("run")
    np.testing.assert_allclose(
        [agent.genes["input_centre"], agent.genes["input_spread"]], [[1000, 5], [10, 1]], rtol=0.03
    )
    assert evosoma.evaluate(agent, episodes=30, workers=1).mean > 8.5
    env = gymnasium.make("Range-v0")
    assert agent.act(env.reset(seed=0)[0]) in env.action_space


def test_workers_import_the_users_module_once_and_find_the_id_inside_a_wrapper(monkeypatch, workplace):
    monkeypatch.setenv("IMPORT_LOG", str(workplace / "imports"))
    assert evosoma.train("mine:Wrapped-v0", **ONCE | {"generations": 3}).fresh == 2
    assert len(set(pids := Path("imports").read_text().split())) == len(pids) == 2


def test_a_scripts_own_classes_travel_once_and_errors_name_its_line():
    Path("script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "script.py"], env=ENVIRONMENT, capture_output=True, text=True)
    assert "\ngeneration\ngeneration\ngeneration\n2.0\n" in done.stdout, done.stderr
    assert "script.py, line 11" in done.stderr.splitlines()[-1]


def test_wrappers_apply_in_order_with_their_arguments():
    clip = {"name": "gymnasium.wrappers:ClipReward", "min_reward": 0, "max_reward": 1.5}
    wrappers = ["mine:Scaled", clip, {"mine:Scaled": {"factor": 10}}]
    settings = SMALL | {"task.wrappers": wrappers, "task.arguments.expected": "None"}
    assert evosoma.train("mine:Picky-v0", **ONCE | {"settings": settings}).fresh == 15


@pytest.mark.parametrize(
    ("wrapper", "message"),
    [
        ("mine:Scaled", "add --import mine"),
        ("os:system", "no subclass of gymnasium.Wrapper"),
        ("Clip", '"module:Class"'),
    ],
)
def test_a_wrapper_never_makes_evosoma_import_or_call_other_code(wrapper, message):
    assert message in refusal("train", "CartPole-v1", "--set", f'task.wrappers=["{wrapper}"]')


def test_an_id_uses_its_twin_only_where_that_matches_and_says_so():
    words = "train", "Pendulum-v1", *flags(SMALL), "--generations", 1, "--workers", 1
    for changes, twin, said in (
        ({}, True, "trains on its compiled twin"),
        ({"task.wrappers": ["gymnasium.wrappers:ClipAction"]}, False, "not on its compiled twin: it has no wrappers"),
    ):
        done = command(*words, *flags(changes), "--out", str(twin))
        assert said in done.stderr and "fresh episodes of Pendulum-v1" in done.stdout
        assert evosoma.load(str(twin)).experiment["task"]["twin"] is twin


@pytest.mark.parametrize("name", ["Acrobot-v1", "Taxi-v4", "Blackjack-v1", "Hopper-v5"])
def test_an_environment_is_reused_only_if_that_changes_nothing(name):
    if name == "Hopper-v5":
        pytest.importorskip("mujoco", reason="MuJoCo is an optional extra")
    task = GymnasiumTask(name=name, steps=40)

    def episode(env, seed):
        env.action_space.seed(seed)
        rows = [env.reset(seed=seed)[0]]
        while not any((result := env.step(env.action_space.sample()))[2:4]):
            rows += result[:2]
        return repr(rows)

    kept = task.make()
    assert task.keeps_environment and all(episode(kept, seed) == episode(task.make(), seed) for seed in range(6))
    assert not GymnasiumTask(name=name, wrappers=["gymnasium.wrappers:NormalizeReward"]).keeps_environment


def test_ids_resolve_as_in_gymnasium():
    for version in (1, 0):
        gymnasium.register(f"Pole-v{version}", "gymnasium.envs.classic_control:CartPoleEnv")
    assert GymnasiumTask(name="Pole").spec.id == "Pole-v1"
    assert "--import MODULE" in refusal("train", "Unheard/Pong-v5")


@pytest.mark.parametrize(
    "space",
    [
        gymnasium.spaces.Discrete(3, dtype=np.int32),
        gymnasium.spaces.Box(0, np.inf, (2, 3)),
        gymnasium.spaces.Box(np.zeros(2), np.arange(2) + 1.0, dtype=float),
    ],
)
def test_a_stored_space_is_the_same_space(space):
    stored = rebuild(describe(space))
    assert stored == space and stored.dtype == space.dtype and stored.sample() in space


def test_a_grid_of_small_codes_is_no_picture():
    grid, settings = gymnasium.spaces.Box(0, 255, (7, 7, 3), np.uint8), evosoma.load("pretrained:swingup").config
    build = settings.model_copy(update={"least_picture": type(settings).model_fields["least_picture"].default}).build
    assert build(grid, gymnasium.spaces.Discrete(2), 0).sizes[0] == 147


def test_a_video_shows_the_scene_without_a_display_and_obeys_the_timeout():
    run = evosoma.train("mine:Drawn-v0", **ONCE)
    frames = imageio_ffmpeg.read_frames(str(evosoma.watch(run).path))
    width, height = next(frames)["size"]
    assert np.frombuffer(next(frames), np.uint8).reshape(height, width, 3)[200:300, 200:400].min() > 240
    assert "hangs" in refusal(
        "watch", run.path, "--set", "task.arguments.hangs=true", "--set", "task.timeout=1.0", status=1
    )


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere MuJoCo needs a graphics driver")
def test_mujoco_is_filmed_without_a_display_or_the_message_says_what_to_install(monkeypatch):
    pytest.importorskip("mujoco", reason="MuJoCo is an optional extra")
    for name in ("DISPLAY", "MUJOCO_GL"):
        monkeypatch.delenv(name, raising=False)
    problem = evosoma.Problem("Reacher-v5", settings={"brain.normalise": False})
    problem.agent(np.zeros(problem.genes)).save("agent.npz")
    done = command("watch", "agent.npz", "--steps", 2)
    assert "in 2 steps" in done.stdout or "libegl1" in done.stderr, done.stderr
    assert results("evaluate", "agent.npz", "--episodes", 1)["judge"] == "Reacher-v5"
