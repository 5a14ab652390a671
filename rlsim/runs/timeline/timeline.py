"""A run that can go back to any earlier tick, bit for bit, through the edits made along the way.

Going back is restoring a checkpoint and replaying. Every edit makes a checkpoint, so a replay never crosses one.
"""

import math
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from rlsim.core.errors import InputError
from rlsim.core.progress import NEVER, Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.core.subject import Capability
from rlsim.runs.options import SavedRun
from rlsim.runs.run import ResumableRun
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import LearningCurve, Snapshot
from rlsim.runs.start import check_fit, start_run
from rlsim.runs.tabular.kernel_run import KernelRun
from rlsim.runs.tabular.transfer import DetachedTables
from rlsim.runs.time_slices import TimeSlicer
from rlsim.runs.timeline.checkpoints import BUDGET, CheckpointHistory
from rlsim.runs.timeline.error_curves import ErrorCurveSampler

_SHORTEST_SLICE, _LONGEST_SLICE = 0.002, 0.015  # seconds
_CHECKPOINT_SECONDS = 0.015  # of running between checkpoints, which is what Back may have to replay
_REPLAY_SECONDS = 0.1  # allowed for playing a saved run again, which brings back its whole past
_UNSAVED_SECONDS = 5.0  # the same, where there are no tables to fall back on
_MAX_TICKS_REPLAYED = 3_000_000
_NO_BREAKPOINTS = Breakpoints()


class DetachedTimeline(NamedTuple):
    """A timeline's present state without its world or history, so that a huge world can be freed before its edit."""

    learned: DetachedTables | None  # None if the run has not begun
    sampler: ErrorCurveSampler | None


class Timeline:
    _future: Mapping[str, LearningCurve]  # the curves at the end, while the playhead is before it
    _abandoned: Mapping[str, LearningCurve]  # the curves of the last future that an edit replaced
    _reopening = False  # a saved run takes few samples of its curves, which cost more than most runs do

    def __init__(self, setup: RunSetup, saved: SavedRun | DetachedTimeline | None = None, budget: int = BUDGET) -> None:
        self._run, self._budget = start_run(setup), budget
        self._slicer = TimeSlicer(_LONGEST_SLICE)
        self._begin()
        if isinstance(saved, DetachedTimeline):
            self._attach(saved)
        elif saved:
            self._reopen(saved)

    @property
    def setup(self) -> RunSetup:
        return self._run.setup

    @property
    def counts(self) -> RunCounts:
        return self._run.counts

    def advance(
        self, until: RunLimit, seconds: float | None = None, watch: Breakpoints = _NO_BREAKPOINTS
    ) -> StopReason:
        """Run until a limit, another reason to stop, or the end of the seconds. In the past, this replays history."""
        seconds = math.inf if seconds is None else seconds
        deadline, shortest = time.perf_counter() + seconds, self.setup.choice.algorithm.shortest_slice
        while True:
            began = time.perf_counter()
            # Slices are as few as can be: after each, the thread may wait for the window to let go of the interpreter.
            self._slicer.seconds = max(min(deadline - began, _LONGEST_SLICE), shortest, _SHORTEST_SLICE)
            stop = self._replay(until, watch) if self.counts.ticks < self.end else self._extend(until, watch)
            self._checkpoint_if_due(time.perf_counter() - began)
            if stop is not StopReason.PAUSED or time.perf_counter() + _SHORTEST_SLICE >= deadline:
                return stop

    def seek(self, tick: int, seconds: float | None = None) -> bool:
        """Move towards a tick that has been reached before, and return whether the run got there in time."""
        tick = min(max(tick, self._history.begin), self.end)
        checkpoint = self._history.before(tick)
        if not checkpoint.counts.ticks <= self.counts.ticks <= tick:
            if self.counts.ticks == self.end:
                self._future = self._present(_NO_BREAKPOINTS).curves
                self._history.add(self._run.checkpoint())
                checkpoint = self._history.before(tick)
            self._run.restore(checkpoint)
        return self.counts.ticks == tick or self.advance(RunLimit(ticks=tick), seconds) is not StopReason.PAUSED

    def change(self, setup: RunSetup) -> None:
        """Continue with an edited world or other parameters. In the past, this replaces what came after."""
        check_fit(setup)
        if self.counts.ticks == 0:  # nothing is learned yet, so starting values and the like apply
            self._run, self._steered_from = start_run(setup), NEVER
        else:
            self._run.change(setup)
            self._steered_from = min(self._steered_from, self.counts.ticks)
        self._branch()

    def drive(self, action: str, state: str | None = None) -> StopReason:
        """Make one move that a person chose, from `state` if it begins an episode."""
        self._run.drive(action, state)
        self._steered_from = min(self._steered_from, self.counts.ticks + 1)
        self._branch()
        self.advance(RunLimit(steps=self.counts.steps))  # updates that were still due
        return self.advance(RunLimit(ticks=self.counts.ticks + 1))

    def snapshot(self, watch: Breakpoints = _NO_BREAKPOINTS) -> Snapshot:
        snapshot = self._present(watch)
        faded = self._future if self.counts.ticks < self.end else self._abandoned
        curves = {name: _with_faded(curve, faded.get(name)) for name, curve in snapshot.curves.items()}
        steered = self.counts.ticks >= self._steered_from
        return replace(snapshot, curves=curves, begin=self._history.begin, end=self.end, steered=steered)

    def saved(self) -> SavedRun:
        if isinstance(self._run, ResumableRun) and self.counts.ticks > 0:
            return self._run.saved()
        return SavedRun(counts={"ticks": self.counts.ticks})

    def parked(self) -> DetachedTimeline | None:
        """The present state, to outlive this timeline. None if its run cannot continue without its world."""
        if self.counts.ticks == 0:
            return DetachedTimeline(None, None)
        packed = self._run.packed() if isinstance(self._run, KernelRun) else None
        return packed and DetachedTimeline(packed, self._sampler)

    def _begin(self) -> None:
        self.end = self.counts.ticks
        self._steered_from = self.end or NEVER  # a run that begins with tables has a past that is not known
        self._history = CheckpointHistory(self._run.checkpoint(), self._budget)
        self._sampler = ErrorCurveSampler() if self.setup.subject.has(Capability.EXACT_ANSWER) else None
        self._future, self._abandoned = {}, {}
        self._seconds_since_checkpoint = 0.0

    def _attach(self, detached: DetachedTimeline) -> None:
        if detached.learned and detached.sampler and isinstance(self._run, KernelRun):
            self._run.unpack(detached.learned)
            self._begin()
            self._sampler = detached.sampler
            self._sampler.forget_after(self.end)

    def _reopen(self, saved: SavedRun) -> None:
        if not saved.tables:
            limits = {unit: count for unit, count in saved.counts.items() if unit in RunLimit._fields}
            if limits and self._play_again(RunLimit(**limits), _UNSAVED_SECONDS) is StopReason.PAUSED:
                raise InputError("this run is saved without its tables, and is too long to play again.")
            return
        ticks = saved.counts.get("ticks", 0)
        if ticks <= _MAX_TICKS_REPLAYED:
            self._play_again(RunLimit(ticks=ticks), _REPLAY_SECONDS)
        if isinstance(self._run, ResumableRun) and not self.saved().agrees_with(saved):
            self._run.resume(saved)
            self._begin()

    def _play_again(self, until: RunLimit, seconds: float) -> StopReason:
        self.advance(until._replace(ticks=min(until.ticks, 1)))  # compiling is no part of the time allowed
        self._reopening = True
        stop = self.advance(until, seconds)
        self._reopening = False
        return stop

    def _extend(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        """Run one slice past the end of history, stopping wherever a sample is due. A run's end is always sampled."""
        sample_at = self._sampler.next_count(self.setup, self.counts, self._reopening) if self._sampler else {}
        sooner = {unit: count for unit, count in sample_at.items() if count < getattr(until, unit)}
        stop = self._slicer.slice(self._run, until._replace(**sooner), watch)
        counts = self.counts
        has_ended, self.end = stop.final and counts.ticks > self.end, counts.ticks
        due = any(getattr(counts, unit) >= count for unit, count in sample_at.items())
        if self._sampler and (has_ended or (due and stop is not StopReason.PAUSED)):
            began = time.thread_time()
            self._sampler.sample(self._run.snapshot(), watch, began)
            self._seconds_since_checkpoint -= time.thread_time() - began
        # Only the sample's count may have stopped it; the next slice finds out.
        return StopReason.PAUSED if stop is StopReason.REACHED and due and sooner else stop

    def _replay(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        edit = self._history.next_edit(self.counts.ticks)
        limit = edit.counts.ticks if edit else self.end
        stop = self._slicer.slice(self._run, until._replace(ticks=min(until.ticks, limit)), watch)
        if edit and self.counts.ticks == limit:
            self._run.restore(edit)
        if stop is StopReason.BREAKPOINT or (self.counts.ticks == self.end and stop is not StopReason.REACHED):
            return stop
        if self.counts.ticks == limit or stop is StopReason.NEEDS_INPUT:  # what a person did next is on record
            return StopReason.PAUSED if self.counts.ticks < until.ticks else StopReason.REACHED
        return stop

    def _checkpoint_if_due(self, seconds: float) -> None:
        self._seconds_since_checkpoint += seconds
        if self._seconds_since_checkpoint >= _CHECKPOINT_SECONDS:
            began = time.perf_counter()
            self._history.add(self._run.checkpoint())
            # A large world's checkpoints are slow, so they come less often.
            self._seconds_since_checkpoint = -25 * (time.perf_counter() - began)

    def _branch(self) -> None:
        tick = self.counts.ticks
        if tick < self.end:
            self._abandoned = self._future
        self.end = tick
        self._history.branch(self._run.checkpoint())
        if self._sampler:
            self._sampler.forget_after(tick if tick > 0 else -1)

    def _present(self, watch: Breakpoints) -> Snapshot:
        snapshot = replace(self._run.snapshot(), curves=self._run.curves())
        return self._sampler.add_curves(snapshot, watch) if self._sampler else snapshot


def _with_faded(curve: LearningCurve, old: LearningCurve | None) -> LearningCurve:
    faded = tuple(replace(series, faded=True) for series in old.series) if old else ()
    return replace(curve, series=curve.series + faded)
