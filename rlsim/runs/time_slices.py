"""Cutting work into slices of a few milliseconds, whatever a tick costs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.runs.run import Run

_FASTEST_GROWTH = 16  # from one slice to the next


@dataclass
class TimeSlice:
    ticks: int
    whole: bool = True  # whether all of those ticks were run


class TimeSlicer:
    """Estimates how many ticks fit in a slice of time, from the slices so far."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds  # it may be changed between slices
        self._ticks_a_second = 16 / seconds

    @contextmanager
    def timing(self) -> Iterator[TimeSlice]:
        began, timed = time.perf_counter(), TimeSlice(max(1, int(self._ticks_a_second * self.seconds)))
        yield timed
        took = time.perf_counter() - began
        if timed.whole or took > self.seconds:
            self._ticks_a_second = timed.ticks / max(took, self.seconds / _FASTEST_GROWTH)

    def slice(self, run: Run, until: RunLimit, watch: Breakpoints) -> StopReason:
        """Advance by one slice at most. `StopReason.PAUSED` says that there is more to do."""
        with self.timing() as timed:
            limit = run.counts.ticks + timed.ticks
            stop = run.advance(until._replace(ticks=min(until.ticks, limit)), watch)
            timed.whole = run.counts.ticks >= limit
        return StopReason.PAUSED if stop is StopReason.REACHED and timed.whole and limit < until.ticks else stop
