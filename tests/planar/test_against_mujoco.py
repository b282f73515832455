import gymnasium
import numpy as np
import pytest
from planar import against_mujoco as both

import evosoma
from evosoma.tasks.environments import LaneEnv

mujoco = pytest.importorskip("mujoco", reason="MuJoCo is the reference: install evosoma[mujoco]")
pytestmark = [pytest.mark.xdist_group("planar"), pytest.mark.usefixtures("workplace")]  # MuJoCo logs to the folder.

each_robot = pytest.mark.parametrize("robot", both.ROBOTS)
ARGUMENTS = [
    ("Hopper-v5", {"healthy_state_range": (-3.0, 2.5), "healthy_angle_range": (-0.5, 0.4), "healthy_reward": 3.0}),
    ("Hopper-v5", {"frame_skip": 7, "reset_noise_scale": 0.05, "exclude_current_positions_from_observation": False}),
    ("Walker2d-v5", {"healthy_z_range": [1.1, 1.27], "ctrl_cost_weight": 0.5, "forward_reward_weight": -2.0}),
    ("Walker2d-v5", {"terminate_when_unhealthy": False, "xml_file": "walker2d.xml", "width": 64}),
    ("HalfCheetah-v5", {"frame_skip": 2, "ctrl_cost_weight": 1.0, "forward_reward_weight": 3.0}),
    ("Swimmer-v5", {"exclude_current_positions_from_observation": False, "reset_noise_scale": 2.0}),
    ("InvertedPendulum-v5", {"frame_skip": 1, "reset_noise_scale": 0.1}),
    ("InvertedDoublePendulum-v5", {"healthy_reward": 2.0, "reset_noise_scale": 1.2}),
]


def assert_steps_agree(name, arguments, real):
    """Stricter than the second check, which allows a median of 1e-4 and a 90th percentile of 0.01."""
    observations, rewards, endings = both.step_errors(name, arguments, real)
    for errors in (observations, rewards):
        assert np.median(errors) <= 2e-5
        assert np.percentile(errors, 99) <= 1e-3
    assert endings.all()


@each_robot
def test_the_same_seed_gives_the_same_first_observations(robot):
    errors = both.first_errors(*both.ROBOTS[robot], episodes=40)
    assert errors[0].max() <= 1e-6
    assert np.percentile(np.nanmax(errors, axis=0), 95) <= 1e-3


@each_robot
def test_one_step_under_random_actions_is_mujocos(robot):
    assert_steps_agree(*both.ROBOTS[robot], both.real_steps(*both.ROBOTS[robot], 1000, longest=200))


@pytest.mark.parametrize("name", ["Hopper-v5", "Walker2d-v5", "HalfCheetah-v5", "Swimmer-v5"])
def test_one_step_under_a_champion_is_mujocos(name):
    assert_steps_agree(name, {}, both.real_steps(name, {}, 1000, evosoma.load(f"pretrained:{name}")))


@pytest.mark.parametrize(
    ("name", "arguments"), [("Hopper-v5", {"terminate_when_unhealthy": False}), both.ROBOTS["tripod"]]
)
def test_steps_in_which_limbs_touch_each_other_are_mujocos(name, arguments):
    real = both.real_steps(name, arguments, 4000)
    touching = real["self_contacts"] > 0
    assert touching.sum() > 100
    assert_steps_agree(name, arguments, {key: rows[touching] for key, rows in real.items()})


@pytest.mark.parametrize(("name", "arguments"), ARGUMENTS)
def test_keyword_arguments_mean_what_they_do_in_gymnasium(name, arguments):
    assert both.first_errors(name, arguments, episodes=40, steps=1).max() <= 1e-3
    assert_steps_agree(name, arguments, both.real_steps(name, arguments, 500, longest=200))


def test_the_double_pendulum_feels_the_end_of_its_rail():
    name, arguments = "InvertedDoublePendulum-v5", {"reset_noise_scale": 1.2}
    real = both.real_steps(name, arguments, 1000)
    at_the_end = real["observation"][:, -1] != 0
    assert at_the_end.sum() > 50
    assert_steps_agree(name, arguments, {key: rows[at_the_end] for key, rows in real.items()})


@pytest.mark.parametrize(
    "change",
    [
        ('integrator="Euler"', 'integrator="RK4"'),
        ('<body name="trunk" pos="0 0 0.62">', '<body name="trunk" pos="-0.4 0 0.62" euler="0 170 0">'),
        ('solimp="0.7 0.9 0.01"', 'solimp="0.95 0.6 0.02 0.8 1"'),
        ('solimp="0.7 0.9 0.01"', 'solimp="0.7 0.9 0" condim="1"'),
        ('fromto="0 0 0 0 0 -0.3"', 'fromto="0 0.3 0 0 0.3 -0.3"'),
    ],
    ids=["Runge-Kutta", "upside down", "falling impedance", "flat impedance", "a limb in another plane"],
)
def test_variants_of_the_tripod_step_as_in_mujoco(change):
    arguments = {"xml_file": both.tripod_with(change)}
    assert_steps_agree("HalfCheetah-v5", arguments, both.real_steps("HalfCheetah-v5", arguments, 600, longest=200))


@pytest.mark.parametrize(("turn", "gravity"), [("90 0 0", "0 9.81 0"), ("0 0 90", "0 0 -9.81")], ids=["xy", "yz"])
def test_the_tripod_steps_as_in_mujoco_in_the_other_planes(turn, gravity):
    path = both.tripod_with(
        ("<worldbody>", f'<worldbody><frame euler="{turn}">'),
        ("</worldbody>", "</frame></worldbody>"),
        ('density="20" viscosity="0.05"', f'gravity="{gravity}"'),
    )
    real = both.real_steps("HalfCheetah-v5", {"xml_file": path}, 1000, longest=200)
    assert real["ground_contacts"].any() and real["self_contacts"].any()
    assert_steps_agree("HalfCheetah-v5", {"xml_file": path}, real)


def test_a_chain_beyond_the_least_capacity_swims_as_in_mujoco(workplace):
    joints = range(18)
    segments = "".join(
        f'<body pos="-0.3 0 0"><joint name="j{j}" range="-30 30"/><geom fromto="0 0 0 -0.3 0 0"/>' for j in joints
    )
    (workplace / "eel.xml").write_text(
        f"""<mujoco><option density="1000" viscosity="0.1" timestep="0.005"/>
        <default><geom type="capsule" size="0.04" contype="0"/><joint damping="0.5"/><motor ctrlrange="-1 1"/></default>
        <worldbody><body><joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/><joint/>
        <geom fromto="0 0 0 -0.3 0 0"/>{segments}{"</body>" * len(joints)}</body></worldbody>
        <actuator>{"".join(f'<motor joint="j{j}" gear="10"/>' for j in joints)}</actuator></mujoco>"""
    )
    arguments = {"xml_file": "./eel.xml"}
    assert_steps_agree("Swimmer-v5", arguments, both.real_steps("Swimmer-v5", arguments, 300))


@each_robot
def test_the_spaces_and_the_time_limit_are_gymnasiums(robot):
    name, arguments = both.ROBOTS[robot]
    twin = gymnasium.make(f"evosoma/{name.removesuffix('-v5')}-v0", **arguments)
    real = gymnasium.make(name, **arguments)
    assert isinstance(twin.unwrapped, LaneEnv)
    assert (twin.observation_space.shape, twin.action_space) == (real.observation_space.shape, real.action_space)
    assert twin.unwrapped.task.steps == real.spec.max_episode_steps


def test_an_action_beyond_the_motors_range_is_cut_and_costs_in_full():
    twin, real, action = LaneEnv("HalfCheetah-v5"), gymnasium.make("HalfCheetah-v5"), np.linspace(-3, 3, 6)
    twin.reset(seed=1), real.reset(seed=1)
    ours, theirs = twin.step(action), real.step(action)
    assert [*ours[0], ours[1]] == pytest.approx([*theirs[0], theirs[1]], abs=1e-4)
