"""Cutting work into slices of a few milliseconds, whatever a tick costs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rlsim.core.progress import Stop, Until, Watch
from rlsim.runs.run import Run


class Pace:
    """How many ticks fit in a slice, going by the slices so far."""

    def __init__(self, seconds: float) -> None:
        self.ticks = 16
        self._seconds = seconds

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Wrap a slice of `ticks`, and say in `whole` whether all of them were made."""
        began, self.whole = time.perf_counter(), True
        yield
        ratio = self._seconds / max(time.perf_counter() - began, 1e-9)
        if self.whole or ratio < 1:
            self.ticks = max(1, min(int(self.ticks * min(ratio, 8)), 2**40))

    def slice(self, run: Run, until: Until, watch: Watch) -> Stop:
        """Advance by one slice at most. `Stop.PAUSED` says that there is more to do."""
        limit = run.counts.ticks + self.ticks
        with self.timing():
            stop = run.advance(until._replace(ticks=min(until.ticks, limit)), watch)
            self.whole = run.counts.ticks >= limit
        return Stop.PAUSED if stop is Stop.REACHED and self.whole and limit < until.ticks else stop
