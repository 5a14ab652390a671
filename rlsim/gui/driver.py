"""Plays one or more timelines together, a slice at a time. It lives on the worker's thread and knows nothing of Qt."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

from rlsim.core.progress import NEVER, Stop, Until, Watch
from rlsim.runs.setup import Setup
from rlsim.runs.timeline import Saved, Timeline

SLICE_SECONDS = 0.012
_PACED_SECONDS = 1 / 60  # between batches of steps at a limited speed


@dataclass
class _Errand:
    """Where the timelines are heading: a tick to jump to, counts to reach, or the one and then the other."""

    until: Until | None = None
    seek: int | None = None
    playing: bool = False
    paced: bool = False


class Driver:
    def __init__(self) -> None:
        self.timelines: list[Timeline] = []
        self.watch = Watch()
        self.moved = False  # since the last frame was made
        self._errand: _Errand | None = None
        self._speed = math.inf
        self._due = 0.0  # when the next paced step is

    @property
    def busy(self) -> bool:
        return self._errand is not None

    @property
    def playing(self) -> bool:
        return self._errand is not None and self._errand.playing

    @property
    def paced(self) -> bool:
        return self._errand is not None and self._errand.paced and self.seeking is None and math.isfinite(self._speed)

    @property
    def seeking(self) -> int | None:
        return self._errand.seek if self._errand else None

    def start(self, setups: Sequence[Setup], saved: Sequence[Saved | None] = (), head_start: int = 0) -> None:
        self.timelines, self._errand = [], None
        self.timelines = [Timeline(*pair) for pair in zip(setups, saved or [None] * len(setups), strict=True)]
        self._catch_up(head_start)

    def redo(self, setups: Sequence[Setup]) -> None:
        """Run other setups from the start, as far as these have got. Only for runs that take next to no time."""
        over = all(timeline.snapshot().stop.final for timeline in self.timelines)
        ticks = NEVER if over else self._count("ticks")
        self.timelines = [Timeline(setup) for setup in setups]
        self._catch_up(ticks)

    def change(self, setups: Sequence[Setup]) -> None:
        for timeline, setup in zip(self.timelines, setups, strict=True):
            timeline.change(setup)

    def set_watch(self, watch: Watch) -> None:
        self.watch = watch

    def set_speed(self, ticks_a_second: float) -> None:
        self._speed, self._due = ticks_a_second, time.monotonic()

    def pause(self) -> None:
        self._errand = None

    def play(self, from_start: bool = False) -> None:
        self._errand = _Errand(Until(), 0 if from_start else None, playing=True, paced=True)
        self._due = time.monotonic()

    def step(self, unit: str, count: int = 1) -> None:
        """Go on by some of one of the counts in `Until`."""
        self._errand = _Errand(Until(**{unit: self._count(unit) + count}))

    def run_to(self, unit: str, count: int) -> None:
        """Reach a count at full speed. One that is already passed is found by replaying from the start."""
        self._errand = _Errand(Until(**{unit: count}), 0 if self._count(unit) > count else None, playing=True)

    def seek(self, tick: int) -> None:
        self._errand = _Errand(seek=max(tick, 0))

    def back(self) -> None:
        self.seek((self._count("ticks") if self.seeking is None else self.seeking) - 1)

    def drive(self, action: str, state: str | None) -> None:
        self._errand = None
        for timeline in self.timelines:
            timeline.drive(action, state)

    def idle_seconds(self) -> float | None:
        """How long there is nothing to do; None for until the next order."""
        if self._errand is None:
            return None
        return max(self._due - time.monotonic(), 0) if self.paced else 0

    def work(self) -> None:
        """One slice of the errand, if any is due."""
        errand = self._errand
        if errand is None or self.idle_seconds():
            return
        self.moved = True
        seconds = SLICE_SECONDS / max(len(self.timelines), 1)
        if errand.seek is not None:
            arrived = [timeline.seek(min(errand.seek, timeline.end), seconds) for timeline in self.timelines]
            if all(arrived):
                errand.seek = None
                self._errand = errand if errand.until else None
        elif errand.until and not self._advance(errand.until, self.paced, seconds):
            self._errand = None

    def _advance(self, until: Until, paced: bool, seconds: float) -> bool:
        """Whether there is more to do."""
        if paced:
            ticks = max(1, round(self._speed * _PACED_SECONDS))
            until = Until(ticks=self._count("ticks") + ticks)
            self._due = max(self._due + ticks / self._speed, time.monotonic())
        stops = {timeline.advance(until, seconds, self.watch) for timeline in self.timelines}
        if stops & {Stop.BREAKPOINT, Stop.NEEDS_INPUT}:
            return False
        return Stop.PAUSED in stops or (paced and Stop.REACHED in stops)

    def _catch_up(self, ticks: int) -> None:
        for timeline in self.timelines if ticks else ():
            timeline.advance(Until(ticks=ticks), None, self.watch)

    def _count(self, unit: str) -> int:
        return max((getattr(timeline.counts, unit) for timeline in self.timelines), default=0)
