import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
import psutil
import pytest
from support import (
    ENVIRONMENT,
    KILL,
    KILLED,
    POSIX,
    ROOT,
    command,
    flags,
    genome,
    launch,
    log,
    posix_only,
    refusal,
    results,
    wait_until,
)

import evosoma
from evosoma.common.seeds import Purpose, episode_seeds
from evosoma.rollout.rollout import Batch, Rollout

SMALL = {"brain.hidden": [16, 8], "search.population": 16, "validation.episodes": 4, "task.steps": 20}


@pytest.fixture(autouse=True)
def own_environments(workplace):
    shutil.copy(ROOT / "tests" / "environments.py", workplace / "mine.py")


def is_alive(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


def test_own_environment_is_learned_from_its_id_and_its_statistics_are_saved():
    run = results("train", "mine:Guess-v0", *flags(SMALL | {"task.arguments.choices": 2}), "--generations", 60)
    agent, env = evosoma.load(run["run"]), gymnasium.make("Guess-v0", choices=2)
    assert run["score"] == 20
    np.testing.assert_allclose(agent.genome[-8:].reshape(2, 4).max(axis=1), [1000, 20 / 12**0.5], rtol=0.05)
    for seed in range(10):
        agent.reset()
        assert agent.act(env.reset(seed=seed)[0]) == 10 + env.unwrapped.shown
    assert len(results("evaluate", run["run"], "--set", "task.steps=3", "--workers", 1)["returns"]) == 100


def test_an_environment_without_a_time_limit_is_cut_and_says_so():
    settings = {"search.population": 2, "validation.episodes": 1}
    done = command("train", "mine:Idle-v0", *flags(settings), "--generations", 1)
    assert "2,000 steps" in done.stdout and "cut an episode after 1,000 steps" in done.stderr
    assert "scores 200000.0 +- 0.0" in done.stdout and "2 had not ended" in done.stdout


def test_box2d_scores_depend_neither_on_workers_nor_on_earlier_episodes():
    pytest.importorskip("Box2D", reason="Box2D has no wheel for this machine")
    settings = SMALL | {"task.steps": 120, "task.twin": False}
    one, two = (evosoma.train("LunarLander-v3", settings=settings, generations=3, workers=count) for count in (1, 2))
    assert (genome(one), log(one)) == (genome(two), log(two))
    agent, env = one.agent, gymnasium.make("LunarLander-v3", max_episode_steps=120)
    (observation, _), earned, ended = env.reset(seed=int(episode_seeds(0, Purpose.TEST, 6)[-1])), 0.0, [False]
    while not any(ended):
        observation, reward, *ended, _ = env.step(agent.act(observation))
        earned += reward
    assert evosoma.evaluate(agent, episodes=6, workers=1).returns[-1] == earned


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("CartPol-v1", 'did you mean "CartPole-v1"?'),
        ("nowhere:Env-v0", "cannot import nowhere"),
        ("mine:Wordy-v0", "observation space Text"),
        ("Needy-v0 --import mine", "a_package_that_is_missing"),
        ("CartPole-v1 --set task.arguments.colour=3", "check task.arguments"),
    ],
)
def test_an_environment_that_cannot_be_used_is_refused(words, message):
    assert message in refusal("train", *words.split())
    assert not Path("runs").exists()


def test_threads_that_share_a_rollout_as_in_a_dask_worker_do_not_mix_their_episodes():
    agent = evosoma.train(
        "Pendulum-v1", settings=SMALL | {"task.steps": 200, "task.twin": False}, generations=1, workers=1
    ).agent
    rollout = Rollout(agent.task, agent.brain)
    batches = [Batch(agent.genome[None], np.zeros(8, np.int64), np.arange(8) + 8 * n) for n in range(4)]
    with ThreadPoolExecutor(4) as threads:
        together = [outcome["returns"].tolist() for outcome in threads.map(rollout.play, batches)]
    assert together == [rollout.play(batch)["returns"].tolist() for batch in batches]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raise", "KeyError: 'wheel'"),
        ("reward", "NaN or infinite reward"),
        ("observation", "NaN observation"),
        ("crash", "SIGSEGV" if POSIX else "process died"),
        ("hang", "hangs"),
    ],
)
def test_a_faulty_environment_ends_in_one_message_with_the_checkpoint_intact(workplace, fault, message):
    trigger = workplace / "trigger"
    settings = SMALL | {"task.arguments": {"fault": fault, "trigger": str(trigger)}, "task.timeout": 2.0}
    with pytest.raises(evosoma.EvosomaError, match=f"{message}.*evosoma resume run"):
        evosoma.train(
            "mine:Guess-v0",
            settings=settings,
            out="run",
            workers=1,
            callback=lambda row: row["generation"] == 2 and trigger.touch(),
        )
    assert [is_alive(int(path.name.partition("-")[2])) for path in workplace.glob("trigger-*")] == [False]
    if fault == "crash":
        trigger.unlink()
        assert results("resume", "run", "--generations", 3, "--workers", 1)["episodes"] == 48
    assert len(log("run")) == 2 + (fault == "crash")


def test_the_loop_is_compiled_before_an_episodes_time_is_watched():
    script = "import evosoma; from evosoma.loop.episodes import advance\n"
    script += "evosoma.Problem('CartPole-v1', settings={'task.twin': False, 'brain.normalise': False})\n"
    script += "print(len(advance.dispatcher.signatures))"
    assert int(subprocess.check_output([sys.executable, "-c", script])) == 1


@pytest.mark.parametrize(("hangs", "message"), [(False, "EXIT(7)" if POSIX else "process died"), (True, "hangs")])
def test_a_constructor_that_crashes_or_hangs_ends_in_one_message(hangs, message):
    settings = {"task.arguments.hangs": hangs, "task.timeout": 1.0}
    assert message in refusal("train", "mine:Stillborn-v0", *flags(settings), status=1)
    assert not Path("runs").exists()


@pytest.mark.parametrize(("stop", "status"), [pytest.param(signal.SIGINT, 130, marks=posix_only), (KILL, KILLED)])
def test_no_worker_outlives_its_run(stop, status):
    with launch("train", "mine:Guess-v0", *flags(SMALL), "--out", "run", start_new_session=True) as process:
        wait_until(lambda: len(log("run")) > 1)
        children = [child.pid for child in psutil.Process(process.pid).children()]
        # A terminal signals the whole group.
        os.killpg(process.pid, stop) if stop == signal.SIGINT else process.kill()
        _, stderr = process.communicate(timeout=60)
    assert process.returncode == status and "Traceback" not in stderr and children
    wait_until(lambda: not any(map(is_alive, children)), seconds=20)
    assert "--import mine" in refusal("evaluate", "run")


@posix_only
def test_a_run_that_was_suspended_is_not_taken_for_a_hang_and_ends_without_other_programs():
    settings = SMALL | {"task.timeout": 2.0, "task.arguments.pause": 0.03}
    words = "train", "mine:Guess-v0", *flags(settings), "--generations", 6, "--workers", 1, "--out", "run"
    with launch(*words, process_group=0, env=ENVIRONMENT | {"PATH": ""}) as process:
        wait_until(lambda: len(log("run")) > 1)
        time.sleep(0.1)
        os.killpg(process.pid, signal.SIGTSTP)
        time.sleep(3.5)
        os.killpg(process.pid, signal.SIGCONT)
        _, stderr = process.communicate(timeout=120)
    assert process.returncode == 0, stderr


@pytest.mark.parametrize(("settings", "brain"), [({}, "linear"), ({"brain.hidden": [4]}, "adaptive")])
def test_discrete_observations_get_a_table_unless_the_user_shapes_the_brain(workplace, settings, brain):
    run = evosoma.train("FrozenLake-v1", generations=1, settings=settings | {"validation.episodes": 2}, workers=1)
    assert run.agent.config.name == brain


def test_a_misspelt_task_is_named_before_its_settings(workplace):
    assert 'unknown task "zooo"' in refusal("train", "zooo", "--set", "task.moves=5")
