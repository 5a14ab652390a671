"""A run from start to end with no history, for the commands and the API."""

from collections.abc import Callable
from dataclasses import replace

from rlsim.algorithms.learner import Learner
from rlsim.algorithms.planner import Planner
from rlsim.core.errors import InputError
from rlsim.core.progress import NEVER, Counts, Stop, Until, Watch
from rlsim.runs.pace import Pace
from rlsim.runs.setup import Setup
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.start import start


def finish(setup: Setup, until: Until, report: Callable[[Counts], None] | None = None) -> Snapshot:
    """With no count in `until`, a planner runs until it converges and a learner until its typed experience ends."""
    run = start(setup, measured=False)
    _check_length(setup, until)
    pace = Pace(0.05)  # Ctrl+C gets through between slices
    while pace.slice(run, until, Watch()) is Stop.PAUSED:
        if report:
            report(run.counts)
    snapshot = run.snapshot()
    return replace(snapshot, message=" ".join([snapshot.message, *_unheeded(setup)]).strip())


def _unheeded(setup: Setup) -> list[str]:
    """A sentence for each option that was given and means nothing to this algorithm."""
    algorithm, options = setup.choice.algorithm, setup.options
    plans = isinstance(algorithm, Planner)
    unheeded = {
        "a given policy": options.policy != "uniform" and not algorithm.takes_policy,
        "a sweep order": options.order and not plans,
        "start states": options.starts and (plans or options.experience),
    }
    return [f"This run of {algorithm.name} makes no use of {what}." for what, given in unheeded.items() if given]


def _check_length(setup: Setup, until: Until) -> None:
    algorithm = setup.choice.algorithm
    if isinstance(algorithm, Planner) and min(until.episodes, until.steps) < NEVER:
        raise InputError(f"{algorithm.name} has no episodes or steps. Give sweeps, or no length to run it to the end.")
    if not isinstance(algorithm, Planner) and until.sweeps < NEVER:
        raise InputError(f"{algorithm.name} has no sweeps. Give its length in episodes or steps.")
    if isinstance(algorithm, Learner) and until == Until() and not setup.options.experience:
        raise InputError(f"{algorithm.name} would learn for ever. Give a length in episodes or steps.")
