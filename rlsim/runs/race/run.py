"""Optimizers racing down one landscape, as a run that can be played, stepped and rewound.

The paths are worked out whole whenever the setup changes, so the only state is the step being looked at.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.explanation import Explanation
from rlsim.core.progress import Breakpoints, ProgressCallback, RunCounts, RunLimit, StopReason
from rlsim.optimization.landscapes.descent import DescentEnd, DescentPath
from rlsim.runs.race.explanation import explain
from rlsim.runs.race.paths import RacePath, RaceResult, run_race
from rlsim.runs.run import Checkpoint
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries, LearningCurve, Snapshot

# A logarithmic axis cannot show 0, and thirty decades of rounding error would squash the race.
_LOWEST_PLOTTED = 1e-12
_WORTH_A_LOG_AXIS = 30
_RUN_AWAY = 20


@dataclass(frozen=True, eq=False)
class RaceSnapshot:
    """A race's `Snapshot.extra`. Nothing writes to a course, so snapshots share it."""

    setup: RunSetup
    course: RaceResult
    step: int

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(lane.label for lane in self.course.lanes)

    @cached_property
    def explanations(self) -> tuple[Explanation | None, ...]:
        """One for each racer."""
        lanes = zip(self.course.lanes, self.setup.choices, strict=False)
        return tuple(explain(self.course.landscape, lane, choice, self.step) for lane, choice in lanes)

    def has_stopped(self, lane: RacePath) -> bool:
        """Whether a lane has by now diverged or met a stopping rule."""
        return lane.path.ending != DescentEnd.OUT_OF_STEPS and self.step >= lane.path.steps + lane.path.diverged


class RaceRun:
    def __init__(self, setup: RunSetup, progress: ProgressCallback | None = None) -> None:
        self.setup, self.course, self._step = setup, run_race(setup, progress), 0

    @property
    def counts(self) -> RunCounts:
        return RunCounts(ticks=self._step, steps=self._step)

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        self._step = max(self._step, min(until.ticks, until.steps, self.course.steps))
        return self._stop()

    def drive(self, action: str, state: str | None) -> None:
        raise InputError("an optimizer cannot be driven by hand. Drag its start instead.")

    def change(self, setup: RunSetup) -> None:
        """Redraw the paths from their start, and stay at the same step."""
        self.course, self.setup = run_race(setup), setup

    def snapshot(self) -> Snapshot:
        standings = RaceSnapshot(self.setup, self.course, self._step)
        stopped = [lane for lane in self.course.lanes if standings.has_stopped(lane)]
        message = " ".join(f"{lane.label} {lane.path.outcome}." for lane in stopped)
        return Snapshot(self.setup, self.counts, self._stop(), message, standings.explanations[0], extra=standings)

    def curves(self) -> dict[str, LearningCurve]:
        losses = [_worth_plotting(lane.path) for lane in self.course.lanes]
        lowest, highest = min(map(np.min, losses)), max(map(np.max, losses))
        log = bool(lowest >= 0 and highest > _WORTH_A_LOG_AXIS * lowest)
        floor = _LOWEST_PLOTTED * min(1.0, highest) if log else -np.inf
        series = (
            CurveSeries(
                np.arange(len(loss), dtype=float)[: self._step + 1], np.maximum(loss[: self._step + 1], floor), label
            )
            for loss, label in zip(losses, (lane.label for lane in self.course.lanes), strict=True)
        )
        return {"loss": LearningCurve("Loss", "step", tuple(series), log=log)}

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.setup, self.counts, {})

    def restore(self, checkpoint: Checkpoint) -> None:
        if checkpoint.setup is not self.setup:
            self.change(checkpoint.setup)
        self._step = checkpoint.counts.steps

    def _stop(self) -> StopReason:
        if self._step < self.course.steps:
            return StopReason.REACHED
        paths = [lane.path for lane in self.course.lanes]
        if all(path.diverged for path in paths):
            return StopReason.DIVERGED
        return (
            StopReason.EXHAUSTED
            if any(path.ending == DescentEnd.OUT_OF_STEPS for path in paths)
            else StopReason.CONVERGED
        )


def _worth_plotting(path: DescentPath) -> Floats:
    """A diverging path's losses only until they have clearly run away, after which they would flatten the others."""
    away = np.abs(path.loss - path.loss[0]) > _RUN_AWAY * max(1.0, abs(path.loss[0]))
    return path.loss[: away.argmax() + 1] if path.diverged and away.any() else path.loss
