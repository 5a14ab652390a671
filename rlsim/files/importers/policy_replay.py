"""Reading an exported policy file back, to draw its tables or to repeat its run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.core.algorithm import AlgorithmChoice
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError, error_location
from rlsim.core.model import FrozenModel
from rlsim.core.progress import NEVER, RunCounts, StopReason
from rlsim.core.subject import Subject
from rlsim.files.formats.policy_file import PolicyFile, match_policy_names, policy_from_data
from rlsim.files.importers.open_subject import open_subject
from rlsim.files.json_text import read_json
from rlsim.mdp.policies import greedy_actions, named_choice, policy_from_names
from rlsim.mdp.table import MDP
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions, Seed
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import LearnedTables, Snapshot

_ROUNDING = 1e-5  # of the largest value


class _RunProvenance(FrozenModel):
    algorithm: str = ""
    parameters: dict[str, Any] = Field(default={})
    options: dict[str, Any] = Field(default={})
    seed: Seed = 0
    steps: int = Field(default=0, ge=0, lt=NEVER)
    sweeps: int | None = Field(default=None, ge=0, lt=NEVER)
    steered: bool = False


@dataclass(frozen=True, eq=False)
class PolicyReplay:
    path: Path
    world: Subject  # with the file's policy painted on it
    options: RunOptions | None  # None where there is no run to play
    unit: str
    count: int
    values: Floats  # the file's
    seed: int
    steered: bool

    def differences(self, values: Floats) -> int:
        """How many of these values differ from the file's by more than rounding on another processor could explain."""
        if values.shape != self.values.shape:
            return len(values)
        rounding = _ROUNDING * np.abs(values[np.isfinite(values)]).max(initial=0)
        return int((~np.isclose(values, self.values, 0, rounding, equal_nan=True)).sum())


def read_policy_file(path: str | Path) -> PolicyFile | None:
    """The policy file at a path that has already opened as a world, or None if it is another kind of file."""
    found = read_json(path)
    if "policy" not in found or "kind" in found or isinstance(found["policy"], str):
        return None
    with error_location(path):
        return PolicyFile.picked_from(found)


def read_replay(path: Path) -> PolicyReplay:
    """How to repeat a file's run. Only built-in algorithms are repeated, since another name could be a program."""
    subject, file = open_subject(path).subject, read_policy_file(path)
    with error_location(path):
        if file is None:
            raise InputError('it has no table of actions under "policy". Export a finite world\'s policy again.')
        problem, source = CompiledWorld(subject), _RunProvenance.picked_from(file.source, "source")
        world = subject.changed(policy=match_policy_names(policy_from_data(file.policy), problem.mdp))
        unit, count = ("steps", source.steps) if source.sweeps is None else ("sweeps", source.sweeps)
        has_run = file.values and source.algorithm in ALGORITHMS and (count or unit == "sweeps")
        options = _options(source, problem) if has_run else None
    return PolicyReplay(path, world, options, unit, count, _values(file, problem.mdp), source.seed, source.steered)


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
    algorithm, mdp = ALGORITHMS[source.algorithm], problem.mdp
    choice = AlgorithmChoice(algorithm, algorithm.parameters.checked(source.parameters, "source: parameters"))
    options = RunOptions.checked(source.options | {"algorithms": [choice.text], "seed": source.seed}, "source: options")
    if options.policy != "painted":
        return options
    painted = problem.policy("painted")  # which the file's own policy is about to be painted over
    live = np.flatnonzero(mdp.live).tolist()
    return options.changed(policy={mdp.states[state]: named_choice(mdp, painted, state) for state in live})


def _values(file: PolicyFile, mdp: MDP) -> Floats:
    return np.array([_number(file.values.get(name)) for name in mdp.states])


def _q(file: PolicyFile, mdp: MDP) -> Floats:
    rows = [file.q.get(name, {}) for name in mdp.states]
    return np.array([_number(rows[state].get(mdp.action_name(pair))) for pair, state in enumerate(mdp.state_of)])


def _number(value: Any) -> float:
    return np.nan if value is None else float(value)
