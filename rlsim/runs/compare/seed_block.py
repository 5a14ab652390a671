"""One block of a comparison: a few runs of one algorithm, and a metric of each at every count."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.core.arrays import Floats, Ints
from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.mdp.exact.evaluate import evaluate_batch, start_value
from rlsim.mdp.sampling import arm_values
from rlsim.runs.compare.points import bin_size, measured_counts
from rlsim.runs.compare.spec import CurveComparison
from rlsim.runs.linear.curves import linear_function
from rlsim.runs.linear.fit import feature_fit
from rlsim.runs.metrics import (
    LOGGED,
    METRICS,
    VALUE_METRICS,
    action_gaps,
    mean_squared_error,
    rms_error,
    with_own_starts,
)
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.start import batch_class, start_run
from rlsim.runs.tabular.run_batch import LogSizes, RunBatch
from rlsim.runs.time_slices import TimeSlicer

_CHUNK = 2_048  # points logged at a time, so that a block's log stays small
_SLICE_SECONDS = 0.015
_OUTCOMES_AT_ONCE, _FEWEST_TOGETHER = 8_192, 16  # evaluating policies in a batch pays only on a small world


class CurveChunk(NamedTuple):
    """Consecutive points of a block's curves. A chunk with no points only reports progress."""

    first: int
    values: Floats  # [run, point]; NaN once a run has diverged
    done: float  # the share of the block


FailureCounts = Counter[str]  # the runs that "diverged", and those that had an episode "cut" short


class ExactMetrics:
    """Collects a metric that needs the exact answer. Policies are evaluated in batches, and each only once."""

    def __init__(self, setup: RunSetup, arms: Floats | None) -> None:
        """`arms` has each run's true action values, on a bandit that draws them from the seed."""
        self._setup, self._arms = setup, arms
        self._mdp = with_own_starts(setup)
        together = _OUTCOMES_AT_ONCE // len(self._mdp.table.ends)
        self._batch = together if together >= _FEWEST_TOGETHER else 1
        self._results: list[Floats] = []
        self._added: list[bytes] = []  # the hash of each policy added
        self._waiting: dict[bytes, Floats] = {}
        self._start_values: dict[bytes, float] = {}

    def add_snapshot(self, metric: str, snapshot: Snapshot) -> Iterator[None]:
        """The metric of one run, at one moment. It yields between evaluations."""
        tables = snapshot.tables
        assert tables
        if metric in VALUE_METRICS:
            self.add_values(metric, tables.values[None])
        elif metric == "q-error":
            assert tables.q is not None
            self.add_action_values(tables.q[None])
        elif metric == "weight-norm" and (function := linear_function(snapshot)):
            self.add_weights(function.weights.reshape(1, -1))
        else:
            yield from self.add_policies(tables.policy[None])

    def add_values(self, metric: str, values: Floats) -> None:
        """One of the `VALUE_METRICS` of each run's state values."""
        if metric == "rms-error":
            self._results.append(rms_error(self._mdp, values, self._exact_values()))
            return
        if metric in ("value-error", "projected-bellman-error"):
            fit = feature_fit(self._setup)
            self._results.append((fit.value_error if metric == "value-error" else fit.projected_bellman_error)(values))
            return
        starts = np.flatnonzero(self._mdp.start)
        with np.errstate(over="ignore", invalid="ignore"):  # a diverged estimate's error is infinite
            found = values if metric == "start-value" else (values - self._exact_values()) ** 2
            self._results.append(found[:, starts] @ self._mdp.start[starts])

    def add_action_values(self, q: Floats) -> None:
        """The mean squared error of each run's Q."""
        self._results.append(mean_squared_error(q, self._setup.reference().q if self._arms is None else self._arms))

    def add_weights(self, weights: Floats) -> None:
        """The length of each run's vector of weights."""
        self._results.append(np.linalg.norm(weights, axis=1))

    def add_policies(self, policies: Floats) -> Iterator[None]:
        """The value at the start of each run's policy; NaN where there is no total. It yields between evaluations."""
        if self._arms is not None:
            self._results.append((self._arms * policies).sum(axis=1))
            return
        for policy in policies:
            self._added.append(key := blake2b(policy.tobytes()).digest())
            if not np.isfinite(policy).all():  # its run has diverged
                self._start_values[key] = np.nan
            if key not in self._start_values:
                self._waiting[key] = policy.copy()
            if len(self._waiting) == self._batch:
                self._evaluate()
                yield

    def all(self) -> Floats:
        """All the results, in the order in which they were added."""
        self._evaluate()
        return np.concatenate([*self._results, [self._start_values[key] for key in self._added]])

    def _exact_values(self) -> Floats:
        setup, arms = self._setup, self._arms
        if arms is None:
            return setup.reference().values
        return (arms @ setup.given_policy() if setup.choice.algorithm.predicts else arms.max(axis=1))[:, None]

    def _evaluate(self) -> None:
        if self._waiting:
            rows = evaluate_batch(self._mdp, np.array(list(self._waiting.values())))
            self._start_values |= {
                key: start_value(self._mdp, row) for key, row in zip(self._waiting, rows, strict=True)
            }
            self._waiting = {}


class SeedBlockRunner:
    """Runs blocks of seeds for one algorithm in a comparison. It may be used from several threads at once."""

    def __init__(self, setup: RunSetup, comparison: CurveComparison) -> None:
        self.setup, self._comparison = setup, comparison
        self._batch = batch_class(setup)
        self._slicer = TimeSlicer(max(_SLICE_SECONDS, setup.choice.algorithm.shortest_slice))
        self._batched = setup.choice.algorithm.from_experience
        if not self._batched:
            start_run(setup, measured=False)

    def block_size(self, begun: int) -> int:
        """How many runs to take next: enough to spread the cost of a call, and few enough to show results soon."""
        runs = self._comparison.runs
        wanted = 3 * begun or -(-runs // 32)
        if not self._comparison.studies:  # a study's many points keep all the cores busy, however large its blocks
            wanted = min(wanted, -(-runs // 8))
        return min(wanted, self._largest_block) if wanted > 1 and self._batched else 1

    @cached_property
    def _largest_block(self) -> int:
        memory = self._batch(self.setup, np.zeros(1, int), LogSizes()).size
        return max(1, min(256, 2**25 // memory, 2**21 // self._comparison.length))

    def block(self, seeds: Ints, failures: FailureCounts) -> Iterator[CurveChunk]:
        """Run these seeds, yielding a chunk every few milliseconds."""
        if not self._batched:
            return self._single_run(int(seeds[0]), failures)
        return self._logged(seeds, failures) if self._comparison.metric in LOGGED else self._sampled(seeds, failures)

    def _logged(self, seeds: Ints, failures: FailureCounts) -> Iterator[CurveChunk]:
        comparison = self._comparison
        gap = self._gaps(seeds) if METRICS[comparison.metric].exact else LogSizes().gap
        bins = min(-(-comparison.length // bin_size(comparison)), _CHUNK)
        batch = self._batch(self.setup, seeds, LogSizes(bins=bins, measures=1, gap=gap))
        reached = batch.run_state.agent.progress[comparison.unit]
        yield from self._log_in_chunks(batch.run_state.log[:, :, 0], partial(self._advance_to, batch), lambda: reached)
        self._count_failures(batch, failures)

    def _log_in_chunks(
        self, log: Floats, advance_to: Callable[[int, LoopOptions], Iterator[CurveChunk]], reached: Callable[[], Ints]
    ) -> Iterator[CurveChunk]:
        """Fill the log [run, bin] again and again. `reached` gives each run's count, which is short if it diverged."""
        comparison, total = self._comparison, np.zeros((len(log), 1))
        counts, size = measured_counts(comparison), bin_size(comparison)
        for first in range(0, len(counts), log.shape[1]):
            ends = counts[first : first + log.shape[1]]
            if first:
                log[:] = 0
            by_step, shift = comparison.unit == "steps", size.bit_length() - 1
            yield from advance_to(int(ends[-1]), LoopOptions(by_step, LOGGED[comparison.metric], first * size, shift))
            values = log[:, : len(ends)]
            if METRICS[comparison.metric].cumulative:
                values = total + np.cumsum(values, axis=1)
                total = values[:, -1:]
            elif size > 1:
                values = values / np.diff(ends, prepend=first * size)
            for run in np.flatnonzero(reached() < ends[-1]):
                values[run, ends > reached()[run]] = np.nan
            yield CurveChunk(first, values, ends[-1] / comparison.length)

    def _sampled(self, seeds: Ints, failures: FailureCounts) -> Iterator[CurveChunk]:
        batch, counts = self._batch(self.setup, seeds, LogSizes()), measured_counts(self._comparison)
        scores, diverged = ExactMetrics(self.setup, self._arms(seeds)), []
        for count in counts:
            yield from self._advance_to(batch, int(count), LoopOptions())
            if self._comparison.metric in VALUE_METRICS:
                scores.add_values(self._comparison.metric, batch.values())
            elif self._comparison.metric == "q-error":
                batch.refresh()
                scores.add_action_values(batch.run_state.agent.q)
            elif self._comparison.metric == "weight-norm":
                scores.add_weights(batch.run_state.agent.extra.w)
            else:
                yield from (_progress(count / counts[-1]) for _ in scores.add_policies(batch.policies()))
            diverged.append(batch.stops == StopReason.DIVERGED)
        yield CurveChunk(0, np.where(diverged, np.nan, scores.all().reshape(len(counts), -1)).T, 1)
        self._count_failures(batch, failures)

    def _single_run(self, seed: int, failures: FailureCounts) -> Iterator[CurveChunk]:
        """Run one seed of an algorithm that cannot be batched, such as a planner."""
        run, counts = start_run(self.setup.changed(seed=seed), measured=False), measured_counts(self._comparison)
        scores, scored, stop = ExactMetrics(self.setup, self._arms(np.array([seed]))), [], StopReason.REACHED
        for point, count in enumerate(counts):
            until = RunLimit(**{self._comparison.unit: int(count)})
            while (stop := self._slicer.slice(run, until, Breakpoints())) is StopReason.PAUSED:
                yield _progress(getattr(run.counts, self._comparison.unit) / counts[-1])
            if stop is not StopReason.DIVERGED and (snapshot := run.snapshot()).tables:
                for _ in scores.add_snapshot(self._comparison.metric, snapshot):
                    yield _progress(count / counts[-1])
                scored.append(point)
            yield _progress(count / counts[-1])
        values = np.full((1, len(counts)), np.nan)
        values[0, scored] = scores.all()
        yield CurveChunk(0, values, 1)
        failures.update(diverged=int(stop is StopReason.DIVERGED), cut=int(run.counts.cut > 0))

    def _advance_to(self, batch: RunBatch, count: int, options: LoopOptions) -> Iterator[CurveChunk]:
        now, unit = batch.run_state.agent.progress, self._comparison.unit
        ticks, unfinished = int(now["ticks"].max()), True
        while unfinished:
            with self._slicer.timing() as timed:
                ticks += timed.ticks
                batch.advance(RunLimit(ticks=ticks, **{unit: count}), options)
                timed.whole = unfinished = bool((now["ticks"] == ticks).any())
            if unfinished:
                yield _progress(now[unit].mean() / self._comparison.length)

    def _arms(self, seeds: Ints) -> Floats | None:
        """Each run's true action values, on a bandit that draws them from the seed."""
        mdp = self.setup.problem.mdp
        return None if mdp.unknown_means is None else arm_values(mdp, seeds)

    def _gaps(self, seeds: Ints) -> Floats:
        arms = self._arms(seeds)
        return action_gaps(self.setup.problem) if arms is None else arms.max(axis=1, keepdims=True) - arms

    @staticmethod
    def _count_failures(batch: RunBatch, failures: FailureCounts) -> None:
        failures["diverged"] = int((batch.stops == StopReason.DIVERGED).sum())
        failures["cut"] = int((batch.run_state.agent.progress["cut"] > 0).sum())


def _progress(done: float) -> CurveChunk:
    return CurveChunk(0, np.zeros((0, 0)), float(done))
