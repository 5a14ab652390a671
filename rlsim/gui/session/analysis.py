"""A subject's table and exact answer, and the algorithms that can run on it."""

from contextlib import suppress
from dataclasses import dataclass

from rlsim.core.algorithm import Algorithm
from rlsim.core.errors import InputError
from rlsim.core.subject import Capability
from rlsim.drawing.horizon import within_horizon
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.policies import painted_policy
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.continuous.reference import COARSE
from rlsim.runs.start import fitting_algorithms
from rlsim.worlds.continuous.simulator import Dynamics
from rlsim.worlds.world import policy_of


@dataclass(frozen=True, eq=False)
class ExactAnalysis:
    problem: CompiledWorld
    fitting: tuple[Algorithm, ...] = ()  # the algorithms that can run on it; none if the subject has faults
    mdp: MDP | None = None
    exact: Solution | None = None
    painted: Solution | None = None  # the values of the policy that the user painted
    trouble: str = ""  # the subject's faults, or why it has no exact answer

    @property
    def dynamics(self) -> Dynamics | None:
        """The table or the simulator of a world that has no faults."""
        return self.mdp or (self.problem.simulator if self.fitting else None)


def analyse(problem: CompiledWorld, with_painted: bool = False, steps_left: int | None = None) -> ExactAnalysis:
    """Compile and solve, which can take seconds. `problem` caches both results, so asking again is instant."""
    if not problem.subject.has(Capability.TABLE):
        if faults := problem.subject.faults():
            return ExactAnalysis(problem, trouble=faults[0].message)
        if problem.subject.has(Capability.REFERENCE):
            problem.reference_answer(COARSE)  # the pipeline refines it later
        return ExactAnalysis(problem, tuple(fitting_algorithms(problem)))
    mdp, exact, painted, trouble = None, None, None, ""
    try:
        mdp = problem.mdp
        exact = problem.exact
    except InputError as error:
        trouble = str(error)
    if mdp and mdp.coordinates:
        mdp.coordinates.lattice  # noqa: B018 - worked out here, or else the window would wait for it
    if mdp and (named := policy_of(problem.subject)):
        painted_policy(mdp, named)  # likewise
    if mdp and with_painted:
        with suppress(InputError):  # a policy whose rewards have no total is drawn without values
            painted = evaluate(mdp, problem.policy("painted"))
    if mdp:
        within_horizon(mdp, painted, steps_left)  # it keeps the values for when they are drawn
    return ExactAnalysis(problem, tuple(fitting_algorithms(problem)) if mdp else (), mdp, exact, painted, trouble)
