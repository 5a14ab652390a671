"""A policy file read back as the moment at which it was exported, so that it can be drawn."""

from pathlib import Path
from typing import Any

import numpy as np

from rlsim.core.progress import Counts, Stop
from rlsim.files.json_text import read_json
from rlsim.files.policy_file import PolicyFile, policy_in, respelt
from rlsim.files.reading import located
from rlsim.mdp.policies import greedy_actions, policy_from_names
from rlsim.mdp.table import MDP
from rlsim.runs.options import Options
from rlsim.runs.problem import Problem
from rlsim.runs.setup import Setup
from rlsim.runs.snapshot import Snapshot, Tables


def read_export(path: str | Path) -> PolicyFile | None:
    """Call it on a file that has opened as a world. None where that was no policy file."""
    found = read_json(path)
    if "policy" not in found or "kind" in found:
        return None
    with located(path):
        return PolicyFile.checked({key: found[key] for key in PolicyFile.model_fields if key in found})


def exported_snapshot(file: PolicyFile, problem: Problem) -> Snapshot:
    """The file says nothing of visits. Its algorithm is not looked up: that could be a student's own program."""
    mdp = problem.mdp
    policy = policy_from_names(mdp, respelt(policy_in(file.policy), mdp))
    values = np.array([_number(file.values.get(name)) for name in mdp.states])
    known = ~np.isnan(values)
    known[[mdp.state_named(name) for name in file.unvisited]] = False
    q, arrows = _q(file, mdp) if file.q else None, policy.copy()
    if q is not None:
        tied = np.isin(mdp.state_of, [mdp.state_named(name) for name in file.ties])
        arrows[tied & greedy_actions(mdp, q, 1e-9)] = 1
    tables = Tables(values, known, np.zeros(mdp.state_count, np.int64), policy, arrows, q)
    return Snapshot(Setup(problem, Options(algorithms=("q-learning",))), Counts(ticks=1), Stop.REACHED, tables=tables)


def _q(file: PolicyFile, mdp: MDP) -> np.ndarray:
    rows = [file.q.get(name, {}) for name in mdp.states]
    return np.array([_number(rows[state].get(mdp.action_name(pair))) for pair, state in enumerate(mdp.state_of)])


def _number(value: Any) -> float:
    return np.nan if value is None else float(value)
