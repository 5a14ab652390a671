"""Cutting work into slices of a few milliseconds, whatever a tick costs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.runs.run import Run


@dataclass
class TimeSlice:
    ticks: int
    whole: bool = True  # whether all of those ticks were run


class TimeSlicer:
    """Estimates how many ticks fit in a slice of time, from the slices so far."""

    def __init__(self, seconds: float) -> None:
        self._ticks = 16
        self._seconds = seconds

    @contextmanager
    def timing(self) -> Iterator[TimeSlice]:
        began, timed = time.perf_counter(), TimeSlice(self._ticks)
        yield timed
        ratio = self._seconds / max(time.perf_counter() - began, 1e-9)
        if timed.whole or ratio < 1:
            self._ticks = max(1, int(timed.ticks * min(ratio, 16)))

    def slice(self, run: Run, until: RunLimit, watch: Breakpoints) -> StopReason:
        """Advance by one slice at most. `StopReason.PAUSED` says that there is more to do."""
        with self.timing() as timed:
            limit = run.counts.ticks + timed.ticks
            stop = run.advance(until._replace(ticks=min(until.ticks, limit)), watch)
            timed.whole = run.counts.ticks >= limit
        return StopReason.PAUSED if stop is StopReason.REACHED and timed.whole and limit < until.ticks else stop
