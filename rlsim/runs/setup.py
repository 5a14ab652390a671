"""Everything that determines a run: its world, algorithm and options."""

from typing import Any

import numpy as np

from rlsim.algorithms.catalogue import choose
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError, error_location
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.soft import soft_optimum
from rlsim.mdp.solution import Solution
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions


class RunSetup:
    """Creating a setup checks the algorithms' names and parameters. Starting a run checks them against the world."""

    def __init__(self, problem: CompiledWorld, options: RunOptions) -> None:
        self.options = options
        self.choices = tuple(choose(text) for text in options.algorithms)
        self.choice = self.choices[0]
        self.subject = problem.subject
        self._problem = problem
        self._predicted: Solution | None = None

    def __reduce__(self) -> tuple[type["RunSetup"], tuple[CompiledWorld, RunOptions]]:
        """Pickle the algorithms as their texts, since they hold compiled code."""
        return RunSetup, (self._problem, self.options)

    @property
    def problem(self) -> CompiledWorld:
        self._problem = self._problem.with_seed(self.options.seed)
        return self._problem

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
            self._predicted = evaluate(self.problem.mdp, self.given_policy())
        return self._predicted
