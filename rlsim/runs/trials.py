"""One block of a comparison: a few runs of one algorithm, and a metric of each at every count."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlsim.algorithms.episode_loop import MEASURES, Orders
from rlsim.algorithms.learner import Learner
from rlsim.core.arrays import Floats, Ints
from rlsim.core.progress import Stop, Until, Watch
from rlsim.mdp.sampling import arm_values
from rlsim.runs.cohort import Cohort, Recording
from rlsim.runs.comparison import Comparison
from rlsim.runs.metrics import METRICS, gaps
from rlsim.runs.own_run import cohort_kind
from rlsim.runs.pace import Pace
from rlsim.runs.scores import Scores
from rlsim.runs.setup import Setup
from rlsim.runs.start import start

MOST_MARKS = 200
_CHUNK = 2_048  # counts logged at a time, so that a block's log stays small
_SLICE_SECONDS = 0.015


class Piece(NamedTuple):
    """Some consecutive points of a block's curves. It is empty when it only tells of progress."""

    first: int
    values: Floats  # [run, point]; NaN once a run has diverged
    done: float  # the share of the block


@dataclass
class Casualties:
    diverged: int = 0
    cut: int = 0


def counts_of(comparison: Comparison) -> Ints:
    """Where the metric is taken: at every count, or at up to 200 if it needs the learned tables."""
    if comparison.metric in MEASURES or comparison.length <= MOST_MARKS:
        return np.arange(1, comparison.length + 1)
    return np.unique(np.linspace(1, comparison.length, MOST_MARKS).round().astype(int))


class Trials:
    """One algorithm's part in a comparison. Blocks may be run from several threads at once."""

    def __init__(self, setup: Setup, comparison: Comparison) -> None:
        self.setup, self._comparison, self._mdp = setup, comparison, setup.problem.mdp
        self._cohort = cohort_kind(setup)
        self._pace = Pace(max(_SLICE_SECONDS, setup.choice.algorithm.shortest_slice))
        self._together = isinstance(setup.choice.algorithm, Learner)
        self.block_size = self._block_size()

    def block(self, seeds: Ints, casualties: Casualties) -> Iterator[Piece]:
        """Each piece comes within a few milliseconds of the last."""
        if not self._together:
            return self._alone(int(seeds[0]), casualties)
        return (
            self._logged(seeds, casualties) if self._comparison.metric in MEASURES else self._sampled(seeds, casualties)
        )

    def _block_size(self) -> int:
        """Enough runs to spread the cost of a call, few enough to show some soon. The number of threads has no say."""
        if not self._together:
            start(self.setup, measured=False)
            return 1
        memory = Cohort(self.setup, np.zeros(1, int), Recording()).size
        return max(1, min(-(-self._comparison.runs // 8), 256, 2**25 // memory, 2**21 // self._comparison.length))

    def _logged(self, seeds: Ints, casualties: Casualties) -> Iterator[Piece]:
        comparison, kind = self._comparison, METRICS[self._comparison.metric]
        gap = self._gaps(seeds) if kind.exact else Recording().gap
        cohort = self._cohort(self.setup, seeds, Recording(bins=min(comparison.length, _CHUNK), measures=1, gap=gap))
        log, total = cohort.memory.log[:, :, 0], np.zeros((len(seeds), 1))
        for first in range(0, comparison.length, _CHUNK):
            count = min(first + _CHUNK, comparison.length)
            orders = Orders(comparison.unit == "steps", MEASURES.index(comparison.metric), first)
            if first:
                log[:] = 0
            yield from self._reach(cohort, count, orders)
            values = log[:, : count - first]
            if kind.cumulative:
                values = total + np.cumsum(values, axis=1)
                total = values[:, -1:]
            for run in np.flatnonzero(cohort.stops == Stop.DIVERGED):
                values[run, max(0, cohort.memory.agent.now[comparison.unit][run] - first) :] = np.nan
            yield Piece(first, values, count / comparison.length)
        self._count(cohort, casualties)

    def _sampled(self, seeds: Ints, casualties: Casualties) -> Iterator[Piece]:
        cohort, counts = self._cohort(self.setup, seeds, Recording()), counts_of(self._comparison)
        scores, diverged = Scores(self.setup, self._arms(seeds)), []
        for count in counts:
            yield from self._reach(cohort, int(count), Orders())
            if self._comparison.metric == "rms-error":
                scores.add_errors(cohort.values())
            else:
                yield from (_progress(count / counts[-1]) for _ in scores.add_policies(cohort.policies()))
            diverged.append(cohort.stops == Stop.DIVERGED)
        yield Piece(0, np.where(diverged, np.nan, scores.all().reshape(len(counts), -1)).T, 1)
        self._count(cohort, casualties)

    def _alone(self, seed: int, casualties: Casualties) -> Iterator[Piece]:
        """For an algorithm that has a kind of run of its own."""
        run, counts = start(self.setup.changed(seed=seed), measured=False), counts_of(self._comparison)
        scores, scored, stop = Scores(self.setup, self._arms(np.array([seed]))), [], Stop.REACHED
        for point, count in enumerate(counts):
            until = Until(**{self._comparison.unit: int(count)})
            while (stop := self._pace.slice(run, until, Watch())) is Stop.PAUSED:
                yield _progress(getattr(run.counts, self._comparison.unit) / counts[-1])
            if stop is not Stop.DIVERGED and (tables := run.snapshot().tables):
                if self._comparison.metric == "rms-error":
                    scores.add_errors(tables.values[None])
                else:
                    yield from (_progress(count / counts[-1]) for _ in scores.add_policies(tables.policy[None]))
                scored.append(point)
            yield _progress(count / counts[-1])
        values = np.full((1, len(counts)), np.nan)
        values[0, scored] = scores.all()
        yield Piece(0, values, 1)
        casualties.diverged, casualties.cut = int(stop is Stop.DIVERGED), int(run.counts.cut > 0)

    def _reach(self, cohort: Cohort, count: int, orders: Orders) -> Iterator[Piece]:
        now, unit = cohort.memory.agent.now, self._comparison.unit
        ticks, unfinished = int(now["ticks"].max()), True
        while unfinished:
            with self._pace.timing() as timed:
                ticks += timed.ticks
                cohort.advance(Until(ticks=ticks, **{unit: count}), orders)
                timed.whole = unfinished = bool((now["ticks"] == ticks).any())
            if unfinished:
                yield _progress(now[unit].mean() / self._comparison.length)

    def _arms(self, seeds: Ints) -> Floats | None:
        """Each run's true action values, on a bandit that draws them from the seed."""
        return None if self._mdp.unknown_means is None else arm_values(self._mdp, seeds)

    def _gaps(self, seeds: Ints) -> Floats:
        arms = self._arms(seeds)
        return gaps(self.setup.problem) if arms is None else arms.max(axis=1, keepdims=True) - arms

    @staticmethod
    def _count(cohort: Cohort, casualties: Casualties) -> None:
        casualties.diverged = int((cohort.stops == Stop.DIVERGED).sum())
        casualties.cut = int((cohort.memory.agent.now["cut"] > 0).sum())


def _progress(done: float) -> Piece:
    return Piece(0, np.zeros((0, 0)), float(done))
