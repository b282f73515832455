import json
import math
from pathlib import Path

import gymnasium
import numpy as np
import onnx
import onnxruntime
import pytest
from gymnasium import spaces
from gymnasium.spaces import Box

import evosoma
from evosoma import math as m
from evosoma.brains import BRAINS
from evosoma.common.seeds import Purpose, episode_seeds
from evosoma.runs.agent import pretrained

NETWORKS = [name for name, home in BRAINS.items() if ".network." in home and not home.endswith("Custom")]
VECTOR, MOTORS = Box(-2, 2, (5,)), Box(np.float32([-1, 0, -3]), np.float32([1, 1, 7]))


class Exported:
    def __init__(self, agent, folder):
        path = evosoma.export(agent, folder / "agent.onnx")
        onnx.checker.check_model(path, full_check=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(path, options)
        self.inputs = {given.name: given.shape[1:] for given in self.session.get_inputs()}
        self.layout = json.loads(self.session.get_modelmeta().custom_metadata_map["state"])

    def start(self, batch=1):
        return np.zeros((batch, *self.inputs["state"]), np.float32)

    def step(self, observations, state, reward=0.0):
        rewards = {"reward": np.full(len(state), reward, np.float32)} if "reward" in self.inputs else {}
        return self.session.run(["action", "next_state"], {**observations, "state": state, **rewards})

    def with_neurons_of(self, agent, state):
        """The state with the agent's own outputs and neuron states in it. Plastic weights stay the model's."""
        own = agent.activity()
        own |= {f"{name}_{i}": part for name in own if "state" in name for i, part in enumerate(own[name].T)}
        parts = np.split(state[0], np.cumsum([math.prod(shape) for shape in self.layout.values()], dtype=int))
        return np.concatenate([own.get(name, part) for name, part in zip([*self.layout, "rest"], parts)])[None]


def batch_of_one(space, value, name="observation"):
    if isinstance(space, spaces.Dict | spaces.Tuple):
        keys = space.keys() if isinstance(space, spaces.Dict) else range(len(space))
        return {k: v for key in keys for k, v in batch_of_one(space[key], value[key], f"{name}.{key}").items()}
    return {name: np.asarray(value, space.dtype)[None]}


def assert_same_steps(agent, folder, observations=None, steps=40):
    model, (space, motors) = Exported(agent, folder), agent.spaces
    space.seed(0)
    state, actions = model.start(), []
    agent.reset()
    for step, observation in enumerate(observations or [space.sample() for _ in range(steps)]):
        theirs, state = model.step(batch_of_one(space, observation), state, math.sin(step))
        actions.append(agent.act(observation, math.sin(step)))
        assert (theirs.dtype, theirs.shape) == (motors.dtype, (1, *motors.shape))
        np.testing.assert_allclose(theirs[0], actions[-1], atol=1e-3, rtol=0)
        same = model.with_neurons_of(agent, state)
        np.testing.assert_allclose(state, same, atol=1e-3, rtol=1e-4)
        state = same
    assert np.ptp(np.array(actions, float), axis=0).max() > 0.05, "constant actions would prove little"


@pytest.mark.parametrize("brain", NETWORKS)
def test_every_network_brain_acts_as_the_agent_does(untrained, tmp_path, brain):
    assert_same_steps(untrained((VECTOR, MOTORS), brain), tmp_path)


@pytest.mark.parametrize("brain", ["simple", "aware", "hebbian"])
@pytest.mark.parametrize("motors", [MOTORS, spaces.MultiDiscrete([3, 4])], ids=["box", "choices"])
def test_a_model_repeats_its_actions_as_the_agent_does(untrained, tmp_path, brain, motors):
    assert_same_steps(untrained((VECTOR, motors), brain, repeat=3, loop=True, hidden=[9, 7]), tmp_path)


@pytest.mark.parametrize("weights", ["hebbian", "hebbian-neuron"])
def test_all_parts_combine_and_plastic_weights_stop_at_their_bound(untrained, tmp_path, weights):
    agent = untrained((VECTOR, MOTORS), "aware", weights=weights, loop=True, normalise=True, hidden=[9, 7])
    genome = agent.genome.copy()
    for genes in (*agent.brain.synapses, *agent.brain.learning):
        genome[genes[..., :1]] = 0.5
    agent.genome = genome
    assert_same_steps(agent.lesion({0: [1], 1: [0, 8]}), tmp_path)
    assert_same_steps(agent, tmp_path)


@pytest.mark.parametrize(
    "space",
    [
        Box(0, 255, (96, 96, 3), np.uint8),
        Box(-1, 3, (20, 30), np.float64),
        Box(-1, 1, (2, 3), np.float64),
        spaces.Discrete(5, start=-2),
        spaces.Dict(a=spaces.MultiDiscrete([2, 3], start=[1, 4]), b=spaces.Tuple([spaces.MultiBinary(3), VECTOR])),
    ],
    ids=["colour", "grey", "table", "discrete", "nested"],
)
def test_every_kind_of_observation_goes_in_raw(untrained, tmp_path, space):
    assert_same_steps(untrained((space, MOTORS), normalise=True, hidden=[16]), tmp_path, steps=12)


@pytest.mark.parametrize(
    "space",
    [
        spaces.Discrete(4, start=3),
        spaces.MultiDiscrete([[2, 3], [4, 2]], start=[[0, -1], [5, 0]]),
        spaces.MultiBinary(3),
        Box(np.array([-np.inf, 2, -np.inf, -4]), np.array([np.inf, np.inf, 1, 4]), dtype=np.float64),
        Box(-5, 5, (2, 2), np.int32),
    ],
    ids=["discrete", "multidiscrete", "multibinary", "unbounded", "integers"],
)
def test_every_kind_of_action_comes_out_ready(untrained, tmp_path, space):
    assert_same_steps(untrained((VECTOR, space), hidden=[16]), tmp_path)


def test_a_users_rule_exports_with_all_of_evosoma_math(untrained, tmp_path, workplace):
    @evosoma.rule(genes=3)
    def everything(genes, x, phase, constant):
        y = genes[0] * x
        y += m.sin(phase) * m.cos(x) + m.log(1 + x**2) - m.exp(-abs(x)) + m.sqrt(m.maximum(x, 0.1)) + constant
        inside = ((x > -1) & (x <= 1)) | ~(x != x * 1.0) ^ (x >= 0.0)
        return m.where(inside, m.tanh(y), m.sigmoid(y)), 0.5 * phase + m.floor(genes[1]) + m.minimum(x, 1.0), genes[2]

    assert_same_steps(untrained((VECTOR, MOTORS), "everything", hidden=[8]), tmp_path)


def test_a_rule_without_an_onnx_form_is_refused_with_its_line(untrained, tmp_path, workplace):
    evosoma.rule(genes=1, name="foreign")(lambda genes, x: np.arctan(genes[0] * x))
    with pytest.raises(evosoma.InputError, match=r"numpy.arctan has no ONNX form.*test_export.py, line"):
        evosoma.export(untrained((VECTOR, MOTORS), "foreign"), tmp_path / "agent.onnx")
    assert not list(tmp_path.iterdir())


def test_a_batch_of_episodes_scores_as_evaluate_does(tiny_run, tmp_path):
    agent = evosoma.load(pretrained().get("swingup") or tiny_run())
    seeds, model = episode_seeds(0, Purpose.TEST, 64).tolist(), Exported(agent, tmp_path)
    envs = gymnasium.make_vec("evosoma/SwingUp-v0", len(seeds))
    observations, state = envs.reset(seed=seeds)[0], model.start(len(seeds))
    returns, live = np.zeros(len(seeds)), np.ones(len(seeds), bool)
    while live.any():
        actions, state = model.step({"observation": observations}, state)
        observations, rewards, terminated, truncated, _ = envs.step(actions)
        returns, live = returns + live * rewards, live & ~terminated & ~truncated
    ours = evosoma.evaluate(agent, episodes=len(seeds), workers=1)
    assert abs(returns.mean() - ours.mean) < 2 * np.sqrt((returns.var() + ours.std**2) / len(seeds))


@pytest.mark.parametrize("task", [task for task in pretrained() if task != "zoo"])
def test_a_pretrained_agent_exports_with_its_actions_in_its_task(task, tmp_path):
    agent = evosoma.load(f"pretrained:{task}")
    seen = evosoma.record(agent, steps=100, twin=True)["observations"]
    assert_same_steps(agent, tmp_path, list(seen.reshape(-1, *agent.spaces[0].shape)))


def test_each_part_of_a_dict_action_is_an_output(untrained, tmp_path):
    agent = untrained((VECTOR, spaces.Dict(gear=spaces.Discrete(3, start=1), pedals=MOTORS)), "simple")
    model = Exported(agent, tmp_path)
    for observation in np.random.default_rng(0).normal(size=(9, 5)).astype(np.float32):
        gear, pedals = model.session.run(
            ["action.gear", "action.pedals"], {"observation": observation[None], "state": model.start()}
        )
        action = agent.act(observation)
        assert gear.item() == action["gear"]
        np.testing.assert_allclose(pedals[0], action["pedals"], atol=1e-3)


def test_a_spiking_agent_is_refused_with_the_reason(untrained, command):
    untrained("zoo", "spiking").save("zoo.npz")
    result = command("export", "zoo.npz", "--out", "zoo.onnx")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "queue of delayed events" in result.stderr


def test_the_command_writes_a_model_and_never_over_an_agent(untrained, command):
    untrained().save("agent.npz")
    assert json.loads(command("export", "agent.npz", "--out", "a/b.onnx", "--json").stdout) == {
        "model": str(Path("a/b.onnx"))
    }
    assert onnx.load("a/b.onnx").producer_name == "evosoma"
    assert "ends in .onnx" in command("export", "agent.npz", "--out", "agent.npz").stderr
    assert evosoma.load("agent.npz").config.name == "recurrent"
