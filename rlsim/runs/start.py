"""Which algorithms suit a subject, and starting a run of one."""

from pkgutil import resolve_name
from typing import cast

from rlsim.algorithms.catalogue import ALGORITHMS, choose_built_in
from rlsim.algorithms.engine.world_algorithm import WorldAlgorithm
from rlsim.algorithms.user_agent.trusted_files import UnopenedAgent, open_agents
from rlsim.core.algorithm import Algorithm
from rlsim.core.errors import InputError, error_location
from rlsim.core.subject import Capability, Subject
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.run import Run
from rlsim.runs.setup import RunSetup
from rlsim.runs.tabular.run_batch import RunBatch
from rlsim.worlds.changes import varies
from rlsim.worlds.world import judgements_of, opens_with

_NEEDS = {
    Capability.EPISODES: "a world with states and actions",
    Capability.TABLE: "finitely many states, and a table of their transitions",
    Capability.STATES: "finitely many states",
    Capability.EXACT_ANSWER: "a world with an exact answer",
    Capability.POLICY: "a world on which a policy can be painted",
    Capability.MAP: "a map",
    Capability.OBSERVATIONS: "a continuous world",
    Capability.SIMULATOR: "one of rlsim's own continuous worlds",
    Capability.TEXT: "a text world",
    Capability.LOSS: "a loss landscape",
}


def suggested_algorithms(subject: Subject) -> tuple[str, ...]:
    """The algorithm that a world's file asks to open with, if any. A world that holds judgements opens with RLHF."""
    if judgements_of(subject) and not varies(subject):
        return ("rlhf",)
    if not (text := opens_with(subject).algorithm):
        return ()
    with error_location("opens_with: algorithm"):
        choose_built_in(text, "world")
    return (text,)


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
    if len(setup.choices) > 1 and not setup.subject.has(Capability.LOSS):
        raise InputError("a run has one algorithm. Compare them to see several.")


def start_run(setup: RunSetup, measured: bool = True) -> Run:
    """A run at its first tick. One that is not `measured` may leave out its curves."""
    check_fit(setup := setup.at_step(0))
    if isinstance(algorithm := setup.choice.algorithm, WorldAlgorithm):
        run: Run = resolve_name(algorithm.run)(setup, measured)
        return run
    from rlsim.optimization.landscapes.loss import LandscapeLoss
    from rlsim.runs.race.run import RaceRun

    race = RaceRun(setup)
    LandscapeLoss.of(race.result.landscape).at((0, 0))  # painting needs this kernel, and must not wait for the compiler
    return race


def batch_class(setup: RunSetup) -> type[RunBatch]:
    """The class that holds many runs of a learner."""
    run = resolve_name(cast(WorldAlgorithm, setup.choice.algorithm).run)
    return getattr(run, "batch_class", RunBatch)


def _why_unsupported(algorithm: Algorithm, problem: CompiledWorld) -> str:
    if missing := algorithm.needs & ~problem.subject.capabilities:
        lacking = next(phrase for capability, phrase in _NEEDS.items() if capability in missing)
        return algorithm.why_unfit or f"it needs {lacking}"
    if varies(problem.subject) and not (algorithm.from_experience or algorithm.plans):
        return "it needs a world that does not change or drift during a run"
    if isinstance(algorithm, WorldAlgorithm) and problem.subject.has(Capability.STATES):
        return algorithm.why_unsupported(problem.mdp)
    return ""
