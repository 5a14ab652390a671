"""Running a comparison on all cores. Its numbers do not depend on how many there are."""

import os
import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import islice
from threading import Event

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.runs.comparable import check, entrants, fitting_metrics, optimum
from rlsim.runs.comparison import Band, Compared, Comparison
from rlsim.runs.metrics import METRICS, count_name, title_of
from rlsim.runs.moments import Moments
from rlsim.runs.setup import Setup
from rlsim.runs.trials import Casualties, Trials, counts_of

__all__ = ["compare", "fitting_metrics"]

_REPORT_SECONDS = 0.04


@dataclass
class _Entrant:
    """One algorithm with one set of parameters, and what its finished blocks came to."""

    trials: Trials
    runs: int
    moments: Moments
    casualties: Casualties = field(default_factory=Casualties)


@dataclass
class _Block:
    entrant: _Entrant
    seeds: Ints
    done: float = 0
    casualties: Casualties = field(default_factory=Casualties)


def compare(setup: Setup, comparison: Comparison, threads: int | None = None) -> Generator[Compared, None, None]:
    """Ever sharper results, the last with progress 1. Closing the generator stops the work.

    `setup` gives the world, the first seed and the options; the algorithms are the comparison's.
    """
    groups = entrants(setup, comparison)
    check(groups, comparison)
    points = 1 if comparison.study else len(counts_of(comparison))
    runs = 1 if comparison.sweeps else comparison.runs  # a planner has no luck to average out
    table = [[_Entrant(Trials(each, comparison), runs, Moments(points)) for each in group] for group in groups]
    everyone = [entrant for group in table for entrant in group]
    best, began = optimum([group[0] for group in groups], comparison), time.perf_counter()
    bands: tuple[Band, ...] = ()
    for progress, sharper in _work(everyone, comparison, setup.options.seed, threads or os.cpu_count() or 1):
        if sharper:
            found = (_band(text, group, comparison) for text, group in zip(comparison.algorithms, table, strict=True))
            bands = tuple(band for band in found if band)
        seconds_left = (time.perf_counter() - began) * (1 - progress) / max(progress, 1e-12)
        title = title_of(comparison.metric, comparison.unit == "steps" or setup.problem.mdp.is_bandit)
        x_label = comparison.study.parameter if comparison.study else count_name(groups[0][0], comparison.unit)
        yield Compared(comparison, bands, title, x_label, best, progress, seconds_left, _notes(bands))


def _work(everyone: list[_Entrant], comparison: Comparison, seed: int, threads: int) -> Iterator[tuple[float, bool]]:
    """Run the blocks, merging them in a fixed order. Yields the progress, and whether any were merged since last."""
    waiting, cancelled = _blocks(everyone, seed), Event()
    running: deque[tuple[_Block, Future[Moments]]] = deque()
    total, finished, sharper = sum(entrant.runs for entrant in everyone), 0, False
    report_at, reported = time.perf_counter() + _REPORT_SECONDS, False
    with ThreadPoolExecutor(threads, "rlsim-compare") as pool:
        try:
            while finished < total:
                for block in islice(waiting, 2 * threads - len(running)):
                    running.append((block, pool.submit(_run, block, comparison, cancelled)))
                if wait([running[0][1]], max(0, report_at - time.perf_counter())).done:
                    finished += _merge(*running.popleft())
                    sharper = True
                first_curves = not reported and all(entrant.moments.runs for entrant in everyone)
                if (first_curves or time.perf_counter() >= report_at) and finished < total:
                    reported |= first_curves
                    under_way = sum(block.done * len(block.seeds) for block, _ in running)
                    yield min((finished + under_way) / total, 1 - 1e-9), sharper
                    report_at, sharper = time.perf_counter() + _REPORT_SECONDS, False
        finally:
            cancelled.set()
    yield 1.0, True


def _blocks(everyone: list[_Entrant], seed: int) -> Iterator[_Block]:
    """Always for whoever is furthest behind, so that all the curves sharpen together."""
    begun = [0] * len(everyone)
    while (first := min(begun)) < everyone[0].runs:
        index = begun.index(first)
        entrant = everyone[index]
        begun[index] = min(first + entrant.trials.block_size, entrant.runs)
        yield _Block(entrant, np.arange(first, begun[index], dtype=np.uint64) + np.uint64(seed))


def _run(block: _Block, comparison: Comparison, cancelled: Event) -> Moments:
    moments, overall = Moments(len(block.entrant.moments.mean)), np.zeros((len(block.seeds), 1))
    pieces = block.entrant.trials.block(block.seeds, block.casualties)
    while not cancelled.is_set() and (piece := next(pieces, None)):
        block.done = piece.done
        if piece.values.size and comparison.study:
            overall = _overall(overall, piece.values, comparison)
            moments = Moments(1)
            moments.set(0, overall)
        elif piece.values.size:
            moments.set(piece.first, piece.values)
    return moments


def _overall(so_far: Floats, values: Floats, comparison: Comparison) -> Floats:
    """One number for each run: its mean over all its points, or its last if they are running totals."""
    if METRICS[comparison.metric].cumulative:
        return values[:, -1:]
    with np.errstate(invalid="ignore"):
        return np.asarray(so_far + values.sum(axis=1, keepdims=True) / len(counts_of(comparison)))


def _merge(block: _Block, future: Future[Moments]) -> int:
    entrant = block.entrant
    entrant.moments.merge(future.result())
    entrant.casualties.diverged += block.casualties.diverged
    entrant.casualties.cut += block.casualties.cut
    return len(block.seeds)


def _band(label: str, group: list[_Entrant], comparison: Comparison) -> Band | None:
    begun = [entrant for entrant in group if entrant.moments.runs]
    if not begun:
        return None
    x = np.array(comparison.study.values[: len(begun)]) if comparison.study else counts_of(comparison).astype(float)
    columns = [(*each.moments.interval(), 1 - each.moments.count / each.moments.runs) for each in begun]
    mean, low, high, left_out = map(np.concatenate, zip(*columns, strict=True))
    runs = sum(each.moments.runs for each in begun)
    diverged, cut = sum(each.casualties.diverged for each in begun), sum(each.casualties.cut for each in begun)
    return Band(label, x, mean, low, high, left_out, runs, diverged, cut)


def _notes(bands: tuple[Band, ...]) -> tuple[str, ...]:
    notes = []
    for band in bands:
        if band.diverged:
            notes.append(
                f"{band.label}: {band.diverged:,} of {band.runs:,} runs diverged, and count only until they did."
            )
        elif band.left_out.any():
            shares = f"up to {band.left_out.max():.0%} of runs ({band.left_out[-1]:.0%} at the end)"
            notes.append(f"{band.label}: {shares} have no finite value; the mean is that of the others.")
        if band.cut:
            notes.append(f"{band.label}: {band.cut:,} of {band.runs:,} runs had episodes cut short.")
    return tuple(notes)
