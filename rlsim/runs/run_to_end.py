"""A run from start to end with no timeline, for the commands and the API."""

from dataclasses import replace
from typing import cast

from rlsim.core.errors import InputError
from rlsim.core.progress import NEVER, Breakpoints, ProgressCallback, RunLimit, StopReason
from rlsim.core.subject import Capability
from rlsim.runs.history import History, Recorder, recorder_for
from rlsim.runs.run import Run
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.start import start_run
from rlsim.runs.time_slices import TimeSlicer


def run_to_end(setup: RunSetup, until: RunLimit, progress: ProgressCallback | None = None) -> Snapshot:
    """With no limit, a planner runs until it converges and a learner until its typed steps end."""
    return _finish(Recorder(start_run(setup, measured=False)), until, progress)


def run_with_history(
    setup: RunSetup, until: RunLimit, progress: ProgressCallback | None = None
) -> tuple[Snapshot, History]:
    recorder = recorder_for(start_run(setup, measured=False))
    return _finish(recorder, until, progress), recorder.history()


def repeat_for_history(snapshot: Snapshot) -> History:
    """The history of a finished run, which is run again with the same seed."""
    return run_with_history(snapshot.setup, RunLimit(ticks=snapshot.counts.ticks))[1]


def _finish(recorder: Recorder, until: RunLimit, progress: ProgressCallback | None) -> Snapshot:
    run: Run = recorder.run
    _check_length(run.setup, until)
    slicer = TimeSlicer(0.05)  # Ctrl+C gets through between slices
    while slicer.slice(cast(Run, recorder), until, Breakpoints()) is StopReason.PAUSED:
        if progress:
            shares = (getattr(run.counts, unit) / max(1, end) for unit, end in until._asdict().items() if end < NEVER)
            progress(max(shares, default=0))
    snapshot = run.snapshot()
    return replace(snapshot, message=" ".join([snapshot.message, *_unused_option_notes(run.setup)]).strip())


def _unused_option_notes(setup: RunSetup) -> list[str]:
    """A sentence for each option that was given and means nothing to this algorithm."""
    algorithm, options = setup.choice.algorithm, setup.options
    has_reference = algorithm.regularized and setup.subject.has(Capability.TEXT)
    unused = {
        "a given policy": options.policy != "uniform" and (has_reference or not algorithm.takes_policy),
        "a behaviour policy": options.behaviour and not algorithm.takes_behaviour,
        "the world's changes or drift": setup.varies and not algorithm.from_experience,
        "a sweep order": options.order and not algorithm.plans,
        "start states": options.starts and (algorithm.plans or options.experience),
    }
    return [f"This run of {algorithm.name} makes no use of {what}." for what, given in unused.items() if given]


def _check_length(setup: RunSetup, until: RunLimit) -> None:
    algorithm = setup.choice.algorithm
    if algorithm.plans and min(until.episodes, until.steps) < NEVER:
        raise InputError(f"{algorithm.name} has no episodes or steps. Give sweeps, or no length to run it to the end.")
    if not algorithm.plans and until.sweeps < NEVER:
        raise InputError(f"{algorithm.name} has no sweeps. Give its length in episodes or steps.")
    if algorithm.from_experience and until == RunLimit() and not setup.options.experience:
        raise InputError(f"{algorithm.name} would learn for ever. Give a length in episodes or steps.")
