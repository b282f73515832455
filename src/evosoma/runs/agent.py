"""An agent: one genome with its model, and the file that holds both."""

import copy
import functools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
from gymnasium import Space
from pydantic import Field

from evosoma.brains.model import Config, Model
from evosoma.brains.policy import Policy
from evosoma.common.arrays import Arrays, read_only, under, within
from evosoma.common.plugins import naming_imports
from evosoma.common.settings import Settings, validated
from evosoma.errors import InputError, suggestion
from evosoma.runs import code, spaces
from evosoma.runs.experiment import config_from
from evosoma.runs.files import about, read_archive, write_archive
from evosoma.runs.outline import Outline
from evosoma.tasks.choice import task_from
from evosoma.tasks.task import Task

CHAMPION = "champion.npz"
PRETRAINED = Path(__file__).parents[1] / "pretrained"


class Score(Settings):
    """How an agent did on the episodes that chose it. `evaluate` gives the score to report."""

    mean: float | None
    episodes: int
    judge: str
    generation: int


class _Header(Settings, extra="ignore"):
    score: Score
    user_code: list[code.Code] = Field([], alias="code")


def _replaced(arrays: Mapping[str, np.ndarray], changes: Mapping[str, Any], kind: str) -> Arrays:
    found = {}
    for name, values in changes.items():
        if name not in arrays:
            raise InputError(f'this agent has no {kind} "{name}"; {suggestion(name, arrays)}')
        try:
            found[name] = np.broadcast_to(values, arrays[name].shape).astype(arrays[name].dtype)
        except (ValueError, TypeError):
            raise InputError(f'"{name}" has the shape {arrays[name].shape}, and not {np.shape(values)}') from None
    return found


class Agent:
    """Call `reset` at the start of each episode, and then `act` on each raw observation.

    Its arrays are read-only. Assign to `genome`, or get a changed agent from `replace`, `lesion` or `redraw`.
    """

    def __init__(
        self, experiment: dict[str, Any], brain: Model, genome: Any, score: Score, user_code: Sequence[code.Code] = ()
    ) -> None:
        self.experiment, self._brain, self.code, self.score = experiment, brain, list(user_code), score
        self._genome = read_only(brain.checked(genome))
        self._policy: Policy | None = None
        self._seed: int | None = None
        self._started = False

    @property
    def brain(self) -> Model:
        return self._brain

    @property
    def config(self) -> Config:
        return self._brain.config

    @property
    def spaces(self) -> tuple[Space, Space]:
        return self._brain.encoder.flat.space, self._brain.decoder.flat.space

    @functools.cached_property
    def task(self) -> Task:
        return task_from(self.experiment["task"])

    @property
    def genome(self) -> np.ndarray:
        return self._genome

    @genome.setter
    def genome(self, genome: Any) -> None:
        """It ends any episode, and drops the score."""
        self._genome, self._policy, self._started = read_only(self._brain.checked(genome)), None, False
        self.score = self.score.model_copy(update={"mean": None})

    @property
    def genes(self) -> Mapping[str, np.ndarray]:
        """The genome by name, such as `neurons_1`: (neurons, genes) of the first hidden layer."""
        return MappingProxyType({name: read_only(self._genome[at]) for name, at in self._brain.gene_places().items()})

    @property
    def weights(self) -> Mapping[str, np.ndarray]:
        """The weights with which an episode starts, such as `weights_0`: (inputs, outputs) from the input layer."""
        return MappingProxyType({name: read_only(w) for name, w in self._brain.weights_of(self._genome).items()})

    def _derived(
        self, frozen: Mapping[str, np.ndarray] | None, genome: np.ndarray, seed: int = 0, **brain: Any
    ) -> "Agent":
        experiment = self.experiment | {"brain": self.experiment["brain"] | brain}
        model = self.config.model_copy(update=brain).build(*self.spaces, seed, frozen)
        return Agent(experiment, model, genome, self.score.model_copy(update={"mean": None}), self.code)

    def replace(self, genes: Mapping[str, Any] | None = None, weights: Mapping[str, Any] | None = None) -> "Agent":
        """A new agent with other values for some of its `genes`, or of the frozen ones among its `weights`."""
        genome, places = self._genome.copy(), self._brain.gene_places()
        for name, values in _replaced(self.genes, genes or {}, "genes").items():
            genome[places[name]] = values
        changes = _replaced(self._brain.frozen, weights or {}, "frozen weights")
        if evolved := [name for name in changes if self._brain.evolves(name)]:
            raise InputError(f'"{evolved[0]}" evolves in this brain; change it among the genes: {", ".join(places)}')
        return self._derived({**self._brain.frozen, **changes}, genome)

    def lesion(self, units: Mapping[int, Sequence[int]] | Sequence[str]) -> "Agent":
        """A new agent with silent units: {layer: neurons} of a network, or the names of a spiking brain's sources."""
        return self._derived({**self._brain.frozen, **self._brain.lesion(units)}, self._genome)

    def redraw(self, seed: int) -> "Agent":
        """A new agent with the same genes, and frozen weights that are drawn from another seed."""
        own = {"weight_seed": int(seed)} if "weight_seed" in type(self.config).model_fields else {}
        return self._derived(None, self._genome, seed, **own)

    def reset(self, seed: int | None = None, mask: Any = None) -> None:
        """`seed` decides any randomness of the brain. `mask` starts new episodes in only some rows of a batch."""
        if mask is not None and not self._started:
            raise InputError("a mask resets some episodes of a batch; act on the batch first")
        if self._policy:
            self._policy.reset(seed, mask)
        if mask is None:
            self._seed, self._started = seed, False

    def act(self, observation: Any, reward: Any = None) -> Any:
        """The action or, for observations with a first axis, one for each episode of that batch.

        `reward`, that of the last step, matters only to a brain that sees it.
        """
        policy = self._policy if self._started and self._policy else self._policy_for(observation)
        if self._brain.hears_reward:
            if reward is None and self._started:
                raise InputError("this agent's brain sees the reward; call act(observation, reward) after each step")
            policy.reward(0.0 if reward is None else reward)
        action, self._started = policy.act(observation), True
        return action

    def _policy_for(self, observation: Any) -> Policy:
        """The first observation after a reset decides the size of the batch."""
        rows = next(iter(self._brain.encoder.flat.batch_shape(observation)), None)
        if self._policy is None or self._policy.rows != rows:
            self._policy = Policy(self._brain, self._genome, rows)
            if self._seed is not None:
                self._policy.reset(self._seed)
        return self._policy

    def activity(self) -> Arrays:
        """What the neurons did in the last `act`, in the first episode of a batch."""
        if not (self._started and self._policy):
            raise InputError("the agent has not acted since its reset")
        return self._policy.activity()

    def save(self, path: str | os.PathLike[str]) -> None:
        header = {"experiment": self.experiment, "spaces": list(map(spaces.describe, self.spaces))}
        header |= {"score": self.score.model_dump(), "code": [each.model_dump() for each in self.code]}
        arrays = {"genome": self._genome, **under("frozen", dict(self._brain.frozen))}
        write_archive(Path(path).expanduser(), "agent", header, arrays)

    def __copy__(self) -> "Agent":
        return copy.deepcopy(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _genome=read_only(state["_genome"]))


def pretrained() -> dict[str, Path]:
    return {path.stem: path for path in sorted(PRETRAINED.glob("*.npz"))}


def _file_of(source: str) -> Path:
    if source.startswith("pretrained:"):
        task = source.removeprefix("pretrained:")
        if task not in pretrained():
            raise InputError(f'there is no pretrained agent for "{task}"; {suggestion(task, pretrained())}')
        return pretrained()[task]
    path = Path(source).expanduser()
    if path.is_dir() and not (path / CHAMPION).exists():
        started = (path / "experiment.toml").exists()
        raise InputError(
            f"{path} has no {CHAMPION}: " + ("resume the run first" if started else "it is no run's folder")
        )
    return path / CHAMPION if path.is_dir() else path


def load(source: "str | os.PathLike[str] | Agent", accept_edits: bool = False) -> Agent:
    """The champion of a run's folder, the agent in a file, or "pretrained:TASK". It never imports or runs anything."""
    agent = source if isinstance(source, Agent) else read_agent(_file_of(os.fspath(source)))
    current = code.of_brain(agent.config)
    if code.check(agent.code, current, accept_edits):
        agent.code = list(({each.what: each for each in [*agent.code, *current]}).values())
    return agent


def read_agent(path: Path) -> Agent:
    """Whether or not its code has been edited."""
    header, arrays = read_archive(path, "agent", "copy it again, or let `evosoma resume` write a run's champion anew")
    with about(path):
        outline, stored = validated(Outline, header.get("experiment"), "experiment"), validated(_Header, header)
        with naming_imports(outline.imports):
            config = config_from(outline.brain)
        try:
            observations, actions = map(spaces.rebuild, header["spaces"])
            model = config.build(observations, actions, outline.seed, within("frozen", arrays))
        except InputError:
            raise
        except Exception as error:  # Gymnasium's constructors raise many kinds, and so do spaces that no task has.
            raise InputError(f"its spaces are damaged ({error!r:.90}); copy it again") from None
        genome, size = arrays.get("genome"), model.genome_size
        if genome is None or genome.shape != (size,) or genome.dtype != np.float32:
            raise InputError(f"its genome is not the {size:,} float32 numbers that its brain needs; copy it again")
        return Agent(header["experiment"], model, genome, stored.score, stored.user_code)
