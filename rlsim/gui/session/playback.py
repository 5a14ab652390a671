"""Plays one or more timelines together, a time slice at a time. It runs on the worker's thread and uses no Qt."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from rlsim.core.progress import NEVER, Breakpoints, RunLimit, StopReason
from rlsim.runs.options import SavedRun
from rlsim.runs.setup import RunSetup
from rlsim.runs.timeline.timeline import DetachedTimeline, Timeline

Goal = TypeVar("Goal", int, RunLimit)

# Times come from `perf_counter`. Before Python 3.13, `monotonic` moves in steps of 16 ms on Windows.
SLICE_SECONDS = 0.014
_PACED_SECONDS = 1 / 60  # between batches of steps at a limited speed


@dataclass
class _PlaybackTarget:
    """Where the timelines are going: first a tick to jump to, if any, and then counts to reach, if any.

    Each timeline has its own entry, since after a whole episode they have taken different numbers of ticks.
    """

    until: Sequence[RunLimit] = ()
    seek: Sequence[int] = ()
    playing: bool = False
    paced: bool = False


class Playback:
    def __init__(self) -> None:
        self.timelines: list[Timeline] = []
        self.breakpoints = Breakpoints()
        self.moved = False  # since the last frame was made
        self._parked: list[DetachedTimeline] = []  # these replace the timelines while an edited world is being solved
        self._target: _PlaybackTarget | None = None
        self._speed = math.inf
        self._next_step_at = 0.0  # when playing at a limited speed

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

    def rerun(self, setups: Sequence[RunSetup]) -> None:
        """Run other setups from the start to the present tick. It blocks, so it is only for very quick runs."""
        over = all(timeline.snapshot().stop.final for timeline in self.timelines)
        ticks = NEVER if over else self._count("ticks")
        self.timelines = [Timeline(setup) for setup in setups]
        self._catch_up(ticks)

    def park(self) -> None:
        """Release the world's memory until the next `change`, keeping what was learned. Playing resumes then."""
        parked = [each for timeline in self.timelines if (each := timeline.parked())]
        if parked and len(parked) == len(self.timelines):
            self.timelines, self._parked = [], parked

    def change(self, setups: Sequence[RunSetup]) -> None:
        if self._parked:
            self.timelines = [Timeline(*pair) for pair in zip(setups, self._parked, strict=True)]
            self._parked, self._target = [], self._target if self.playing else None
        elif not self.timelines:  # the last start was refused, so try again
            self.start(setups)
        else:
            for timeline, setup in zip(self.timelines, setups, strict=True):
                timeline.change(setup)

    def set_breakpoints(self, breakpoints: Breakpoints) -> None:
        self.breakpoints = breakpoints

    def set_speed(self, ticks_a_second: float) -> None:
        self._speed, self._next_step_at = ticks_a_second, time.perf_counter()

    def pause(self) -> None:
        self._target = None

    def play(self, from_start: bool = False) -> None:
        rewinding = self._for_each_timeline(0) if from_start else ()
        self._target = _PlaybackTarget(self._for_each_timeline(RunLimit()), rewinding, playing=True, paced=True)
        self._next_step_at = time.perf_counter()

    def step(self, unit: str, count: int = 1) -> None:
        """Advance by `count` of a `unit`, which is a field of `RunLimit` such as "episodes"."""
        self._target = _PlaybackTarget(self._ahead(unit, count))

    def run_to(self, unit: str, count: int) -> None:
        """Reach a count at full speed. One that is already passed is found by replaying from the start."""
        rewinding = self._for_each_timeline(0) if self._count(unit) > count else ()
        self._target = _PlaybackTarget(self._for_each_timeline(RunLimit(**{unit: count})), rewinding, playing=True)

    def seek(self, tick: int, leader: int = 0) -> None:
        """Jump to a tick. Seeking the end of the `leader` timeline takes each timeline to its own end."""
        at_end = all(0 < each.end <= tick for each in self.timelines[leader : leader + 1])
        self._target = _PlaybackTarget(seek=[timeline.end if at_end else max(tick, 0) for timeline in self.timelines])

    def back(self) -> None:
        ticks = (self._target and self._target.seek) or [timeline.counts.ticks for timeline in self.timelines]
        self._target = _PlaybackTarget(seek=[max(tick - 1, 0) for tick in ticks])

    def drive(self, action: str, state: str | None) -> None:
        self._target = None
        for timeline in self.timelines:
            timeline.drive(action, state)

    def idle_seconds(self) -> float | None:
        """How long until there is work to do, or None if there is none before the next command."""
        if self._target is None or self._parked:
            return None
        return max(self._next_step_at - time.perf_counter(), 0) if self.paced else 0

    def work(self) -> None:
        """Move toward the target for one time slice, if a step is due."""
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
        """Advance every timeline, and return whether there is more to do."""
        if paced:
            ticks = max(1, round(self._speed * _PACED_SECONDS))
            until = self._ahead("ticks", ticks)
            self._next_step_at = max(self._next_step_at + ticks / self._speed, time.perf_counter())
        stops = {run.advance(goal, seconds, self.breakpoints) for run, goal in zip(self.timelines, until, strict=True)}
        if stops & {StopReason.BREAKPOINT, StopReason.NEEDS_INPUT}:
            return False
        return StopReason.PAUSED in stops or (paced and StopReason.REACHED in stops)

    def _catch_up(self, ticks: int) -> None:
        for timeline in self.timelines if ticks else ():
            timeline.advance(RunLimit(ticks=ticks), None, self.breakpoints)

    def _for_each_timeline(self, goal: Goal) -> list[Goal]:
        return [goal] * len(self.timelines or self._parked)

    def _ahead(self, unit: str, count: int) -> list[RunLimit]:
        return [RunLimit(**{unit: getattr(timeline.counts, unit) + count}) for timeline in self.timelines]

    def _count(self, unit: str) -> int:
        return max((getattr(timeline.counts, unit) for timeline in self.timelines), default=0)
