"""One block of a comparison: a few runs of one algorithm, and a metric of each at every count."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.episode_loop import MEASURES, LoopOptions
from rlsim.algorithms.engine.learner import Learner
from rlsim.core.arrays import Floats, Ints
from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.mdp.sampling import arm_values
from rlsim.runs.compare.exact_metrics import ExactMetrics
from rlsim.runs.compare.spec import CurveComparison
from rlsim.runs.metrics import METRICS, action_gaps
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import start_run
from rlsim.runs.tabular.run_batch import LogSizes, RunBatch
from rlsim.runs.time_slices import TimeSlicer
from rlsim.runs.user_agent.run import batch_class

MAX_MARKS = 200
_CHUNK = 2_048  # counts logged at a time, so that a block's log stays small
_SLICE_SECONDS = 0.015


class CurveChunk(NamedTuple):
    """Some consecutive points of a block's curves. It is empty when it only tells of progress."""

    first: int
    values: Floats  # [run, point]; NaN once a run has diverged
    done: float  # the share of the block


@dataclass
class FailureCounts:
    diverged: int = 0
    cut: int = 0


def measured_counts(comparison: CurveComparison) -> Ints:
    """Where the metric is taken: at every count, or at up to 200 if it needs the learned tables."""
    if comparison.metric in MEASURES or comparison.length <= MAX_MARKS:
        return np.arange(1, comparison.length + 1)
    return np.unique(np.linspace(1, comparison.length, MAX_MARKS).round().astype(int))


class SeedBlockRunner:
    """One algorithm's part in a comparison. Blocks may be run from several threads at once."""

    def __init__(self, setup: RunSetup, comparison: CurveComparison) -> None:
        self.setup, self._comparison, self._mdp = setup, comparison, setup.problem.mdp
        self._batch = batch_class(setup)
        self._pace = TimeSlicer(max(_SLICE_SECONDS, setup.choice.algorithm.shortest_slice))
        self._together = isinstance(setup.choice.algorithm, Learner)
        self.block_size = self._block_size()

    def block(self, seeds: Ints, failures: FailureCounts) -> Iterator[CurveChunk]:
        """Each piece comes within a few milliseconds of the last."""
        if not self._together:
            return self._alone(int(seeds[0]), failures)
        return self._logged(seeds, failures) if self._comparison.metric in MEASURES else self._sampled(seeds, failures)

    def _block_size(self) -> int:
        """Enough runs to spread the cost of a call, few enough to show some soon. The number of threads has no say."""
        if not self._together:
            start_run(self.setup, measured=False)
            return 1
        memory = RunBatch(self.setup, np.zeros(1, int), LogSizes()).size
        return max(1, min(-(-self._comparison.runs // 8), 256, 2**25 // memory, 2**21 // self._comparison.length))

    def _logged(self, seeds: Ints, failures: FailureCounts) -> Iterator[CurveChunk]:
        comparison, kind = self._comparison, METRICS[self._comparison.metric]
        gap = self._gaps(seeds) if kind.exact else LogSizes().gap
        batch = self._batch(self.setup, seeds, LogSizes(bins=min(comparison.length, _CHUNK), measures=1, gap=gap))
        log, total = batch.memory.log[:, :, 0], np.zeros((len(seeds), 1))
        for first in range(0, comparison.length, _CHUNK):
            count = min(first + _CHUNK, comparison.length)
            orders = LoopOptions(comparison.unit == "steps", MEASURES.index(comparison.metric), first)
            if first:
                log[:] = 0
            yield from self._reach(batch, count, orders)
            values = log[:, : count - first]
            if kind.cumulative:
                values = total + np.cumsum(values, axis=1)
                total = values[:, -1:]
            for run in np.flatnonzero(batch.stops == StopReason.DIVERGED):
                values[run, max(0, batch.memory.agent.now[comparison.unit][run] - first) :] = np.nan
            yield CurveChunk(first, values, count / comparison.length)
        self._count(batch, failures)

    def _sampled(self, seeds: Ints, failures: FailureCounts) -> Iterator[CurveChunk]:
        batch, counts = self._batch(self.setup, seeds, LogSizes()), measured_counts(self._comparison)
        scores, diverged = ExactMetrics(self.setup, self._arms(seeds)), []
        for count in counts:
            yield from self._reach(batch, int(count), LoopOptions())
            if self._comparison.metric == "rms-error":
                scores.add_errors(batch.values())
            else:
                yield from (_progress(count / counts[-1]) for _ in scores.add_policies(batch.policies()))
            diverged.append(batch.stops == StopReason.DIVERGED)
        yield CurveChunk(0, np.where(diverged, np.nan, scores.all().reshape(len(counts), -1)).T, 1)
        self._count(batch, failures)

    def _alone(self, seed: int, failures: FailureCounts) -> Iterator[CurveChunk]:
        """For an algorithm that has a kind of run of its own."""
        run, counts = start_run(self.setup.changed(seed=seed), measured=False), measured_counts(self._comparison)
        scores, scored, stop = ExactMetrics(self.setup, self._arms(np.array([seed]))), [], StopReason.REACHED
        for point, count in enumerate(counts):
            until = RunLimit(**{self._comparison.unit: int(count)})
            while (stop := self._pace.slice(run, until, Breakpoints())) is StopReason.PAUSED:
                yield _progress(getattr(run.counts, self._comparison.unit) / counts[-1])
            if stop is not StopReason.DIVERGED and (tables := run.snapshot().tables):
                if self._comparison.metric == "rms-error":
                    scores.add_errors(tables.values[None])
                else:
                    yield from (_progress(count / counts[-1]) for _ in scores.add_policies(tables.policy[None]))
                scored.append(point)
            yield _progress(count / counts[-1])
        values = np.full((1, len(counts)), np.nan)
        values[0, scored] = scores.all()
        yield CurveChunk(0, values, 1)
        failures.diverged, failures.cut = int(stop is StopReason.DIVERGED), int(run.counts.cut > 0)

    def _reach(self, batch: RunBatch, count: int, orders: LoopOptions) -> Iterator[CurveChunk]:
        now, unit = batch.memory.agent.now, self._comparison.unit
        ticks, unfinished = int(now["ticks"].max()), True
        while unfinished:
            with self._pace.timing() as timed:
                ticks += timed.ticks
                batch.advance(RunLimit(ticks=ticks, **{unit: count}), orders)
                timed.whole = unfinished = bool((now["ticks"] == ticks).any())
            if unfinished:
                yield _progress(now[unit].mean() / self._comparison.length)

    def _arms(self, seeds: Ints) -> Floats | None:
        """Each run's true action values, on a bandit that draws them from the seed."""
        return None if self._mdp.unknown_means is None else arm_values(self._mdp, seeds)

    def _gaps(self, seeds: Ints) -> Floats:
        arms = self._arms(seeds)
        return action_gaps(self.setup.problem) if arms is None else arms.max(axis=1, keepdims=True) - arms

    @staticmethod
    def _count(batch: RunBatch, failures: FailureCounts) -> None:
        failures.diverged = int((batch.stops == StopReason.DIVERGED).sum())
        failures.cut = int((batch.memory.agent.now["cut"] > 0).sum())


def _progress(done: float) -> CurveChunk:
    return CurveChunk(0, np.zeros((0, 0)), float(done))
