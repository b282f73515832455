import gymnasium
import numpy as np
import pytest
from support import TINY, flags, genome, log, refusal

import evosoma
from evosoma.runs.recipes import complete
from evosoma.runs.replay import Replay

BRIEF = TINY | {"task.steps": 3, "training.horizon": []}


class Paid(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Box(-1, 1, (1,))

    def __init__(self, wage=1.0, inputs=1):
        self.wage, self.observation_space = wage, gymnasium.spaces.Box(-1, 1, (inputs,))

    def reset(self, *, seed=None, options=None):
        return self.observation_space.low, {}

    def step(self, action):
        return self.observation_space.low, self.wage, True, False, {}


@pytest.fixture
def paid(workplace, monkeypatch):
    monkeypatch.setattr(Paid, "__module__", "__main__")  # so that it travels as a script's class does
    gymnasium.register("Paid-v0", Paid, max_episode_steps=1)
    return "Paid-v0"


def test_training_follows_the_points_in_stages_and_validation_plays_the_task_itself(paid):
    settings = BRIEF | {"task.arguments.wage": 7.0, "training.curriculum.arguments.wage": [[1, 0], [21, 4], [23, 5]]}
    rows = evosoma.train(paid, settings=settings | {"search": {"method": "openes"}}, generations=25, workers=1).log
    assert rows["mean"].tolist() == 10 * [0] + 10 * [2] + [4, 4, 5, 7, 7]
    assert set(rows["validation"][~np.isnan(rows["validation"])]) == {7}


def test_a_whole_number_stays_whole(workplace):
    settings = BRIEF | {"training.curriculum.steps": [[1, 1], [31, 2]], "task.steps": 5}
    steps = np.diff(evosoma.train("swingup", settings=settings, generations=32, workers=1).log["steps"], prepend=0)
    assert (steps / 10).tolist() == 20 * [1] + 11 * [2] + [5]


def test_a_run_with_a_curriculum_and_replay_resumes_exactly_on_any_workers(workplace):
    settings = TINY | {"training.curriculum.steps": [[1, 5], [12, 40]], "training.horizon": [], "search.paired": True}

    def train(out, replay=0.5, **options):
        return evosoma.train("swingup", settings=settings | {"training.replay": replay}, out=out, **options)

    train("whole", generations=15, workers=1)
    train("parts", generations=6, workers=2)
    train("plain", 0.0, generations=15)
    evosoma.resume("parts", generations=15, workers=2)
    assert (log("parts"), genome("parts")) == (log("whole"), genome("whole")) and log("plain") != log("whole")


def test_replay_keeps_the_starts_on_which_candidates_differed_most():
    replay = Replay(0.5)
    replay.observe(np.repeat([10, 11, 12, 13], 2), np.array([9, 9, 0, 8, -50, -50, 3, 1.0]))
    assert replay.mixed(np.arange(4)).tolist() == [11, 13, 2, 3]


def test_a_setting_that_the_user_gives_leaves_the_recipes_curriculum():
    def scheduled(settings):
        return complete({"task": "walker-hardcore"}, settings)["training"]["curriculum"]

    assert scheduled({}).keys() - scheduled({"task.training_effort": 0.5}).keys() == {"training_effort"}


@pytest.mark.parametrize(
    ("task", "settings", "message"),
    [
        ("walker", {"training.curriculum.weak_strenght": [[1, 0]]}, 'did you mean "weak_strength"'),
        ("walker", {"training.curriculum.weak_strength": [[1, 0], [9, 2]]}, "less than or equal to 1"),
        ("walker", {"training.curriculum.weak_strength": [[9, 0], [1, 1]]}, "its generations must rise"),
        ("walker", {"training.curriculum.weak_strength": [[0.5, 0]]}, "a whole number from 1"),
        ("walker", {"training.replay": 0.5, "training.same_start": False}, "training.same_start=true"),
        ("Paid-v0", {"training.curriculum.arguments.wage": [[1, 0]]}, "give task.arguments.wage its final value"),
        ("Paid-v0", {"task.arguments.inputs": 1, "training.curriculum.arguments.inputs": [[1, 2]]}, "observations"),
    ],
)
def test_a_wrong_curriculum_is_refused_before_anything_is_stored(paid, workplace, task, settings, message):
    assert message in refusal("train", task, *flags(settings))
    assert not (workplace / "runs").exists()
