"""All that is known exactly about one subject."""

from contextlib import suppress
from dataclasses import dataclass

from rlsim.core.algorithm import Algorithm
from rlsim.core.errors import InputError
from rlsim.mdp.evaluate import evaluate
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP
from rlsim.runs.problem import Problem
from rlsim.runs.start import fitting
from rlsim.worlds.world import World


@dataclass(frozen=True, eq=False)
class Analysis:
    problem: Problem
    fitting: tuple[Algorithm, ...] = ()  # none where the subject has faults
    mdp: MDP | None = None
    exact: Solution | None = None
    painted: Solution | None = None
    trouble: str = ""  # the subject's faults, or why it has no exact answer


def analyse(problem: Problem, with_painted: bool = False) -> Analysis:
    """Compile and solve, which can take seconds. The problem keeps both results, so asking again is instant."""
    subject = problem.subject
    if not isinstance(subject, World):
        faults = subject.faults()
        return Analysis(problem, trouble=faults[0].message) if faults else Analysis(problem, tuple(fitting(problem)))
    mdp, exact, painted, trouble = None, None, None, ""
    try:
        mdp = problem.mdp
        exact = problem.exact
    except InputError as error:
        trouble = str(error)
    if mdp and with_painted:
        with suppress(InputError):  # a policy whose rewards have no total is drawn without values
            painted = evaluate(mdp, problem.policy("painted"))
    return Analysis(problem, tuple(fitting(problem)) if mdp else (), mdp, exact, painted, trouble)
