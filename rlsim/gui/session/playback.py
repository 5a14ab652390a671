"""Plays one or more timelines together, a slice at a time. It lives on the worker's thread and knows nothing of Qt."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from rlsim.core.progress import NEVER, Breakpoints, RunLimit, StopReason
from rlsim.runs.setup import RunSetup
from rlsim.runs.timeline.timeline import DetachedTimeline, SavedRun, Timeline

Goal = TypeVar("Goal", int, RunLimit)

SLICE_SECONDS = 0.012
_PACED_SECONDS = 1 / 60  # between batches of steps at a limited speed


@dataclass
class _PlaybackTarget:
    """Where the timelines are heading: a tick to jump to, counts to reach, or the one and then the other.

    Each timeline has its own, since after a whole episode they have taken different numbers of ticks.
    """

    until: Sequence[RunLimit] = ()
    seek: Sequence[int] = ()
    playing: bool = False
    paced: bool = False


class Playback:
    def __init__(self) -> None:
        self.timelines: list[Timeline] = []
        self.watch = Breakpoints()
        self.moved = False  # since the last frame was made
        self._parked: list[
            DetachedTimeline
        ] = []  # in the place of the timelines, while their next world is being solved
        self._target: _PlaybackTarget | None = None
        self._speed = math.inf
        self._due = 0.0  # when the next paced step is

    @property
    def busy(self) -> bool:
        return self._target is not None and not self._parked

    @property
    def playing(self) -> bool:
        return self._target is not None and self._target.playing

    @property
    def paced(self) -> bool:
        return self._target is not None and self._target.paced and self.seeking is None and math.isfinite(self._speed)

    @property
    def seeking(self) -> int | None:
        return self._target.seek[0] if self._target and self._target.seek else None

    def start(self, setups: Sequence[RunSetup], saved: Sequence[SavedRun | None] = (), head_start: int = 0) -> None:
        self.timelines, self._parked, self._target = [], [], None
        self.timelines = [Timeline(*pair) for pair in zip(setups, saved or [None] * len(setups), strict=True)]
        self._catch_up(head_start)

    def redo(self, setups: Sequence[RunSetup]) -> None:
        """Run other setups from the start, as far as these have got. Only for runs that take next to no time."""
        over = all(timeline.snapshot().stop.final for timeline in self.timelines)
        ticks = NEVER if over else self._count("ticks")
        self.timelines = [Timeline(setup) for setup in setups]
        self._catch_up(ticks)

    def park(self) -> None:
        """Let go of the world until the next `change`, and keep what was learned in it. Playing then goes on."""
        parked = [each for timeline in self.timelines if (each := timeline.parked())]
        if parked and len(parked) == len(self.timelines):
            self.timelines, self._parked = [], parked

    def change(self, setups: Sequence[RunSetup]) -> None:
        if self._parked:
            self.timelines = [Timeline(*pair) for pair in zip(setups, self._parked, strict=True)]
            self._parked, self._target = [], self._target if self.playing else None
        elif not self.timelines:  # after a start that was refused there is nothing to carry on, so this is another try
            self.start(setups)
        else:
            for timeline, setup in zip(self.timelines, setups, strict=True):
                timeline.change(setup)

    def set_watch(self, watch: Breakpoints) -> None:
        self.watch = watch

    def set_speed(self, ticks_a_second: float) -> None:
        self._speed, self._due = ticks_a_second, time.monotonic()

    def pause(self) -> None:
        self._target = None

    def play(self, from_start: bool = False) -> None:
        self._target = _PlaybackTarget(
            self._each(RunLimit()), self._each(0) if from_start else (), playing=True, paced=True
        )
        self._due = time.monotonic()

    def step(self, unit: str, count: int = 1) -> None:
        """Go on by some of one of the counts in `RunLimit`."""
        self._target = _PlaybackTarget(self._ahead(unit, count))

    def run_to(self, unit: str, count: int) -> None:
        """Reach a count at full speed. One that is already passed is found by replaying from the start."""
        rewinding = self._each(0) if self._count(unit) > count else ()
        self._target = _PlaybackTarget(self._each(RunLimit(**{unit: count})), rewinding, playing=True)

    def seek(self, tick: int) -> None:
        """The end of the first timeline stands for the end of each."""
        at_end = all(0 < first.end <= tick for first in self.timelines[:1])
        self._target = _PlaybackTarget(seek=[timeline.end if at_end else max(tick, 0) for timeline in self.timelines])

    def back(self) -> None:
        ticks = (self._target and self._target.seek) or [timeline.counts.ticks for timeline in self.timelines]
        self._target = _PlaybackTarget(seek=[max(tick - 1, 0) for tick in ticks])

    def drive(self, action: str, state: str | None) -> None:
        self._target = None
        for timeline in self.timelines:
            timeline.drive(action, state)

    def idle_seconds(self) -> float | None:
        """How long there is nothing to do; None for until the next order."""
        if self._target is None or self._parked:
            return None
        return max(self._due - time.monotonic(), 0) if self.paced else 0

    def work(self) -> None:
        """One slice of the errand, if any is due."""
        target = self._target
        if target is None or self.idle_seconds() != 0:
            return
        self.moved = True
        seconds = SLICE_SECONDS / max(len(self.timelines), 1)
        if target.seek:
            arrived = [timeline.seek(tick, seconds) for timeline, tick in zip(self.timelines, target.seek, strict=True)]
            if all(arrived):
                target.seek = ()
                self._target = target if target.until else None
        elif not self._advance(target.until, self.paced, seconds):
            self._target = None

    def _advance(self, until: Sequence[RunLimit], paced: bool, seconds: float) -> bool:
        """Whether there is more to do."""
        if paced:
            ticks = max(1, round(self._speed * _PACED_SECONDS))
            until = self._ahead("ticks", ticks)
            self._due = max(self._due + ticks / self._speed, time.monotonic())
        stops = {each.advance(goal, seconds, self.watch) for each, goal in zip(self.timelines, until, strict=True)}
        if stops & {StopReason.BREAKPOINT, StopReason.NEEDS_INPUT}:
            return False
        return StopReason.PAUSED in stops or (paced and StopReason.REACHED in stops)

    def _catch_up(self, ticks: int) -> None:
        for timeline in self.timelines if ticks else ():
            timeline.advance(RunLimit(ticks=ticks), None, self.watch)

    def _each(self, goal: Goal) -> list[Goal]:
        return [goal] * len(self.timelines or self._parked)

    def _ahead(self, unit: str, count: int) -> list[RunLimit]:
        return [RunLimit(**{unit: getattr(timeline.counts, unit) + count}) for timeline in self.timelines]

    def _count(self, unit: str) -> int:
        return max((getattr(timeline.counts, unit) for timeline in self.timelines), default=0)
