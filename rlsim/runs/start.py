"""Which algorithms fit a subject, and starting a run of one."""

from pkgutil import resolve_name

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.algorithms.on_worlds import WorldAlgorithm
from rlsim.algorithms.own.opening import Unopened, open_agents
from rlsim.core.algorithm import Algorithm
from rlsim.core.errors import InputError
from rlsim.runs.problem import Problem
from rlsim.runs.run import Run
from rlsim.runs.setup import Setup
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
    if isinstance(algorithm := setup.choice.algorithm, WorldAlgorithm):
        run: Run = resolve_name(algorithm.run)(setup, measured)
        return run
    from rlsim.runs.race import Race

    return Race(setup)


def _misfit(algorithm: Algorithm, problem: Problem) -> str:
    on_world = isinstance(problem.subject, World)
    if not isinstance(algorithm, WorldAlgorithm):
        return "it needs a loss landscape" if on_world else ""
    return algorithm.misfit(problem.mdp) if on_world else "it needs a world with states and actions"
