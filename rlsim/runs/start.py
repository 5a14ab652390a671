"""Which algorithms fit a subject, and starting a run of one."""

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.algorithms.deep.rlhf import MOST_OUTCOMES, RLHF
from rlsim.algorithms.learner import Learner
from rlsim.algorithms.own.learner import OwnLearner
from rlsim.algorithms.own.opening import Unopened, open_agents
from rlsim.algorithms.planner import Planner
from rlsim.core.algorithm import Algorithm
from rlsim.core.errors import InputError
from rlsim.optimization.optimizer import Optimizer
from rlsim.runs.episode_run import EpisodeRun
from rlsim.runs.network_run import NetworkRun
from rlsim.runs.own_run import OwnRun
from rlsim.runs.problem import Problem
from rlsim.runs.rlhf import FeedbackRun
from rlsim.runs.run import Run
from rlsim.runs.setup import Setup
from rlsim.runs.sweep_run import SweepRun
from rlsim.worlds.world import World


def fitting(problem: Problem) -> list[Algorithm]:
    return [algorithm for algorithm in (*ALGORITHMS.values(), *open_agents()) if not _misfit(algorithm, problem)]


def check_fit(setup: Setup) -> None:
    for choice in setup.choices:
        if isinstance(choice.algorithm, Unopened):
            raise InputError(f"{choice.algorithm.title} is a Python program, and runs only once you open it yourself.")
        if reason := _misfit(choice.algorithm, setup.problem):
            others = ", ".join(algorithm.name for algorithm in fitting(setup.problem))
            raise InputError(f"{choice.algorithm.name} cannot run here: {reason}. Choose from {others}.")
    if len(setup.choices) > 1 and isinstance(setup.subject, World):
        raise InputError("a run has one algorithm. Compare them to see several.")


def start(setup: Setup, measured: bool = True) -> Run:
    """A run at its first tick. One that is not `measured` may leave out its curves."""
    check_fit(setup)
    match setup.choice.algorithm:
        case Learner(name="dqn"):
            return NetworkRun(setup, measured)
        case OwnLearner():
            return OwnRun(setup, measured)
        case Learner():
            return EpisodeRun(setup, measured)
        case Planner():
            return SweepRun(setup)
        case Algorithm(name="rlhf"):
            return FeedbackRun(setup, measured)
    from rlsim.runs.race import Race

    return Race(setup)


def _misfit(algorithm: Algorithm, problem: Problem) -> str:
    if isinstance(algorithm, Optimizer):
        return "it needs a loss landscape" if isinstance(problem.subject, World) else ""
    if not isinstance(problem.subject, World):
        return "it needs a world with states and actions"
    mdp = problem.mdp
    if algorithm is RLHF and len(mdp.table.ends) > MOST_OUTCOMES:
        return f"its limit is {MOST_OUTCOMES:,} outcomes of actions"
    return algorithm.misfit(mdp) if isinstance(algorithm, Learner) else ""
