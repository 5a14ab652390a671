"""Which algorithms fit a subject, and starting a run of one."""

from pkgutil import resolve_name

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.algorithms.engine.world_algorithm import WorldAlgorithm
from rlsim.algorithms.user_agent.open_files import UnopenedAgent, open_agents
from rlsim.core.algorithm import Algorithm
from rlsim.core.errors import InputError
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.run import Run
from rlsim.runs.setup import RunSetup
from rlsim.worlds.world import WorldSpec


def fitting_algorithms(problem: CompiledWorld) -> list[Algorithm]:
    return [
        algorithm for algorithm in (*ALGORITHMS.values(), *open_agents()) if not _why_unsupported(algorithm, problem)
    ]


def check_fit(setup: RunSetup) -> None:
    for choice in setup.choices:
        if isinstance(choice.algorithm, UnopenedAgent):
            raise InputError(f"{choice.algorithm.title} is a Python program, and runs only once you open it yourself.")
        if reason := _why_unsupported(choice.algorithm, setup.problem):
            others = ", ".join(algorithm.name for algorithm in fitting_algorithms(setup.problem))
            raise InputError(f"{choice.algorithm.name} cannot run here: {reason}. Choose from {others}.")
    if len(setup.choices) > 1 and isinstance(setup.subject, WorldSpec):
        raise InputError("a run has one algorithm. Compare them to see several.")


def start_run(setup: RunSetup, measured: bool = True) -> Run:
    """A run at its first tick. One that is not `measured` may leave out its curves."""
    check_fit(setup)
    if isinstance(algorithm := setup.choice.algorithm, WorldAlgorithm):
        run: Run = resolve_name(algorithm.run)(setup, measured)
        return run
    from rlsim.runs.race.run import RaceRun

    return RaceRun(setup)


def _why_unsupported(algorithm: Algorithm, problem: CompiledWorld) -> str:
    on_world = isinstance(problem.subject, WorldSpec)
    if not isinstance(algorithm, WorldAlgorithm):
        return "it needs a loss landscape" if on_world else ""
    return algorithm.why_unsupported(problem.mdp) if on_world else "it needs a world with states and actions"
