"""Running a comparison on all cores. Its numbers do not depend on how many there are."""

import os
import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from itertools import islice
from threading import Event

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.runs.compare.changing_world import ChangingWorldRunner, moving_optima, needs_single_runs
from rlsim.runs.compare.labels import axis_title, comparison_conditions, curve_labels
from rlsim.runs.compare.points import measured_counts, scored_at_end
from rlsim.runs.compare.running_statistics import RunningStatistics
from rlsim.runs.compare.seed_block import FailureCounts, SeedBlockRunner
from rlsim.runs.compare.spec import ComparedCurve, ComparisonResult, ConfidenceBand, CurveComparison
from rlsim.runs.compare.updates_to_optimal import UpdatesRunner
from rlsim.runs.compare.validation import check_comparison, shared_optimum, study_optima
from rlsim.runs.compare.variants import competitor_setups
from rlsim.runs.metrics import count_name, metric_title
from rlsim.runs.setup import RunSetup
from rlsim.worlds.changes import PLANS_FOR_THE_START

_REPORT_SECONDS = 0.04
_MAX_NOTED_CURVES = 3  # the failures of more are summed up together


@dataclass
class _CompetitorTotals:
    """One algorithm with one set of parameters, and the statistics of its finished blocks."""

    runner: SeedBlockRunner
    runs: int
    statistics: RunningStatistics
    failures: FailureCounts = field(default_factory=FailureCounts)


@dataclass
class _BlockJob:
    competitor: _CompetitorTotals
    seeds: Ints
    done: float = 0
    failures: FailureCounts = field(default_factory=FailureCounts)


def compare(
    setup: RunSetup, comparison: CurveComparison, threads: int | None = None
) -> Generator[ComparisonResult, None, None]:
    """Yield results over ever more runs, the last with progress 1. Closing the generator stops the work.

    `setup` gives the world, the first seed and the options; the algorithms are the comparison's.
    """
    groups = competitor_setups(setup, comparison)
    check_comparison(groups, comparison)
    points = 1 if comparison.studies else len(measured_counts(comparison))
    runs = 1 if comparison.sweeps else comparison.runs  # a planner has no randomness to average
    table = [
        [_CompetitorTotals(_runner(each, comparison), runs, RunningStatistics(points)) for each in group]
        for group in groups
    ]
    competitors = [competitor for group in table for competitor in group]
    result, began = _before_any_run(setup, groups, comparison), time.perf_counter()
    stage_notes = [PLANS_FOR_THE_START] if comparison.unit == "sweeps" and setup.varies else []
    for progress, merged in _work(competitors, comparison, threads or os.cpu_count() or 1):
        if merged:
            found = (_band(curve, group, comparison) for curve, group in zip(comparison.curves, table, strict=True))
            bands = tuple(band for band in found if band)
            result = replace(result, bands=bands, notes=(*stage_notes, *_notes(bands, comparison)))
        seconds_left = (time.perf_counter() - began) * (1 - progress) / max(progress, 1e-12)
        yield replace(result, progress=progress, seconds_left=seconds_left)


def _runner(setup: RunSetup, comparison: CurveComparison) -> SeedBlockRunner:
    if comparison.metric == "updates-to-optimal":
        return UpdatesRunner(setup, comparison)
    return (ChangingWorldRunner if needs_single_runs(setup, comparison) else SeedBlockRunner)(setup, comparison)


def _before_any_run(setup: RunSetup, groups: list[list[RunSetup]], comparison: CurveComparison) -> ComparisonResult:
    setups = [each for group in groups for each in group]
    best, is_one_world = shared_optimum(setups, comparison), all(each.subject is setup.subject for each in setups)
    optima = moving_optima(setups, comparison) if is_one_world else ()
    return ComparisonResult(
        comparison,
        bands=(),
        title=metric_title(comparison.metric, comparison.unit == "steps" or setup.problem.dynamics.is_bandit),
        x_label=", ".join(dict.fromkeys(study.parameter for study in comparison.studies))
        or count_name(groups[0][0], comparison.unit),
        optimum=best,
        progress=0,
        seconds_left=0,
        notes=(),
        conditions=comparison_conditions(setup, comparison),
        optima=optima or (study_optima(groups, comparison) if best is None else ()),
        labels=curve_labels(comparison, setup.subject),
        axis_title=axis_title(comparison, setup.subject),
    )


def _work(
    competitors: list[_CompetitorTotals], comparison: CurveComparison, threads: int
) -> Iterator[tuple[float, bool]]:
    """Run the blocks, merging them in a fixed order. Yields the progress, and whether any were merged since last."""
    waiting, cancelled = _blocks(competitors), Event()
    running: deque[tuple[_BlockJob, Future[RunningStatistics]]] = deque()
    total, finished, merged = sum(competitor.runs for competitor in competitors), 0, False
    report_at, reported = time.perf_counter() + _REPORT_SECONDS, False
    with ThreadPoolExecutor(threads, "rlsim-compare") as pool:
        try:
            while finished < total:
                for block in islice(waiting, 2 * threads - len(running)):
                    running.append((block, pool.submit(_run, block, comparison, cancelled)))
                if wait([running[0][1]], max(0, report_at - time.perf_counter())).done:
                    block, future = running.popleft()
                    block.competitor.statistics.merge(future.result())
                    block.competitor.failures += block.failures
                    finished, merged = finished + len(block.seeds), True
                first_curves = not reported and all(competitor.statistics.runs for competitor in competitors)
                if (first_curves or time.perf_counter() >= report_at) and finished < total:
                    reported |= first_curves
                    under_way = sum(block.done * len(block.seeds) for block, _ in running)
                    yield min((finished + under_way) / total, 1 - 1e-9), merged
                    report_at, merged = time.perf_counter() + _REPORT_SECONDS, False
        finally:
            cancelled.set()
    yield 1.0, True


def _blocks(competitors: list[_CompetitorTotals]) -> Iterator[_BlockJob]:
    """The blocks, each for the competitor with the fewest runs begun, so that all the curves improve together."""
    begun = [0] * len(competitors)
    while (first := min(begun)) < competitors[0].runs:
        index = begun.index(first)
        competitor = competitors[index]
        begun[index] = min(first + competitor.runner.block_size(first), competitor.runs)
        seed = competitor.runner.setup.options.seed
        yield _BlockJob(competitor, np.arange(first, begun[index], dtype=np.uint64) + np.uint64(seed))


def _run(block: _BlockJob, comparison: CurveComparison, cancelled: Event) -> RunningStatistics:
    statistics, overall = RunningStatistics(len(block.competitor.statistics.mean)), np.zeros((len(block.seeds), 1))
    chunks = block.competitor.runner.block(block.seeds, block.failures)
    while not cancelled.is_set() and (chunk := next(chunks, None)):
        block.done = chunk.done
        if chunk.values.size and comparison.studies:
            overall = _overall(overall, chunk.values, comparison)
            statistics = RunningStatistics(1)
            statistics.set(0, overall)
        elif chunk.values.size:
            statistics.set(chunk.first, chunk.values)
    return statistics


def _overall(so_far: Floats, values: Floats, comparison: CurveComparison) -> Floats:
    """One number for each run: its mean over all its points, or its last."""
    if scored_at_end(comparison):
        return values[:, -1:]
    with np.errstate(invalid="ignore"):
        return np.asarray(so_far + values.sum(axis=1, keepdims=True) / len(measured_counts(comparison)))


def _band(curve: ComparedCurve, group: list[_CompetitorTotals], comparison: CurveComparison) -> ConfidenceBand | None:
    begun = [competitor for competitor in group if competitor.statistics.runs]
    if not begun:
        return None
    x = comparison.studies[curve.row].values[: len(begun)] if comparison.studies else measured_counts(comparison)
    statistics = RunningStatistics.joined([each.statistics for each in begun])
    left_out = 1 - statistics.count / np.array([each.statistics.runs for each in begun])
    failures = sum((each.failures for each in begun), FailureCounts())
    counts = statistics.runs, failures["diverged"], failures["cut"], failures["unfinished"]
    return ConfidenceBand(curve.label, np.array(x, float), *statistics.interval(), left_out, *counts)


def _notes(bands: tuple[ConfidenceBand, ...], comparison: CurveComparison) -> tuple[str, ...]:
    fate = "are left out" if comparison.studies else "count only until they did"
    notes = _failure_notes(bands, [band.diverged for band in bands], f"diverged, and {fate}")
    for band in bands:
        if band.left_out.any() and not band.diverged:
            shares = f"up to {band.left_out.max():.0%} of runs ({band.left_out[-1]:.0%} at the end)"
            notes.append(f"{band.label}: {shares} have no finite value; the mean is that of the others.")
    never = "never had an optimal policy, so the true mean is higher"
    notes += _failure_notes(bands, [band.unfinished for band in bands], never)
    return (*notes, *_failure_notes(bands, [band.cut for band in bands], "had episodes cut short"))


def _failure_notes(bands: tuple[ConfidenceBand, ...], counts: list[int], what: str) -> list[str]:
    failed = [(band, count) for band, count in zip(bands, counts, strict=True) if count]
    if len(failed) > _MAX_NOTED_CURVES:
        return [f"{sum(counts):,} of {sum(band.runs for band in bands):,} runs {what}."]
    return [f"{band.label}: {count:,} of {band.runs:,} runs {what}." for band, count in failed]
