"""The exact answer and a run's tables in one form, which is what gets exported and printed."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.core.errors import InputError
from rlsim.core.subject import Capability, Subject
from rlsim.files.formats.world_file import subject_data
from rlsim.files.formats.world_hash import WorldHash
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP
from rlsim.runs.compiled_world import CompiledWorld

if TYPE_CHECKING:  # solving a world should not have to import every algorithm
    from rlsim.algorithms.engine.approximator import Approximator
    from rlsim.runs.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class ResultTables:
    subject: Subject
    mdp: MDP
    source: dict[str, Any]
    values: Floats  # per state
    known: Flags  # per state: false where its action is a guess
    policy: Floats  # per pair, as are the rest
    arrows: Floats  # 1 for every tied best action, or a random policy's probabilities
    q: Floats | None
    function: "Approximator | None" = None  # the features and weights that the tables were read from

    @staticmethod
    def exact(problem: CompiledWorld, within_horizon: Solution | None = None) -> "ResultTables":
        exact = within_horizon or problem.exact
        return replace(ResultTables.given(problem, "exact", exact.policy, exact), arrows=exact.best.astype(float))

    @staticmethod
    def given(problem: CompiledWorld, name: str, policy: Floats, solution: Solution | None) -> "ResultTables":
        """A policy that no run learned, with its exact values if it has any."""
        mdp = problem.mdp
        source = {"algorithm": name} | ({"seed": problem.seed} if mdp.unknown_means else {})
        if solution and solution.steps_left is not None:
            source["horizon"] = solution.steps_left
        values, q = (solution.values, solution.q) if solution else (np.full(mdp.state_count, np.nan), None)
        return ResultTables(problem.subject, mdp, source, values, np.ones(mdp.state_count, bool), policy, policy, q)

    @staticmethod
    def learned(snapshot: "Snapshot") -> "ResultTables":
        if (tables := snapshot.tables) is None:
            raise InputError("this run has no policy to export.")
        subject, mdp = snapshot.setup.problem.subject, snapshot.setup.problem.mdp
        known = tables.known | ~mdp.live
        return ResultTables(
            subject,
            mdp,
            policy_source(snapshot),
            tables.values,
            known,
            tables.policy,
            tables.arrows,
            tables.q,
            snapshot.function,
        )

    @property
    def tied(self) -> Flags:
        """Per state: whether it has several best actions."""
        return (self.mdp.per_state(np.add, self.arrows == 1) > 1) & self.known


def policy_source(snapshot: "Snapshot") -> dict[str, Any]:
    """Where a learned policy came from, as a policy file records it."""
    choice, counts = snapshot.setup.choice, snapshot.counts
    parameters = choice.parameters.model_dump(mode="json")
    source: dict[str, Any] = {"algorithm": choice.algorithm.name, "parameters": parameters}
    if choice.algorithm.plans:
        source["sweeps"] = counts.sweeps
    else:
        source |= {"seed": snapshot.setup.options.seed, "episodes": counts.episodes, "steps": counts.steps}
    if given := snapshot.setup.options.model_dump(mode="json", exclude={"algorithms", "seed"}, exclude_defaults=True):
        source["options"] = given
    if counts.cut:
        source["cut"] = counts.cut
    if snapshot.steered:
        source["steered"] = True
    if snapshot.setup.stage and _is_stored(snapshot.setup.problem):
        source["first_world"] = subject_data(snapshot.setup.subject)
    if snapshot.message:
        source["note"] = snapshot.message
    return source


def _is_stored(problem: CompiledWorld) -> bool:
    """Whether a policy file holds the world itself. It has a hash of a large one, and nothing of an outside one."""
    if problem.subject.has(Capability.TABLE):
        return WorldHash.in_place_of(problem.subject, problem.mdp) is None
    return problem.subject.has(Capability.SIMULATOR)
