"""A world with its table and exact answer, each worked out once, by whichever thread asks first."""

from dataclasses import replace
from functools import cached_property
from threading import Lock
from typing import cast

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError, error_location
from rlsim.core.subject import Capability, Subject
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.solve import solve
from rlsim.mdp.policies import NamedPolicy, painted_policy, policy_from_names, uniform_policy
from rlsim.mdp.sampling import mdp_for_seed
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP
from rlsim.runs.continuous.reference import COARSE, FINE, Reference, iterate_on_grid
from rlsim.worlds.changes import stage_of
from rlsim.worlds.continuous import ContinuousWorld
from rlsim.worlds.continuous.simulator import Dynamics, Simulator
from rlsim.worlds.world import behaviour_of, policy_of, table_of


class CompiledWorld:
    def __init__(self, subject: Subject, seed: int = 0, mdp: MDP | None = None) -> None:
        """An `mdp` stands in for the subject's own table, as one that pays a learned reward does."""
        self.subject = subject
        self.seed = seed
        self._mdp = mdp
        self._exact: Solution | InputError | None = None
        self._compiling, self._solving = Lock(), Lock()
        self._references: dict[int, Reference] = {}  # by their points along an axis
        self._evaluated: tuple[Floats, Solution] | None = None
        self._evaluating = Lock()
        self._stages: dict[int, CompiledWorld] = {}

    def __reduce__(self) -> tuple[type["CompiledWorld"], tuple[Subject, int]]:
        """Pickle without the locks, since users' scripts pass worlds to other processes."""
        return CompiledWorld, (self.subject, self.seed)

    @property
    def mdp(self) -> MDP:
        """The table, with this seed's means where the world draws them. An `InputError` names a world's faults."""
        with self._compiling:
            if self._mdp is None:
                if self.subject.has(Capability.OBSERVATIONS):
                    raise InputError(
                        "its states are continuous, so it has no table and no exact answer. "
                        "Learn it with `run`, as with semi-gradient-sarsa."
                    )
                if (table := table_of(self.subject)) is None:
                    raise InputError(f"a {self.subject.kind} has no states or actions. Use `optimize` on it.")
                self._mdp = mdp_for_seed(table, self.seed)
            return self._mdp

    @cached_property
    def simulator(self) -> Simulator | None:
        """What steps a continuous world, which has no table."""
        return cast(ContinuousWorld, self.subject).simulator() if self.subject.has(Capability.OBSERVATIONS) else None

    @property
    def dynamics(self) -> Dynamics:
        """Its simulator or its table, whichever it has."""
        return self.simulator or self.mdp

    @property
    def exact(self) -> Solution:
        """The optimal values, or an `InputError` that says why there are none."""
        with self._solving:
            if self._exact is None:
                try:
                    self._exact = solve(self.mdp)
                except InputError as error:
                    self._exact = error
        if isinstance(self._exact, InputError):
            raise InputError(str(self._exact))
        return self._exact

    def reference_answer(self, side: int = FINE) -> Reference:
        """A continuous world's stand-in for the exact answer, or an `InputError` if it has none."""
        if not self.subject.has(Capability.REFERENCE):
            raise InputError(
                "it has no exact answer, and only a continuous world with two axes has a reference answer. "
                "Learn it with `run`, and judge a policy by its returns in `rlsim.rollout`."
            )
        if side not in self._references:
            coarser = self.reference_answer(COARSE) if side > COARSE else None
            self._references[side] = iterate_on_grid(cast(ContinuousWorld, self.subject), side, coarser)
        return self._references[side]

    @property
    def reference_so_far(self) -> Reference | None:
        """The finest that has been worked out. It never waits."""
        return self._references.get(FINE) or self._references.get(COARSE)

    def evaluated(self, policy: Floats) -> Solution:
        """A policy's exact values. The latest are kept, since all the points of a study ask for the same."""
        with self._evaluating:
            if self._evaluated is None or not np.array_equal(self._evaluated[0], policy):
                self._evaluated = policy, evaluate(self.mdp, policy)
            return self._evaluated[1]

    def policy(self, given: str | NamedPolicy) -> Floats:
        """The "uniform", "optimal" or "painted" policy, the "world"'s behaviour policy, or one by names."""
        if not isinstance(given, str):
            with error_location("policy"):
                return policy_from_names(self.mdp, given)
        if given == "world":
            if not (own := behaviour_of(self.subject)):
                raise InputError('this world has no behaviour policy. Add one to its file, under "behaviour".')
            return painted_policy(self.mdp, own)[0].copy()
        if given == "painted":
            return painted_policy(self.mdp, policy_of(self.subject))[0].copy()
        return self.exact.policy if given == "optimal" else uniform_policy(self.mdp)

    def stage(self, number: int) -> "CompiledWorld":
        """The world with its first few timed changes made. It is the same object each time."""
        if number and number not in self._stages:
            self._stages.setdefault(number, CompiledWorld(stage_of(self.subject, number), self.seed))
        return self._stages[number] if number else self

    def drifted(self, walk: Floats) -> "CompiledWorld":
        """A bandit with its arms' means moved this far."""
        moved, table = CompiledWorld(self.subject, self.seed), self.mdp.table
        moved._mdp = replace(self.mdp, table=table._replace(reward=table.reward + walk))
        return moved

    def with_seed(self, seed: int) -> "CompiledWorld":
        """The same world for another seed. That is this very object, unless the seed draws the world's means."""
        same = seed == self.seed or not self.subject.has(Capability.TABLE) or self.mdp.unknown_means is None
        return self if same else CompiledWorld(self.subject, seed)
