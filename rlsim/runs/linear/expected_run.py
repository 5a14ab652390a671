"""One run of a linear prediction method in expectation: each sweep makes the mean of its updates."""

import math
from typing import Any, NamedTuple, Self, cast

import numpy as np

from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.episode_loop import TOO_LARGE
from rlsim.algorithms.linear.expectation import PredictionProblem
from rlsim.algorithms.linear.function import LinearFunction
from rlsim.algorithms.linear.learner import EXPECTED_PSEUDOCODE, ExpectedPrediction
from rlsim.core.arrays import Floats, Record
from rlsim.core.errors import InputError
from rlsim.core.explanation import Equation, Explanation, Term, TermRole, TextTable, format_number
from rlsim.core.phrases import count_phrase
from rlsim.core.progress import NEVER, Breakpoints, RunLimit, StopReason
from rlsim.numerics.nested_arrays import row
from rlsim.numerics.schedules import ParsedSchedule, parse_schedule, scheduled
from rlsim.runs.linear.task import task_of
from rlsim.runs.linear.weights import (
    carry_weights,
    divergence_advice,
    outdated_weights,
    refuse_starting_table,
)
from rlsim.runs.metrics import with_own_starts
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import LearnedTables, LearningCurve, Snapshot
from rlsim.runs.tabular.kernel_run import KernelRun

MAX_SWEEPS = 100_000  # of a run that is given no length

_SETTLED, _TINY = 1e-13, 1e-100  # a mean update this small beside its terms is rounding, and this small is nothing
_ROWS_LISTED = 64


class _SweepState(NamedTuple):
    weights: Floats
    second: Floats  # TDC's v, and otherwise empty
    before: Floats  # w before the last sweep
    direction: Floats  # b − A w, in the last sweep
    progress: Record
    last_update: Record


class ExpectedRun(KernelRun):
    def __init__(self, setup: RunSetup, measured: bool = True) -> None:
        refuse_starting_table(setup)
        method, parameters = cast(ExpectedPrediction, setup.choice.algorithm).sampled, setup.choice.parameters
        mdp, self._policy, behaviour = setup.problem.mdp, setup.given_policy(), setup.behaviour_policy()
        self._features = features = method.features(parameters, mdp)
        acting = self._policy if behaviour is None else behaviour
        self._update = method.expected(
            PredictionProblem(with_own_starts(setup), features, self._policy, acting), parameters
        )
        self._size_of_a = np.linalg.norm(self._update.a)
        self._parameters = method.settled(task_of(setup, features))
        step_sizes = (getattr(self._parameters, name, 1.0) for name in ("alpha", "beta"))  # LSTD takes the whole step
        self._alpha, self._beta = (ParsedSchedule(*parse_schedule(each)) for each in step_sizes)
        allocator, count = Allocator(mdp, np.zeros(1, int)), features.count
        state = _SweepState(
            allocator.kept("weights", count, fill=parameters.first_weights(features)),  # type: ignore[attr-defined]
            allocator.kept("second-weights", len(self._update.b) - count),
            allocator.buffer(count),
            allocator.buffer(count),
            allocator.buffer(dtype=record_dtype(ticks=int, sweeps=int, residual=float)),
            allocator.record(tick=int, alpha=float, settled=bool),
        )
        super().__init__(setup, allocator, state)
        self._state = row(state, 0)
        self.progress, self.last_update = self._state.progress, self._state.last_update

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        state, (a, b), count = self._state, self._update, self._features.count
        sweeps = first = int(self.progress.sweeps)
        last = min(until.ticks, MAX_SWEEPS if until.sweeps == NEVER else until.sweeps)
        both, settled = np.concatenate([state.weights, state.second]), bool(self.last_update.settled)
        rates, size, scales = np.empty(len(both)), math.sqrt(both @ both), (self._size_of_a, np.linalg.norm(b))
        with np.errstate(over="ignore", invalid="ignore"):
            while sweeps < last and size < TOO_LARGE and not settled:
                rates[:count], rates[count:] = scheduled(self._alpha, sweeps), scheduled(self._beta, sweeps)
                before, direction = both, b - a @ both
                both, sweeps = before + rates * direction, sweeps + 1
                size = math.sqrt(both @ both)
                settled = (
                    size < TOO_LARGE
                    and math.sqrt(direction @ direction) < _SETTLED * (scales[0] * size + scales[1]) + _TINY
                )
        if sweeps > first:
            state.weights[:], state.second[:] = both[:count], both[count:]
            state.before[:], state.direction[:] = before[:count], direction[:count]
            self.progress.ticks = self.progress.sweeps = self.last_update.tick = sweeps
            self.progress.residual = np.abs(state.weights - state.before).max()
            self.last_update.alpha, self.last_update.settled = rates[0], settled
        if not size < TOO_LARGE:
            self.stop = StopReason.DIVERGED
        elif settled or (until.sweeps == NEVER and sweeps >= MAX_SWEEPS):
            self.stop = StopReason.CONVERGED if settled else StopReason.EXHAUSTED
        else:
            self.stop = StopReason.REACHED
        return self.stop

    def drive(self, action: str, state: str | None) -> None:
        raise InputError("expected updates take no steps, so there is no agent to drive.")

    def _outdated_stores(self, setup: RunSetup) -> tuple[str, ...]:
        return outdated_weights(self.setup, setup)

    def snapshot(self) -> Snapshot:
        mdp, weights = self.mdp, self._state.weights.copy()
        values = np.where(mdp.live, self._features.matrix @ weights, 0)
        visits = mdp.live * int(self.progress.sweeps)
        tables = LearnedTables(values, np.ones(mdp.state_count, bool), visits, self._policy, self._policy)
        function = LinearFunction(self._features, weights, mdp.action_names)
        learned: dict[str, Any] = {"tables": tables, "settings": self._parameters, "function": function}
        return Snapshot(self.setup, self.counts, self.stop, self._message(), self.explanation(), **learned)

    def curves(self) -> dict[str, LearningCurve]:
        return {}

    def _message(self) -> str:
        sweeps = int(self.progress.sweeps)
        return {
            StopReason.DIVERGED: f"The weights diverged at sweep {sweeps:,}. {divergence_advice(self.setup)}",
            StopReason.CONVERGED: f"The weights have settled after {count_phrase(sweeps, 'sweep')}.",
            StopReason.EXHAUSTED: f"The weights are still changing after {count_phrase(sweeps, 'sweep')}.",
        }.get(self.stop, "")

    def _explain(self) -> Explanation | None:
        state, alpha = self._state, float(self.last_update.alpha)
        if self.last_update.tick != self.progress.ticks or not self.progress.ticks or self.stop is StopReason.DIVERGED:
            return None
        shown = int(np.abs(state.direction[:_ROWS_LISTED]).argmax())
        symbol = f"w_{{{shown + 1}}}"
        terms = {"w": Term(symbol, state.before[shown], TermRole.UPDATED), "alpha": Term(r"\alpha", alpha)}
        terms["mean"] = Term(f"(b - A w)_{{{shown + 1}}}", state.direction[shown], TermRole.SOURCE)
        equation = Equation(Term(symbol, state.weights[shown], TermRole.UPDATED), "$w + $alpha * $mean", terms)
        numbers = np.column_stack([state.before, state.direction, alpha * state.direction])[:_ROWS_LISTED].tolist()
        rows = tuple((str(i), *map(format_number, each)) for i, each in enumerate(numbers, 1))
        sentence = f"Sweep {self.progress.sweeps:,}: each weight moves by the mean of the updates that sampling makes."
        listing = TextTable(("i", "w", "b − A w", "change"), rows, shown)
        return Explanation(sentence, len(EXPECTED_PSEUDOCODE) - 1, equation, listing=listing)

    def _new_run(self, setup: RunSetup) -> Self:
        return type(self)(setup)

    def _can_continue_in(self, other: Self) -> bool:
        return True

    def _adjust_to_edit(self, earlier: Self) -> None:
        self.last_update.settled = False
        carry_weights(earlier._stores, earlier._features, self._stores, self._features, self.setup)
