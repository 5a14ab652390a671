"""The mean and spread of many runs at each point, in memory that does not grow with the runs."""

import math
from collections.abc import Sequence

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.numerics.jit import kernel, rule


class RunningStatistics:
    def __init__(self, points: int) -> None:
        self.runs = 0
        self.count = np.zeros(points)  # of the runs that are finite there, as are the next two
        self.mean = np.zeros(points)
        self.scatter = np.zeros(points)  # the sum of squared distances from the mean
        self.others = np.zeros(points)  # the sum of the rest: ±∞ if they agree, else NaN

    @classmethod
    def joined(cls, parts: Sequence["RunningStatistics"]) -> "RunningStatistics":
        """The points of all the parts, one after another."""
        whole = cls(0)
        for name in "count", "mean", "scatter", "others":
            setattr(whole, name, np.concatenate([getattr(part, name) for part in parts]))
        whole.runs = sum(part.runs for part in parts)
        return whole

    def set(self, first: int, values: Floats) -> None:
        """Set the statistics of the points from `first` on, given the values [run, point] of all the runs."""
        part = slice(first, first + values.shape[1])
        self.runs = len(values)
        _summarise(
            np.ascontiguousarray(values), self.count[part], self.mean[part], self.scatter[part], self.others[part]
        )

    def merge(self, other: "RunningStatistics") -> None:
        """Add other runs (Chan, Golub and LeVeque, 1979)."""
        count, distance = self.count + other.count, other.mean - self.mean
        share = other.count / np.maximum(count, 1)
        self.mean += distance * share
        with np.errstate(invalid="ignore", over="ignore"):  # a spread too large to square is infinite
            self.scatter += other.scatter + distance * self.count * share * distance
            self.others += other.others
        self.count, self.runs = count, self.runs + other.runs

    def interval(self) -> tuple[Floats, Floats, Floats]:
        """The mean, with the ends of Student's 95% interval for it. One run alone gives the interval no width."""
        from scipy.special import stdtrit

        counts, which = np.unique(np.maximum(self.count, 2), return_inverse=True)
        reach = (stdtrit(counts - 1, 0.975) / np.sqrt(counts * (counts - 1)))[which] * np.sqrt(self.scatter)
        mean = np.where(self.count > 0, self.mean, self.others)
        return mean, mean - reach, mean + reach


@kernel
def _summarise(values: Floats, count: Floats, mean: Floats, scatter: Floats, others: Floats) -> None:
    for run in range(len(values)):
        _add_run(values[run], count, mean, scatter, others)


@rule
def _add_run(values: Floats, count: Floats, mean: Floats, scatter: Floats, others: Floats) -> None:
    """Welford's update."""
    for point in range(len(values)):
        value, before = values[point], mean[point]
        finite = abs(value) < math.inf
        distance = value - before if finite else 0.0
        count[point] += finite
        change = distance / max(count[point], 1.0)
        mean[point] = before + change
        scatter[point] += distance * (distance - change)
        others[point] += 0.0 if finite else value
