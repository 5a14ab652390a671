"""Optimizers racing down one landscape, as a run that can be played, explained and rewound.

The paths are worked out whole whenever the setup changes, so the only state is the step being looked at.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlsim.core.algorithm import AlgorithmChoice
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.explanation import Explanation, Term, TermRole, TextTable, format_number
from rlsim.core.progress import Breakpoints, ProgressCallback, RunCounts, RunLimit, StopReason
from rlsim.optimization.landscapes.descent import DescentEnd, DescentLog, DescentPath
from rlsim.optimization.landscapes.model import Landscape
from rlsim.optimization.optimizers.base import Terms
from rlsim.optimization.optimizers.catalogue import optimizer_named
from rlsim.runs.race.paths import RacePath, RaceResult, run_race
from rlsim.runs.run import Checkpoint
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries, LearningCurve, Snapshot

# A logarithmic axis cannot show 0, and thirty decades of rounding error would squash the race.
_LOWEST_PLOTTED = 1e-12
_WORTH_A_LOG_AXIS = 30
_RUN_AWAY = 20
_SYMBOLS = {"beta": r"\beta", "beta1": r"\beta_1", "beta2": r"\beta_2"}  # any other parameter goes by its name


@dataclass(frozen=True, eq=False)
class RaceSnapshot:
    """A race's `Snapshot.extra`. The paths never change, so snapshots share them."""

    setup: RunSetup
    result: RaceResult
    step: int

    @cached_property
    def explanations(self) -> tuple[Explanation | None, ...]:
        """The explanation of each optimizer's latest update."""
        lanes = zip(self.result.lanes, self.setup.choices, strict=False)
        return tuple(_explain(self.result.landscape, lane, choice, self.step) for lane, choice in lanes)

    def has_stopped(self, lane: RacePath) -> bool:
        """Whether a path has diverged or met a stopping rule by this step."""
        return lane.path.ending != DescentEnd.OUT_OF_STEPS and self.step >= lane.path.steps + lane.path.diverged


class RaceRun:
    def __init__(self, setup: RunSetup, progress: ProgressCallback | None = None) -> None:
        self.setup, self.result, self._step = setup, run_race(setup, progress), 0

    @property
    def counts(self) -> RunCounts:
        return RunCounts(ticks=self._step, steps=self._step)

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        self._step = max(self._step, min(until.ticks, until.steps, self.result.steps))
        return self._stop()

    def drive(self, action: str, state: str | None) -> None:
        raise InputError("an optimizer cannot be driven by hand. Drag its start instead.")

    def change(self, setup: RunSetup) -> None:
        """Redraw the paths from their start, and stay at the same step."""
        self.result, self.setup = run_race(setup), setup

    def snapshot(self) -> Snapshot:
        race = RaceSnapshot(self.setup, self.result, self._step)
        stopped = [lane for lane in self.result.lanes if race.has_stopped(lane)]
        message = " ".join(f"{lane.label} {lane.path.outcome}." for lane in stopped)
        return Snapshot(self.setup, self.counts, self._stop(), message, race.explanations[0], extra=race)

    def curves(self) -> dict[str, LearningCurve]:
        losses = [_worth_plotting(lane.path) for lane in self.result.lanes]
        lowest, highest = min(map(np.min, losses)), max(map(np.max, losses))
        log = bool(lowest >= 0 and highest > _WORTH_A_LOG_AXIS * lowest)
        floor = _LOWEST_PLOTTED * min(1.0, highest) if log else -np.inf
        series = []
        for loss, lane in zip(losses, self.result.lanes, strict=True):
            so_far = np.maximum(loss[: self._step + 1], floor)
            series.append(CurveSeries(np.arange(len(so_far), dtype=float), so_far, lane.label))
        return {"loss": LearningCurve("Loss", "step", tuple(series), log=log)}

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.setup, self.counts, {})

    def restore(self, checkpoint: Checkpoint) -> None:
        if checkpoint.setup is not self.setup:
            self.change(checkpoint.setup)
        self._step = checkpoint.counts.steps

    def _stop(self) -> StopReason:
        if self._step < self.result.steps:
            return StopReason.REACHED
        paths = [lane.path for lane in self.result.lanes]
        if all(path.diverged for path in paths):
            return StopReason.DIVERGED
        out_of_steps = any(path.ending == DescentEnd.OUT_OF_STEPS for path in paths)
        return StopReason.EXHAUSTED if out_of_steps else StopReason.CONVERGED


def _worth_plotting(path: DescentPath) -> Floats:
    """A path's losses. A diverging path's are cut off once they are large, so that they do not flatten the others."""
    away = np.abs(path.loss - path.loss[0]) > _RUN_AWAY * max(1.0, abs(path.loss[0]))
    return path.loss[: away.argmax() + 1] if path.diverged and away.any() else path.loss


def _explain(landscape: Landscape, lane: RacePath, choice: AlgorithmChoice, step: int) -> Explanation | None:
    """One update: in full for the first parameter, and only its last line for the second."""
    optimizer, path = optimizer_named(choice.algorithm.name), lane.path
    last_line = len(optimizer.pseudocode) - 1
    if step == 0:
        return None
    if step > path.steps:
        return Explanation(f"{lane.label} {path.outcome}.", last_line)
    *working, equation = optimizer.equations(update_terms(path.trace, choice, step, landscape.axes, 0))
    *_, second = optimizer.equations(update_terms(path.trace, choice, step, landscape.axes, 1))
    points = len(landscape.data.points) if landscape.data else 0
    batch = f" on {path.batch} of the {points} points" if path.batch < points else ""
    noise = ", with noise" if landscape.noise else ""
    return Explanation(
        f"{lane.label}, step {step}: ∇L is the gradient at {_pair(path.trace, step - 1)}{batch}{noise}.",
        last_line,
        equation,
        (*working, second),
        before=equation.terms["theta"].value,
        listing=_listing(path.trace, step, landscape.axes, optimizer.keeps),
        note=f"Now at {_pair(path.trace, step)}, where the loss is "
        f"{format_number(path.loss[step])}; it was {format_number(path.loss[step - 1])}.",
    )


def _pair(trace: DescentLog, step: int) -> str:
    return f"({format_number(trace.theta[step, 0])}, {format_number(trace.theta[step, 1])})"


def update_terms(trace: DescentLog, choice: AlgorithmChoice, step: int, axes: tuple[str, str], axis: int) -> Terms:
    """The numbers that one step used and made, for one of the two parameters."""
    given = dict(choice.parameters) | {"lr": float(trace.lr[step])}  # which may follow a schedule
    terms = {name: Term(_SYMBOLS.get(name, rf"\mathrm{{{name}}}"), value) for name, value in given.items()}
    terms["t"] = Term("t", step)
    terms["g"] = Term(r"\nabla L", float(trace.gradient[step, axis]), TermRole.SOURCE)
    for name, symbol, role in (("theta", axes[axis], TermRole.UPDATED), ("m", "M", None), ("s", "S", None)):
        before, after = getattr(trace, name)[step - 1 : step + 1, axis].tolist()
        terms[name], terms[f"new_{name}"] = Term(symbol, before, role), Term(symbol, after, role)
    return terms


def _listing(trace: DescentLog, step: int, axes: tuple[str, str], keeps: str) -> TextTable:
    columns = {"∇L": trace.gradient} | {name: {"M": trace.m, "S": trace.s}[name] for name in keeps}
    rows = [(axis, *(format_number(column[step, i]) for column in columns.values())) for i, axis in enumerate(axes)]
    return TextTable(("θ", *columns), tuple(rows), current=0)
