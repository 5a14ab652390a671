"""A run's whole history: an entry for each episode or sweep, where a timeline's curves merge them into bins."""

from typing import Any, NamedTuple

import numpy as np

from rlsim.core.arrays import Floats, Record
from rlsim.core.progress import Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.runs.run import Run

_PARTS_AT_ONCE = 64


class History(NamedTuple):
    curves: dict[str, Floats]  # by metric
    policies: list[Floats]  # those that policy iteration went through


class Recorder:
    """Advances a run in parts that are short enough to read all that happened. This base records nothing."""

    def __init__(self, run: Any) -> None:
        self.run = run

    @property
    def counts(self) -> RunCounts:
        counts: RunCounts = self.run.counts
        return counts

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        stop: StopReason = self.run.advance(until, watch)
        return stop

    def history(self) -> History:
        return History({}, [])


class EpisodeRecorder(Recorder):
    def __init__(self, run: Any) -> None:
        super().__init__(run)
        self._unread: list[Record] = []  # the steps that have not been summed yet
        self._finished = [np.zeros((2, 0))]  # the returns and the lengths
        self._under_way = 0.0  # the return so far

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        while True:
            before = self.counts.steps
            change = self.run.setup.at_step(before + 1).next_change  # which drops the steps
            end = min(before + self.run.moves_kept, change)
            stop = super().advance(until._replace(steps=min(until.steps, end)), watch)
            self._unread.append(self.run.steps_since(before))
            if len(self._unread) == _PARTS_AT_ONCE:
                self._sum_steps()
            if stop is not StopReason.REACHED or self.counts.steps < end:
                return stop

    def history(self) -> History:
        self._sum_steps()
        returns, lengths = np.concatenate(self._finished, axis=1)
        return History({"return": returns, "length": lengths.astype(np.int64)}, [])

    def _sum_steps(self) -> None:
        if not self._unread:
            return
        fields = "reward", "terminated", "truncated", "time"
        rewards, terminated, truncated, time = (np.concatenate([part[key] for part in self._unread]) for key in fields)
        last = terminated | truncated
        episode = np.append(0, last.cumsum() - last)
        returns = np.bincount(episode, np.append(self._under_way, rewards), minlength=last.sum() + 1)
        self._finished.append(np.array([returns[:-1], time[last] + 1]))
        self._unread, self._under_way = [], returns[-1]


class SweepRecorder(Recorder):
    def __init__(self, run: Any) -> None:
        super().__init__(run)
        self._residuals: list[float] = []
        self._policies: list[Floats] = [run.snapshot().tables.policy] if run.setup.choice.algorithm.phases else []

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        while True:
            before = self.counts.sweeps
            stop = super().advance(until._replace(sweeps=min(until.sweeps, before + 1)), watch)
            if self.counts.sweeps == before:
                return stop
            self._residuals.append(float(self.run.progress.residual))
            if self._policies and self.run.progress.changes:
                self._policies.append(self.run.snapshot().tables.policy)

    def history(self) -> History:
        return History({"residual": np.array(self._residuals)}, self._policies)


def recorder_for(run: Run) -> Recorder:
    algorithm = run.setup.choice.algorithm
    return (SweepRecorder if algorithm.plans else EpisodeRecorder if algorithm.from_experience else Recorder)(run)
