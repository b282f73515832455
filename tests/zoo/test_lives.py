import gymnasium
import numpy as np
import pytest

from evosoma import InputError
from evosoma.brains.policy import Policy
from evosoma.rollout.recording import record_life
from evosoma.rollout.rollout import Batch, Rollout

WALKER = [(ear, motor, 0.5) for ear in ("ear_left", "ear_right") for motor in ("body_left", "body_right")]
LEARNER = [
    *WALKER,
    ("sight_centre", "assembly_0", 0.5),
    ("pain", "assembly_0", 0.5),
    *[("assembly_0", "assembly_1", 0.5), ("assembly_1", "body_left", 0.5)] * 2,
]
# The constants that these circuits were built for
WIRED = {"reflexes": True, "threshold": 8.0, "threshold_spread": 0.1, "adaptation": 1.0, "loss": 0.1}
QUIET = {"calls": False}  # A call would drive these circuits' motors as the hum does.


def play(agent, lives, control=None):
    rollout = Rollout(agent.task, agent.brain, control)
    outcome = rollout.play(Batch(agent.genome[None], np.zeros(lives, int), np.arange(lives)))
    return outcome, rollout.log_columns(outcome)


def test_a_wired_circuit_learns_to_flee_predators_and_still_eats_prey(individual):
    _, log = play(individual(LEARNER, QUIET, **WIRED), 40)
    assert (log["before_prey"], log["before_predator"]) == (1, 0)
    assert log["arena_after"] > 0.9
    assert log["learners"] > 0.8


def test_a_wired_circuit_learns_from_reward_to_turn_towards_prey_alone(individual):
    wiring = [("pain", "assembly_2", 0.5), *[("assembly_2", "body_left", 0.5)] * 2]
    for side, relay in (("left", "assembly_0"), ("right", "assembly_1")):
        wiring += [(f"ear_{side}", relay, 0.5), ("reward", relay, 0.5), *[(relay, f"body_{side}", 0.5)] * 2]
    task = {"prey": 70, "sight_range": 0, "hearing_range": 1, "hum_ms": 45, "move_ms": 64, "arena_start": "aside"}
    agent = individual(wiring, task, threshold=7.0)
    (_, log), (_, unrewarded) = play(agent, 40), play(agent, 40, "no-reward")
    assert max(log["before_prey"], unrewarded["after_prey"]) < 0.1
    assert log["after_prey"] > 0.5
    assert log["after_predator"] > 0.9


@pytest.mark.parametrize(
    ("control", "task"),
    [("no-stdp", {}), ("no-feedback", {}), ("no-pain", {}), (None, {"feedback_ms": 45, "move_ms": 100})],
)
def test_it_learns_nothing_without_stdp_or_timely_pain(individual, control, task):
    _, log = play(individual(LEARNER, QUIET | task, **WIRED), 20, control)
    assert log["arena_after"] < 0.6
    assert (log["weight_movement"] == 0) == (control == "no-stdp")


@pytest.mark.parametrize(
    ("control", "silent"),
    [("no-reward", {"reward"}), ("no-pain", {"pain"}), ("no-feedback", {"reward", "pain"}), ("no-calls", {"calls"})],
)
def test_a_control_silences_its_senses_and_no_others(individual, control, silent):
    agent = individual(LEARNER, {"arena_trials": 1, "start_points": 10**5, "moves": 150}, **WIRED)
    names = np.repeat(["sight", *["hum", "calls"] * 2, "reward", "pain"], [500, 25, 39, 25, 39, 50, 50])
    assert set(names) - set(names[record_life(agent, 0, control).life.inputs.neurons]) == silent


def test_a_robot_without_its_head_looks_where_it_walks(individual):
    agent = individual([("ear_left", "head_left", 0.5)], {"arena_trials": 1, "moves": 5}, **WIRED)
    for control, turn in ((None, 3), ("no-head", 0), ("no-hearing", 0)):
        last = record_life(agent, 0, control).life.scenes[-1]
        assert (last.gaze - last.heading) % 4 == turn


def test_silent_and_runaway_brains_starve(individual):
    loop = [("ear_left", "assembly_0", 0.5), *[("assembly_0", f"assembly_{i}", 0.5) for i in (0, 0, 0, 0, 1, 1)]]
    runaway = [*loop, *[("assembly_1", "assembly_0", 0.5), ("assembly_0", "body_left", 0.5)] * 2]
    for wiring, rates in (([], (0, 0)), (runaway, (70, 100))):
        outcome, log = play(individual(wiring, adaptation=0.0), 3)
        np.testing.assert_allclose(outcome["returns"], sum(range(0, 1000, 5)) / 500)
        assert log["movers"] == log["arena_after"] == 0
        assert rates[0] <= log["rate_hz"] <= rates[1]


@pytest.mark.parametrize("seed", range(6))
def test_a_recording_of_the_whole_brain_equals_the_life_that_training_plays(individual, seed):
    agent = individual(seed, {"moves": 60, "arena_trials": 2, "wander": 0.2}, assemblies=16, projections=70)
    outcome, _ = play(agent, 2)
    recording = record_life(agent, seed=1, weights_every=25)
    assert recording.score == outcome["returns"][1]
    assert len(recording.life.scenes) == outcome["steps"][1] + 1
    for when in ("before", "after"):
        for animal, trials in getattr(recording, when).items():
            assert np.mean([trial.passed for trial in trials]) == outcome[f"{when}_{animal}"][1]
    assert recording.weight_moves[-1] == outcome["steps"][1]
    assert [np.unique(weights[0]).item() for weights in recording.weights] == [p.weight for p in recording.wiring]


def test_measures_of_a_life_equal_those_counted_from_its_recording(individual):
    agent = individual(LEARNER, QUIET | {"moves": 100, "arena_trials": 1}, **WIRED)
    outcome, recording = play(agent, 1)[0], record_life(agent)
    life, brain = recording.life, agent.brain
    seconds = (len(life.scenes) - 1) * 0.05
    assert outcome["rate_hz"][0] == pytest.approx(np.count_nonzero(life.spikes.neurons < 50) / 50 / seconds)
    moved = np.concatenate([np.abs(weights[-1] - weights[0]).ravel() for weights in recording.weights])
    assert outcome["weight_movement"][0] == pytest.approx(moved.mean(), rel=1e-4)
    senders = np.concatenate([life.inputs.neurons, 728 + life.spikes.neurons[life.spikes.neurons < 200]])
    names = np.repeat(brain.sources, brain.source_sizes)[senders]
    sent = 25 * sum(np.count_nonzero(names == projection.source) for projection in recording.wiring)
    assert 0 <= sent - outcome["synaptic_events"][0] <= 25 * 100  # The last few may still be under way.


def test_a_mind_in_gymnasium_lives_the_life_that_training_plays(individual):
    agent = individual(LEARNER, QUIET, **WIRED)
    env, policy = (
        gymnasium.make("evosoma/Zoo-v0", **agent.task.model_dump(exclude={"name"})),
        Policy(agent.brain, agent.genome),
    )
    observation, _ = env.reset(seed=2)
    policy.reset(seed=2)
    score, over = 0.0, [False]
    while not any(over):
        observation, reward, *over, _ = env.step(policy.act(observation))
        score += reward
    assert score == pytest.approx(play(agent, 3)[0]["returns"][2])


def test_a_trial_changes_no_weight_and_leaves_nothing_for_the_next(individual):
    few, many = (record_life(individual(LEARNER, QUIET | {"moves": 80, "arena_trials": n}, **WIRED)) for n in (1, 3))
    for test in few.after:
        np.testing.assert_array_equal(few.after[test][0].spikes, many.after[test][0].spikes)
    np.testing.assert_array_equal(few.life.spikes, many.life.spikes)


def test_a_life_depends_neither_on_its_batch_nor_on_the_arena(individual):
    rng = np.random.default_rng(0)
    agent = individual(0, {"arena_share": 0.5})
    genomes = rng.uniform(-1, 1, (12, agent.brain.genes)).astype(np.float32)
    batch = Batch(genomes, rng.integers(12, size=30), rng.integers(2**62, size=30), training=True)
    rollout = Rollout(agent.task, agent.brain)
    whole, parts = rollout.play(batch), [rollout.play(batch.part(slice(i, i + 1))) for i in range(30)]
    assert 5 < np.isnan(whole["after_prey"]).sum() < 25
    untested = Rollout(agent.task.model_copy(update={"arena_share": 0.0}), agent.brain).play(batch)
    for name, values in whole.items():
        np.testing.assert_array_equal(values, np.concatenate([part[name] for part in parts]))
        if not name.startswith(("before", "after")):
            np.testing.assert_array_equal(values, untested[name])


def test_an_unknown_control_and_an_oversized_recording_are_refused(individual):
    with pytest.raises(InputError, match='did you mean "no-stdp"'):
        record_life(individual(0), control="no-stpd")
    with pytest.raises(InputError, match="raise weights_every"):
        record_life(individual(0, {"moves": 100_000}), weights_every=1)
