"""Which moments of a run a page records: single updates where the reader begins, and longer strides between."""

import time
from collections.abc import Iterator, Sequence

from rlsim.core.progress import CancelCheck, RunLimit, StopReason
from rlsim.core.subject import Capability
from rlsim.drawing.export.gif import frame_counts
from rlsim.runs.timeline.timeline import Timeline

_SLICE_SECONDS = 0.05
_AHEAD = {"episodes": 300, "steps": 1000, "sweeps": 200}  # how far past a scene's own moment its run is recorded
_STEPS_AHEAD, _STEPS_PER_PAIR, _MOST_STEPS_AHEAD = 50_000, 50, 2_000_000
_SECONDS_AHEAD = 0.5  # of the processor's time: a slow learner is recorded less far


def advance(timeline: Timeline, until: RunLimit, meanwhile: CancelCheck) -> None:
    while timeline.advance(until, _SLICE_SECONDS) is StopReason.PAUSED:
        meanwhile()


def seek(timelines: Sequence[Timeline], ticks: Sequence[int], meanwhile: CancelCheck) -> None:
    for timeline, tick in zip(timelines, ticks, strict=True):
        while not timeline.seek(tick, _SLICE_SECONDS):
            meanwhile()


def run_ahead(timelines: Sequence[Timeline]) -> None:
    """Run on to where the recording ends. Boards that stand side by side end at the first one's count."""
    first, counts = timelines[0], timelines[0].counts
    unit = first.setup.choice.algorithm.unit
    _run_briefly(
        first, RunLimit(**{"steps": counts.steps + _STEPS_AHEAD} | {unit: getattr(counts, unit) + _AHEAD[unit]})
    )
    if unit == "episodes" and first.setup.subject.has(Capability.TABLE):  # a large table takes longer to learn
        steps = min(_STEPS_PER_PAIR * first.setup.problem.mdp.pair_count, _MOST_STEPS_AHEAD)
        _run_briefly(first, RunLimit(steps=counts.steps + steps))
    for timeline in timelines[1:]:
        _run_briefly(timeline, RunLimit(**{unit: getattr(first.counts, unit)}))


def _run_briefly(timeline: Timeline, until: RunLimit) -> None:
    timeline.advance(until._replace(ticks=timeline.counts.ticks + 1))  # compiling is no part of the time allowed
    deadline = time.thread_time() + _SECONDS_AHEAD
    latest = time.monotonic() + 10 * _SECONDS_AHEAD  # a student's agent takes its time in another process
    while timeline.advance(until, _SLICE_SECONDS) is StopReason.PAUSED:
        if time.thread_time() > deadline or time.monotonic() > latest:
            return


def walk(timelines: Sequence[Timeline], ends: Sequence[int], frames: int, meanwhile: CancelCheck) -> Iterator[None]:
    """Move the timelines on to these ticks, stopping at most `frames` times. The last stop is at the ends.

    The first two fifths of the stops are single updates, and so is the last fifth of one board's.
    """
    first, starts = timelines[0], _ticks(timelines)
    algorithm, longest = first.setup.choice.algorithm, max(end - at for end, at in zip(ends, starts, strict=True))
    singles = longest if longest <= frames else 2 * frames // 5
    for count in range(1, singles + 1):
        seek(timelines, [min(start + count, end) for start, end in zip(starts, ends, strict=True)], meanwhile)
        yield
    if singles == longest:
        return
    # A planner is best seen after whole sweeps, and side-by-side boards after equally many episodes.
    unit = algorithm.unit if algorithm.plans or len(timelines) > 1 else "ticks"
    closing, here, begun = frames // 5 if unit == "ticks" else 0, _ticks(timelines), getattr(first.counts, unit)
    seek([first], [ends[0] - closing], meanwhile)
    last = getattr(first.counts, unit)
    seek([first], here[:1], meanwhile)
    for count in frame_counts(begun, last, max(frames - singles - closing, 2))[1:]:
        for timeline, end in zip(timelines, ends, strict=True):
            advance(timeline, RunLimit(**{"ticks": end} | {unit: count}), meanwhile)
        yield
    for left in reversed(range(max(closing, 1))):
        if _ticks(timelines) != (ticks := [end - left for end in ends]):
            seek(timelines, ticks, meanwhile)
            yield


def _ticks(timelines: Sequence[Timeline]) -> list[int]:
    return [timeline.counts.ticks for timeline in timelines]
