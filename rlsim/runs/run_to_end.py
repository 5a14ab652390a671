"""A run from start to end with no history, for the commands and the API."""

from collections.abc import Callable
from dataclasses import replace

from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.engine.planner import Planner
from rlsim.core.errors import InputError
from rlsim.core.progress import NEVER, Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.start import start_run
from rlsim.runs.time_slices import TimeSlicer


def run_to_end(setup: RunSetup, until: RunLimit, report: Callable[[RunCounts], None] | None = None) -> Snapshot:
    """With no count in `until`, a planner runs until it converges and a learner until its typed experience ends."""
    run = start_run(setup, measured=False)
    _check_length(setup, until)
    pace = TimeSlicer(0.05)  # Ctrl+C gets through between slices
    while pace.slice(run, until, Breakpoints()) is StopReason.PAUSED:
        if report:
            report(run.counts)
    snapshot = run.snapshot()
    return replace(snapshot, message=" ".join([snapshot.message, *_unheeded(setup)]).strip())


def _unheeded(setup: RunSetup) -> list[str]:
    """A sentence for each option that was given and means nothing to this algorithm."""
    algorithm, options = setup.choice.algorithm, setup.options
    plans = isinstance(algorithm, Planner)
    unheeded = {
        "a given policy": options.policy != "uniform" and not algorithm.takes_policy,
        "a sweep order": options.order and not plans,
        "start states": options.starts and (plans or options.experience),
    }
    return [f"This run of {algorithm.name} makes no use of {what}." for what, given in unheeded.items() if given]


def _check_length(setup: RunSetup, until: RunLimit) -> None:
    algorithm = setup.choice.algorithm
    if isinstance(algorithm, Planner) and min(until.episodes, until.steps) < NEVER:
        raise InputError(f"{algorithm.name} has no episodes or steps. Give sweeps, or no length to run it to the end.")
    if not isinstance(algorithm, Planner) and until.sweeps < NEVER:
        raise InputError(f"{algorithm.name} has no sweeps. Give its length in episodes or steps.")
    if isinstance(algorithm, Learner) and until == RunLimit() and not setup.options.experience:
        raise InputError(f"{algorithm.name} would learn for ever. Give a length in episodes or steps.")
