"""Reading an exported policy file back, to draw its tables or to repeat its run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.algorithms.engine.approximator import Approximator
from rlsim.core.algorithm import AlgorithmChoice
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError, error_location
from rlsim.core.model import FrozenModel
from rlsim.core.progress import NEVER, RunCounts, StopReason
from rlsim.core.subject import Subject
from rlsim.files.formats.function_policy_file import FunctionPolicyFile, function_for
from rlsim.files.formats.policy_file import PolicyFile, match_policy_names, policy_from_data
from rlsim.files.formats.world_file import subject_from_data
from rlsim.files.importers.open_subject import open_subject
from rlsim.files.json_text import read_json
from rlsim.mdp.policies import greedy_actions, named_policy, policy_from_names
from rlsim.mdp.table import MDP
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions, Seed
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import LearnedTables, Snapshot
from rlsim.worlds.continuous.simulator import Simulator

_POINTS = 200
_ROUNDING = 1e-5  # of the largest value


class _RunProvenance(FrozenModel):
    algorithm: str = ""
    parameters: dict[str, Any] = Field(default={})
    options: dict[str, Any] = Field(default={})
    seed: Seed = 0
    steps: int = Field(default=0, ge=0, lt=NEVER)
    sweeps: int | None = Field(default=None, ge=0, lt=NEVER)
    steered: bool = False
    first_world: dict[str, Any] | None = None  # with its timed changes, if the run has passed one


@dataclass(frozen=True, eq=False)
class PolicyReplay:
    path: Path
    world: Subject  # as the run began, with the file's policy painted on it if it is finite
    options: RunOptions | None  # None where there is no run to play
    unit: str
    count: int
    values: Floats  # the file's, for each state or else at some points
    seed: int
    steered: bool

    def differences(self, snapshot: Snapshot) -> int:
        """How many of a run's values differ from the file's by more than rounding on another processor could explain.

        A function counts as one value, since every update may change it everywhere.
        """
        if (simulator := snapshot.setup.problem.simulator) and snapshot.function:
            return min(self._differences(_sampled(snapshot.function, simulator)), 1)
        return self._differences(snapshot.tables.values) if snapshot.tables else len(self.values)

    def _differences(self, values: Floats) -> int:
        if values.shape != self.values.shape:
            return len(values)
        rounding = _ROUNDING * np.abs(values[np.isfinite(values)]).max(initial=0)
        return int((~np.isclose(values, self.values, 0, rounding, equal_nan=True)).sum())


def read_policy_file(path: str | Path) -> PolicyFile | None:
    """The policy file at a path that has already opened as a world, or None if it is another kind of file."""
    found = read_json(path)
    with error_location(path):
        return PolicyFile.picked_from(found) if _has_table(found) else None


def _has_table(data: dict[str, Any]) -> bool:
    return "policy" in data and "kind" not in data and not isinstance(data["policy"], str)


def read_replay(path: Path) -> PolicyReplay:
    """How to repeat a file's run. Only built-in algorithms are repeated, since another name could be a program."""
    problem, data = CompiledWorld(open_subject(path).subject), read_json(path)
    with error_location(path):
        if problem.simulator:
            given = FunctionPolicyFile.picked_from(data).source
            values, painted = _sampled(function_for(data, problem.simulator), problem.simulator), {}
        else:
            if not _has_table(data):
                raise InputError('it has no table of actions under "policy". Export the policy again.')
            file = PolicyFile.picked_from(data)
            given, values = file.source, _values(file, problem.mdp)
            painted = {"policy": match_policy_names(policy_from_data(file.policy), problem.mdp)}
        source = _RunProvenance.picked_from(given, "source")
        first = subject_from_data(source.first_world, "source: first_world") if source.first_world else problem.subject
        unit, count = ("steps", source.steps) if source.sweeps is None else ("sweeps", source.sweeps)
        has_values = problem.simulator or data.get("values")
        has_run = has_values and source.algorithm in ALGORITHMS and (count or unit == "sweeps")
        options = _options(source, CompiledWorld(first)) if has_run else None
        return PolicyReplay(path, first.changed(**painted), options, unit, count, values, source.seed, source.steered)


def snapshot_from_policy_file(file: PolicyFile, problem: CompiledWorld) -> Snapshot:
    """A snapshot of the file's tables, without visits. The algorithm is not looked up, since it could be a program."""
    mdp = problem.mdp
    policy = policy_from_names(mdp, match_policy_names(policy_from_data(file.policy), mdp))
    values = _values(file, mdp)
    known = ~np.isnan(values)
    known[[mdp.state_named(name) for name in file.unvisited]] = False
    q, arrows = _q(file, mdp) if file.q else None, policy.copy()
    if q is not None:
        tied = np.isin(mdp.state_of, [mdp.state_named(name) for name in file.ties])
        arrows[tied & greedy_actions(mdp, q, 1e-9)] = 1
    tables = LearnedTables(values, known, np.zeros(mdp.state_count, np.int64), policy, arrows, q)
    setup = RunSetup(problem, RunOptions(algorithms=("q-learning",)))
    return Snapshot(setup, RunCounts(ticks=1), StopReason.REACHED, tables=tables)


def _options(source: _RunProvenance, problem: CompiledWorld) -> RunOptions:
    algorithm = ALGORITHMS[source.algorithm]
    choice = AlgorithmChoice(algorithm, algorithm.parameters.checked(source.parameters, "source: parameters"))
    options = RunOptions.checked(source.options | {"algorithms": [choice.text], "seed": source.seed}, "source: options")
    if options.policy != "painted":
        return options
    painted = problem.policy("painted")  # which the file's own policy is about to be painted over
    return options.changed(policy=named_policy(problem.mdp, painted))


def _sampled(function: Approximator, simulator: Simulator) -> Floats:
    """Its values and its policy at some fixed points."""
    points = np.random.default_rng(0).uniform(simulator.low, simulator.high, (_POINTS, len(simulator.axes)))
    with np.errstate(all="ignore"):
        return np.concatenate([function.values(points), function.probabilities(points).ravel()])


def _values(file: PolicyFile, mdp: MDP) -> Floats:
    return np.array([_number(file.values.get(name)) for name in mdp.states])


def _q(file: PolicyFile, mdp: MDP) -> Floats:
    rows = [file.q.get(name, {}) for name in mdp.states]
    return np.array([_number(rows[state].get(mdp.action_name(pair))) for pair, state in enumerate(mdp.state_of)])


def _number(value: Any) -> float:
    return np.nan if value is None else float(value)
