"""The one loop that every planner runs in. Each tick backs up one state.

A planner brings two rules:
- `back_up(table, plan, state)` gives the state's new value, from the action values that the loop has just worked out.
- `settled(plan)` is asked after each sweep whether the work is done.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.action_selection import best_actions_changed, pairs_of
from rlsim.algorithms.engine.allocator import record_dtype
from rlsim.algorithms.engine.episode_loop import TOO_LARGE, LoopOptions
from rlsim.core.arrays import Flags, Floats, Ints, Record
from rlsim.core.progress import RunLimit, StopReason
from rlsim.mdp.table import Table
from rlsim.numerics.jit import at, kernel, rule
from rlsim.numerics.nested_arrays import row

# Action values this close, relative to their size, are tied: the rest is rounding.
TIE = 1e-9

SWEEP_PROGRESS = record_dtype(
    ticks=np.int64,
    sweeps=np.int64,
    phases=np.int64,
    place=np.int64,  # in the order of the sweep
    fresh_sweeps=np.int64,  # since the start or the last edit
    phase_sweeps=np.int64,
    residual=float,  # the largest change in this sweep
    largest=float,  # the largest value in it
    changes=np.int64,  # states whose policy it changed
    improvements=np.int64,  # that changed the policy
    edited_at=np.int64,  # the tick at which the world last changed
    stale=bool,  # an edit fell inside this sweep, so it says nothing about convergence
    evaluated=bool,  # the last evaluation ended by converging
    converged=bool,
)
BACKUP = record_dtype(tick=np.int64, state=np.int64, old=float, new=float, phase=np.int64, switched=bool)


class PlannerState(NamedTuple):
    values: Floats  # per state, as are the next two
    previous: Floats  # the values when this sweep began
    visits: Ints
    q: Floats  # per pair, as its state's last backup found it
    policy: Floats
    policy_history: Ints  # per pair, or empty: bit k is set if the policy took it before improvement k
    log: Floats  # [bin, 0]: sums of residuals
    settings: Record
    progress: Record
    last_update: Record


BackUp = Callable[[Table, PlannerState, int], float]
Settled = Callable[[PlannerState], bool]
SweepLoop = Callable[[Table, Ints, PlannerState, RunLimit, LoopOptions, Flags], int]


def sweep_loop(back_up: BackUp, settled: Settled) -> SweepLoop:
    @kernel
    def advance(
        table: Table, order: Ints, run_state: PlannerState, until: RunLimit, options: LoopOptions, were_best: Flags
    ) -> int:
        plan = row(run_state, 0)
        progress, last = plan.progress, plan.last_update
        source = plan.values if plan.settings.sweep.in_place else plan.previous
        while _stop_reason(plan) == StopReason.REACHED:
            if progress.ticks >= until.ticks or progress.sweeps >= until.sweeps or progress.phases >= until.phases:
                break
            if progress.place == 0:
                _begin_sweep(plan)
            state = order[at(progress.place)]
            _look_ahead(table, plan, state, source)
            progress.ticks += 1
            last.tick, last.state, last.old, last.phase = progress.ticks, state, plan.values[state], progress.phases
            plan.values[state] = last.new = back_up(table, plan, state)
            plan.visits[state] += 1
            progress.residual, progress.largest = (
                max(progress.residual, abs(last.new - last.old)),
                max(progress.largest, abs(last.new)),
            )
            progress.place += 1
            if progress.place == len(order):
                _end_sweep(plan, options)
                progress.converged = settled(plan)
            if state == options.watched:
                return StopReason.BREAKPOINT.value
            if len(were_best) > 0 and best_actions_changed(table, plan.q, were_best, state, TIE):
                return StopReason.BREAKPOINT.value
        return _stop_reason(plan).value

    return advance


@rule
def has_converged(plan: PlannerState) -> bool:
    """Δ < θ, or Δ is as small as floating point lets it be."""
    return not plan.progress.stale and bool(
        plan.progress.residual < max(plan.settings.theta, 1e-15 * plan.progress.largest)
    )


@rule
def expected_value(table: Table, plan: PlannerState, state: int) -> float:
    """Σ π(a | s) Q(s, a)"""
    first, end = pairs_of(table, state)
    total = 0.0
    for pair in range(first, end):
        total += plan.policy[pair] * plan.q[pair]
    return total


@rule
def _look_ahead(table: Table, plan: PlannerState, state: int, values: Floats) -> None:
    """Q(s, a) ← Σ p(s′, r | s, a) [r + γ V(s′)], for each action."""
    first, end = pairs_of(table, state)
    for pair in range(first, end):
        total = 0.0
        for outcome in range(np.int64(table.first_outcome[pair]), np.int64(table.first_outcome[pair + 1])):
            next_value = 0.0 if table.ends[outcome] else values[table.next_state[outcome]]
            total += table.probability[outcome] * (table.reward[outcome] + plan.settings.gamma * next_value)
        plan.q[pair] = total


@rule
def _stop_reason(plan: PlannerState) -> StopReason:
    if plan.progress.converged:
        return StopReason.CONVERGED
    if not abs(plan.last_update.new) < TOO_LARGE:
        return StopReason.DIVERGED
    return StopReason.EXHAUSTED if plan.progress.fresh_sweeps >= plan.settings.max_sweeps else StopReason.REACHED


@rule
def _begin_sweep(plan: PlannerState) -> None:
    plan.progress.residual, plan.progress.largest, plan.progress.changes, plan.progress.stale = 0.0, 0.0, 0, False
    for state in range(len(plan.values)):
        plan.previous[state] = plan.values[state]


@rule
def _end_sweep(plan: PlannerState, options: LoopOptions) -> None:
    progress = plan.progress
    plan.log[progress.sweeps >> options.log_shift, 0] += progress.residual
    progress.place = 0
    progress.sweeps += 1
    progress.fresh_sweeps += 1
    progress.phase_sweeps += 1


@rule
def record_policy(table: Table, plan: PlannerState, state: int) -> None:
    """Note the state's actions before they are improved, so that each policy can be drawn afterwards."""
    number = plan.progress.phases // 2
    if len(plan.policy_history) and number < 63:
        first, end = pairs_of(table, state)
        for pair in range(first, end):
            if plan.policy[pair] > 0:
                plan.policy_history[pair] |= 1 << number
