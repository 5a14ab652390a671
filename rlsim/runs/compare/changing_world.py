"""Comparisons on a world that changes or drifts, and the exact level that moves with it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import cast

import numpy as np

from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.core.progress import Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.core.subject import Capability
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.sampling import arm_values
from rlsim.runs.binned_log import BINS
from rlsim.runs.compare.points import measured_counts
from rlsim.runs.compare.seed_block import CurveChunk, ExactMetrics, FailureCounts, SeedBlockRunner
from rlsim.runs.compare.spec import CurveComparison
from rlsim.runs.compare.validation import all_predict, stage_optimum
from rlsim.runs.metrics import LOGGED, value_at_start
from rlsim.runs.run import Run
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries
from rlsim.runs.start import start_run
from rlsim.runs.tabular.episode_run import EpisodeRun
from rlsim.worlds.changes import changes_of

_WALKS, _WALK_POINTS = 5_000, 40  # for the mean of the best arm's mean, where the means drift
_NO_POINTS = np.zeros((0, 0))


def needs_single_runs(setup: RunSetup, comparison: CurveComparison) -> bool:
    """Whether each run meets its own world at a given count, which a batch of runs cannot follow."""
    varies = changes_of(setup.subject) or (setup.drift > 0 and comparison.metric not in LOGGED)
    return bool(varies) and setup.choice.algorithm.from_experience


class _ChunkLogger:
    """Advances a run as a `TimeSlicer` asks, and sums its measures for one chunk of counts."""

    def __init__(self, run: EpisodeRun, options: LoopOptions, sums: Floats) -> None:
        self._run, self._options, self._sums = run, options, sums

    @property
    def counts(self) -> RunCounts:
        return self._run.counts

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        return self._run.advance_into(self._sums, until, self._options)


class ChangingWorldRunner(SeedBlockRunner):
    """Runs one seed at a time, just as the window and `run` do, so that all three meet a change alike."""

    def block_size(self, begun: int) -> int:
        return 1

    def block(self, seeds: Ints, failures: FailureCounts) -> Iterator[CurveChunk]:
        is_logged = self._comparison.metric in LOGGED
        run = cast(EpisodeRun, start_run(self.setup.changed(seed=int(seeds[0])), measured=is_logged))
        yield from self._logged_run(run) if is_logged else self._sampled_run(run)
        failures.update(diverged=int(run.stop is StopReason.DIVERGED), cut=int(run.counts.cut > 0))

    def _logged_run(self, run: EpisodeRun) -> Iterator[CurveChunk]:
        sums, unit = np.zeros(BINS), self._comparison.unit

        def advance_to(count: int, options: LoopOptions) -> Iterator[CurveChunk]:
            return self._reach(cast(Run, _ChunkLogger(run, options, sums)), count)

        return self._log_in_chunks(sums[None], advance_to, lambda: np.array([getattr(run.counts, unit)]))

    def _sampled_run(self, run: EpisodeRun) -> Iterator[CurveChunk]:
        """Each point is judged in the world as it is at that point."""
        counts, judges = measured_counts(self._comparison), dict[RunSetup, ExactMetrics]()
        for count in counts:
            yield from self._reach(run, int(count))
            if run.stop is StopReason.DIVERGED:
                break
            snapshot = run.snapshot()
            if (setup := snapshot.setup) not in judges:
                judges[setup] = ExactMetrics(setup, setup.problem.mdp.table.reward[None] if setup.drift else None)
            yield from (self._progress(run) for _ in judges[setup].add_snapshot(self._comparison.metric, snapshot))
        scores = np.concatenate([*(judge.all() for judge in judges.values()), np.full(len(counts), np.nan)])
        yield CurveChunk(0, scores[None, : len(counts)], 1)

    def _reach(self, run: Run, count: int) -> Iterator[CurveChunk]:
        while self._slicer.slice(run, RunLimit(**{self._comparison.unit: count}), Breakpoints()) is StopReason.PAUSED:
            yield self._progress(run)

    def _progress(self, run: Run) -> CurveChunk:
        return CurveChunk(0, _NO_POINTS, getattr(run.counts, self._comparison.unit) / self._comparison.length)


def moving_optima(setups: list[RunSetup], comparison: CurveComparison) -> tuple[CurveSeries, ...]:
    """The optimum as a line, where it is not one number. There are none if it is unknown in any stage of the world."""
    setup, length = setups[0], float(comparison.length)
    is_total = comparison.metric == "cumulative-reward"
    has_line = (setup.varies or is_total) and setup.choice.algorithm.from_experience and not comparison.studies
    if not has_line or not setup.subject.has(Capability.EXACT_ANSWER) or comparison.metric == "optimal-action":
        return ()
    name, steps = (
        "exact" if all_predict(comparison) else "optimal",
        [each.at_step for each in changes_of(setup.subject)],
    )
    by_step = comparison.unit == "steps" or setup.problem.mdp.is_bandit
    edges = [0, *sorted({step for step in steps if step < length or not by_step})]
    stages = [[each.at_step(step + 1) for each in setups] for step in edges]
    levels = [_rate(stage, comparison) if is_total else stage_optimum(stage, comparison) for stage in stages]
    if None in levels or (len(stages) > 1 and (any(stage[0].drift for stage in stages) or (is_total and not by_step))):
        return ()
    if not by_step and not is_total:  # each run meets a change in another episode, so every stage has a level
        names = [f"{name} at first", *(f"{name} after step {step:,}" for step in edges[1:])]
        return tuple(CurveSeries(np.array([0, length]), np.full(2, y), n) for y, n in zip(levels, names, strict=True))
    x, y = np.array([*pairwise([*edges, length])], float).ravel(), np.repeat(np.array(levels, float), 2)
    if setup.drift and not all_predict(comparison):
        x, y = _best_drifting_mean(setup, comparison)
    if is_total:
        y = np.append(0, np.cumsum(np.diff(x) * (y[1:] + y[:-1]) / 2))
    return (CurveSeries(x, y, f"{name} policy" if is_total else name),)


def _rate(setups: list[RunSetup], comparison: CurveComparison) -> float | None:
    """What the optimal policy earns in the long run for each episode, or for each step."""
    setup = setups[0]
    earned = stage_optimum(setups, comparison.changed(metric="return", episodes=comparison.length, steps=None))
    if earned is None or comparison.unit != "steps":
        return earned
    mdp = setup.problem.mdp
    policy = setup.given_policy() if all_predict(comparison) else setup.problem.exact.policy
    try:
        counting = replace(mdp, gamma=1, table=mdp.table._replace(reward=np.ones(len(mdp.table.reward))))
        length = value_at_start(setup, evaluate(counting, policy).values)
    except InputError:
        return None
    return earned / length if np.isfinite(length) else None


def _best_drifting_mean(setup: RunSetup, comparison: CurveComparison) -> tuple[Floats, Floats]:
    """After t steps each mean has moved by a normal of variance t σ². The best mean is averaged over fixed draws."""
    seeds = np.arange(_WALKS, dtype=np.uint64) % np.uint64(comparison.runs) + np.uint64(setup.options.seed)
    arms = arm_values(setup.problem.mdp, seeds)
    moves = setup.drift * np.random.default_rng(0).standard_normal((_WALKS, arms.shape[1]))
    roots = np.linspace(0, np.sqrt(comparison.length), _WALK_POINTS)
    return roots**2, np.array([(arms + root * moves).max(axis=1).mean() for root in roots])
