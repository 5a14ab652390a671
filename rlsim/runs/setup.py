"""Everything that determines a run: its world, algorithm and options."""

from typing import Any

import numpy as np

from rlsim.algorithms.catalogue import choose
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError, error_location
from rlsim.core.progress import NEVER
from rlsim.mdp.exact.soft import soft_optimum
from rlsim.mdp.solution import Solution
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.worlds.changes import changes_of, stage_at, varies


class RunSetup:
    """Creating a setup checks the algorithms' names and parameters. Starting a run checks them against the world.

    Where a world changes or drifts during a run, `subject` is the world as its file has it, and `problem` the world
    that is in force.
    """

    def __init__(self, problem: CompiledWorld, options: RunOptions, stage: int = 0, walk: Floats | None = None) -> None:
        """`stage` counts the timed changes that have been made, and `walk` is how far a bandit's means have drifted."""
        self.options, self.stage, self._walk = options, stage, walk
        self._in_force: CompiledWorld | None = None
        self.choices = tuple(choose(text) for text in options.algorithms)
        self.choice = self.choices[0]
        self.subject = problem.subject
        self._problem = problem
        self._predicted: Solution | None = None

    def __reduce__(self) -> tuple[type["RunSetup"], tuple[Any, ...]]:
        """Pickle the algorithms as their texts, since they hold compiled code."""
        return RunSetup, (self._problem, self.options, self.stage, self._walk)

    @property
    def problem(self) -> CompiledWorld:
        if self._in_force is None:
            self._problem = self._problem.with_seed(self.options.seed)
            staged = self._problem.stage(self.stage).with_seed(self.options.seed)
            self._in_force = staged if self._walk is None else staged.drifted(self._walk)
        return self._in_force

    @property
    def drift(self) -> float:
        """The standard deviation of each step of a bandit's means."""
        return getattr(self.problem.subject, "drift", 0.0)

    @property
    def varies(self) -> bool:
        """Whether the world changes or drifts during a run."""
        return varies(self.subject)

    @property
    def next_change(self) -> int:
        """How many steps a run has made when its world next changes."""
        return next((change.at_step for change in changes_of(self.subject)[self.stage :]), NEVER)

    def at_step(self, step: int) -> "RunSetup":
        """The setup in which a run makes this step, counted from 1. Nothing has drifted in it."""
        stage = stage_at(self.subject, step)
        return self if stage == self.stage and self._walk is None else RunSetup(self._problem, self.options, stage)

    def drifted(self, walk: Floats) -> "RunSetup":
        return RunSetup(self._problem, self.options, self.stage, walk)

    def changed(self, problem: CompiledWorld | None = None, **options: Any) -> "RunSetup":
        return RunSetup(problem or self._problem, self.options.changed(**options))

    def given_policy(self) -> Floats:
        """The policy that prediction evaluates, and that policy iteration starts from."""
        return self.problem.policy(self.options.policy)

    def reference_policy(self) -> Floats:
        """The policy that a KL penalty measures from: the world's own, and otherwise the given one."""
        own = self.problem.mdp.reference
        return self.given_policy() if own is None else own

    @property
    def kl(self) -> float:
        """The β of an algorithm that maximises reward − β·KL, and otherwise 0."""
        return float(dict(self.choice.parameters)["kl"]) if self.choice.algorithm.regularized else 0.0

    def behaviour_policy(self) -> Floats | None:
        """The policy that acts while the given one is evaluated off-policy. None if the run is on-policy."""
        if self.options.behaviour is None or not self.choice.algorithm.takes_behaviour:
            return None
        with error_location("behaviour"):
            behaviour, mdp = self.problem.policy(self.options.behaviour), self.problem.mdp
            for pair in np.flatnonzero((behaviour == 0) & (self.given_policy() > 0))[:1]:
                raise InputError(
                    f"it never takes {mdp.action_name(pair)!r} in state {mdp.states[mdp.state_of[pair]]!r}, as the "
                    "policy does. It must sometimes take every action that the policy may take."
                )
        return behaviour

    def reference(self) -> Solution:
        """The values that the algorithm should converge to: V^π for prediction, else V* or its soft form."""
        if self.kl:
            self._predicted = self._predicted or soft_optimum(self.problem.mdp, self.reference_policy(), self.kl)
            return self._predicted
        if not self.choice.algorithm.predicts:
            return self.problem.exact
        if self._predicted is None:
            self._predicted = self.problem.evaluated(self.given_policy())
        return self._predicted


def can_continue(old: RunSetup, new: RunSetup) -> bool:
    """Whether a run keeps what it has learned through this change."""
    same_algorithms = [choice.algorithm for choice in old.choices] == [choice.algorithm for choice in new.choices]
    return same_algorithms and all(
        getattr(old.options, key) == getattr(new.options, key) for key in ("seed", "experience", "values", "q")
    )
