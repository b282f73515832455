"""A model or an argument that the twin would get wrong is refused, with the reason."""

import sys

import pytest
from planar.against_mujoco import ROBOTS, TRIPOD, tripod_with
from support import TINY, command, flags

from evosoma.errors import InputError
from evosoma.tasks.environments import LaneEnv
from evosoma.tasks.planar.pendulums import InvertedDoublePendulum
from evosoma.tasks.planar.runners import HalfCheetah, Hopper

mujoco = pytest.importorskip("mujoco", reason="MuJoCo loads the models: install evosoma[mujoco]")
pytestmark = pytest.mark.usefixtures("workplace")  # MuJoCo logs to the current folder.

OPTION, HIP, MOTOR, END = 'impratio="2"', 'name="hind hip" axis="0 1 0"', '<motor joint="hind hip"/>', "</mujoco>"
THIGH, HEAD = '<geom fromto="0 0 0 0 0 -0.3"/>', 'type="sphere" size="0.08" condim="1"'
REFUSED = [
    (HIP, 'name="hind hip" axis="1 1 0"', "xz, xy or yz plane"),
    (HIP, f'{HIP} frictionloss="0.1"', "dof_frictionloss"),
    (HIP, f'{HIP} actuatorfrcrange="-1 1"', "jnt_actfrc"),
    (HIP, f'{HIP} margin="2"', "overlap"),
    (HIP, f'{HIP} damping="1 2"', "dof_dampingpoly"),
    ('integrator="Euler"', 'integrator="implicit"', "integrator is implicit"),
    (OPTION, 'cone="elliptic"', '"cone"'),
    (OPTION, 'wind="1 0 0"', '"wind"'),
    (OPTION, 'noslip_iterations="3"', '"noslip_iterations"'),
    (OPTION, 'iterations="1"', '"iterations"'),
    (END, f'<option><flag gravity="disable"/></option>{END}', '"disableflags"'),
    (END, f'<equality><joint joint1="tail"/></equality>{END}', "equality constraints"),
    (END, f'<tendon><fixed><joint joint="tail" coef="1"/></fixed></tendon>{END}', "tendons"),
    (MOTOR, '<position joint="hind hip" kp="10"/>', "actuator_"),
    (MOTOR, '<general joint="hind hip" dyntype="filter"/>', "activations"),
    (MOTOR, '<motor joint="hind hip" forcerange="-1 1"/>', "actuator_force"),
    ('name="head"', 'name="head" gravcomp="1"', "gravcomp"),
    (HEAD, 'name="skull" type="box" size="0.1 0.1 0.1"', 'geom "skull" collides, and its type is box'),
    (HEAD, 'type="sphere" size="0.08" condim="6"', "condim 6"),
    (HEAD, f'{HEAD} fluidshape="ellipsoid"', "geom_fluid"),
    (THIGH, '<geom fromto="0 0 0 0 0.1 -0.3"/>', "axis leaves the plane"),
    (THIGH, '<geom fromto="0 0.03 0 0 0.03 -0.3"/>', "different planes"),
    (THIGH, '<geom fromto="0 0 0 0.5 0 -0.2"/>', "axes meet"),
    (THIGH, '<geom fromto="0 0 0 0 0.1 -0.3" contype="0" conaffinity="0"/>', "inertia askew"),
]


@pytest.mark.parametrize(("old", "new", "reason"), REFUSED, ids=[reason for *_, reason in REFUSED])
def test_a_feature_that_the_simulator_lacks_is_named(old, new, reason):
    assert reason in HalfCheetah.unsupported("HalfCheetah-v5", {"xml_file": tripod_with((old, new))})


def test_what_only_decorates_a_model_is_accepted():
    path = tripod_with(
        (THIGH, f'{THIGH}<site name="knee"/><geom type="box" size="0.1 0.2 0.3" contype="0" conaffinity="0"/>'),
        (END, f'<sensor><touch site="knee"/></sensor><keyframe><key name="rest"/></keyframe>{END}'),
    )
    assert HalfCheetah.unsupported("HalfCheetah-v5", {"xml_file": path}) is None


def test_ant_is_refused_for_its_free_joint():
    assert "free joint" in HalfCheetah.unsupported(ROBOTS["tripod"][0], {"xml_file": "ant.xml"})
    with pytest.raises(InputError, match="free joint"):
        LaneEnv("HalfCheetah-v5", arguments={"xml_file": "ant.xml"})


def test_the_double_pendulum_needs_a_tip_and_no_contacts():
    name, with_site = "InvertedDoublePendulum-v5", tripod_with((THIGH, f"{THIGH}<site/>"))
    assert "site" in InvertedDoublePendulum.unsupported(name, {"xml_file": TRIPOD})
    assert "contacts" in InvertedDoublePendulum.unsupported(name, {"xml_file": with_site})


def test_an_unknown_argument_is_named():
    assert Hopper.unsupported("Hopper-v5", {"wind": 1.0}) == 'it has no argument "wind"'


@pytest.mark.parametrize(
    "arguments",
    [
        {"frame_skip": 0},
        {"frame_skip": 2.5},
        {"healthy_z_range": 1.0},
        {"ctrl_cost_weight": "1"},
        {"healthy_reward": None},
    ],
    ids=str,
)
def test_an_argument_of_the_wrong_kind_is_named(arguments):
    assert f'argument "{next(iter(arguments))}" must be' in Hopper.unsupported("Hopper-v5", arguments)


@pytest.mark.parametrize(
    ("task", "settings", "reason"),
    [
        ("Ant-v5", {}, "does not stay in a plane"),
        ("HalfCheetah-v5", {"task.arguments.xml_file": "ant.xml"}, "free joint"),
    ],
)
def test_a_refused_model_trains_in_gymnasium_with_a_line_that_says_why(task, settings, reason):
    done = command("train", task, "--generations", 1, "--workers", 1, *flags(TINY | {"task.steps": 5} | settings))
    assert done.exit_code == 0, done.stderr
    (line,) = (line for line in done.stderr.splitlines() if "trains in Gymnasium" in line)
    assert reason in line


def test_a_missing_file_is_the_users_error():
    with pytest.raises(InputError, match=r"nowhere\.xml"):
        Hopper.unsupported("Hopper-v5", {"xml_file": "./nowhere.xml"})


def test_another_version_of_mujoco_is_refused(monkeypatch):
    monkeypatch.setattr(mujoco, "mj_version", lambda: 330)
    assert "4.2" in Hopper.unsupported("Hopper-v5", {})


def test_without_mujoco_the_reason_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco", None)
    assert ".[mujoco]" in Hopper.unsupported("Hopper-v5", {})
