"""One run of a planner."""

from dataclasses import replace
from typing import Self, cast

import numpy as np

from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.bellman_backup import BackupRecord
from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.algorithms.engine.planner import Planner, PlanningParameters
from rlsim.algorithms.engine.sweep_loop import BACKUP, SWEEP_PROGRESS, TIE, PlannerState
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.explanation import Explanation, format_number
from rlsim.core.phrases import count_phrase
from rlsim.core.progress import Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.mdp.exact.soft import soft_policy
from rlsim.mdp.exact.tie_breaking import tie_broken_policy
from rlsim.mdp.policies import greedy_actions
from rlsim.numerics.nested_arrays import row
from rlsim.numerics.parameter_record import parameter_record
from rlsim.runs.binned_log import BINS, binned
from rlsim.runs.initial_conditions import initial_values, sweep_order
from rlsim.runs.options import SavedRun
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries, LearnedTables, LearningCurve, Snapshot
from rlsim.runs.tabular.greedy_policy import find_greedy_actions
from rlsim.runs.tabular.kernel_run import KernelRun, pausing_state, repair_tables
from rlsim.runs.tabular.run_batch import UNWATCHED
from rlsim.runs.tabular.sweep_snapshot import SweepSnapshot

_AGREES = 1e-6
_OUTDATED = "These values are out of date. Play or Sweep updates them."


class SweepRun(KernelRun):
    def __init__(self, setup: RunSetup, measured: bool = True) -> None:
        """A planner's one curve costs nothing, so it is kept whether the run is `measured` or not."""
        self._planner = cast(Planner, setup.choice.algorithm)
        if setup.options.experience:
            raise InputError(f"{self._planner.name} computes from the model. Choose a learner for typed experience.")
        mdp, parameters = setup.problem.mdp, cast(PlanningParameters, setup.choice.parameters)
        allocator = Allocator(mdp, np.zeros(1, int))
        self._order = sweep_order(mdp, setup.options)
        self._planner_state = PlannerState(
            values=allocator.per_state("values", fill=initial_values(mdp, setup.options, parameters.initial)),
            previous=allocator.buffer(mdp.state_count),
            visits=allocator.per_state("visits", dtype=np.int64),
            q=allocator.per_pair("q"),
            policy=self._starting_policy(setup, allocator),
            policy_history=(
                allocator.per_pair("policy_history", dtype=np.int64)
                if self._planner.phases and mdp.coordinates
                else allocator.buffer(0, dtype=np.int64)
            ),
            log=allocator.kept("log", BINS, 1),
            settings=allocator.given(parameter_record(parameters, gamma=mdp.gamma)),
            progress=allocator.buffer(dtype=SWEEP_PROGRESS),
            last_update=allocator.buffer(dtype=BACKUP),
        )
        super().__init__(setup, allocator, self._planner_state)
        self._plan = row(self._planner_state, 0)
        self.progress, self.last_update = self._plan.progress, self._plan.last_update

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        watching = watch.pause_on_policy_change and not self._planner.predicts
        were_best = greedy_actions(self.mdp, self._plan.q, TIE) if watching else UNWATCHED

        def loop(limit: RunLimit, log_shift: int) -> int:
            options = LoopOptions(log_shift=log_shift, watched=pausing_state(watch))
            return self._planner.loop(self.mdp.table, self._order, self._planner_state, limit, options, were_best)

        return self._advance_logging(loop, until, "sweeps", self._plan.log)

    def drive(self, action: str, state: str | None) -> None:
        raise InputError(
            f"{self._planner.title} has no agent to move. Choose an algorithm that learns from experience."
        )

    def snapshot(self) -> Snapshot:
        phases = self._planner.phases
        phase = phases[self.progress.phases % len(phases)] if phases else ""
        sweep = SweepSnapshot(
            self._planner, self.mdp, self._order, PlannerState._make(each.copy() for each in self._plan)
        )
        message = _OUTDATED if sweep.is_outdated else self._message()
        explanation = None if sweep.is_outdated else self.explanation()
        tables = self._tables(sweep)
        return Snapshot(self.setup, self.counts, self.stop, message, explanation, phase, tables, extra=sweep)

    def curves(self) -> dict[str, LearningCurve]:
        sweeps, _, means = binned(self._plan.log, int(self.progress.sweeps))
        moved = means[:, 0] > 0  # a log axis has no 0
        return {
            "residual": LearningCurve(
                "Largest change in a sweep", "sweep", (CurveSeries(sweeps[moved], means[moved, 0]),), log=True
            )
        }

    def saved(self) -> SavedRun:
        saved, improvements = super().saved(), int(self.progress.improvements)
        return saved.changed(counts=saved.counts | {"improvements": improvements}) if self._planner.phases else saved

    def resume(self, saved: SavedRun) -> None:
        super().resume(saved)
        self.progress.improvements = saved.counts.get("improvements", self.progress.improvements)

    def _starting_policy(self, setup: RunSetup, allocator: Allocator) -> Floats:
        if self._planner.predicts:
            return allocator.given(setup.given_policy()[None])
        if self._planner.regularized:
            return allocator.given(setup.reference_policy()[None])
        return (
            allocator.per_pair("policy", fill=setup.given_policy())
            if self._planner.takes_policy
            else allocator.buffer(0)
        )

    def _tables(self, sweep: SweepSnapshot) -> LearnedTables:
        mdp, plan, planner = self.mdp, sweep.plan, self._planner
        backed_up = plan.visits > 0
        if planner.regularized:
            policy = soft_policy(mdp, plan.q, plan.policy, self.setup.kl)
            arrows = policy * backed_up[mdp.state_of]
        elif planner.predicts or (planner.takes_policy and not self.progress.converged):
            policy = plan.policy
            arrows = policy if planner.predicts else (policy > 0).astype(float)
        else:
            tied = find_greedy_actions(mdp, self._planner_state.q, np.zeros((1, 0), np.int64), floor=1.0).tied[0]
            policy, arrows = tie_broken_policy(mdp, tied, plan.values), tied.astype(float)
            arrows *= backed_up[mdp.state_of]
        known, q_known = np.ones(mdp.state_count, bool), backed_up[mdp.state_of]
        tables = LearnedTables(plan.values, known, plan.visits, policy, arrows, plan.q, q_known)
        history = plan.policy_history if plan.policy_history.size else None
        return replace(tables, title=sweep.title, is_outdated=sweep.is_outdated, policy_history=history)

    def _explain(self) -> Explanation | None:
        fresh = self.last_update.tick == self.progress.ticks > 0 and self.stop is not StopReason.DIVERGED
        return self._planner.explain(BackupRecord.of(self.mdp, self._plan)) if fresh else None

    def _message(self) -> str:
        if not self.stop.final:
            return ""
        how = {
            StopReason.CONVERGED: "Converged",
            StopReason.EXHAUSTED: "Gave up, still changing,",
            StopReason.DIVERGED: "Diverged",
        }
        improved = f"It made {count_phrase(self.progress.improvements, 'policy improvement')}."
        ending = f"{how[self.stop]} after {count_phrase(self.progress.sweeps, 'sweep')}."
        return " ".join(filter(None, [ending, improved if self._planner.phases else "", self._difference()]))

    def _difference(self) -> str:
        """At γ = 1 the book's methods can settle on a wrong answer, or on none."""
        try:
            exact = self.setup.reference().values
        except InputError as error:
            return f"There is no exact answer: {error}"
        errors = np.abs(self._plan.values - exact) / np.maximum(1, np.abs(np.nan_to_num(exact, posinf=1, neginf=1)))
        worst = int(errors.argmax())
        if errors[worst] <= _AGREES:
            return ""
        found, right = format_number(self._plan.values[worst], 6), format_number(exact[worst], 6)
        return f"This differs from the exact answer: {self.mdp.states[worst]} has {found} here, but is worth {right}."

    def _new_run(self, setup: RunSetup) -> Self:
        return type(self)(setup)

    def _can_continue_in(self, other: Self) -> bool:
        return np.array_equal(self._order, other._order)

    def _resume_counts(self, counts: RunCounts) -> None:
        super()._resume_counts(counts)
        # Unless the count was kept, each improvement is taken to have changed the policy, but a stable one's last.
        best = self.mdp.per_state(np.maximum, self._plan.q)
        is_stable = counts.phases % 2 == 0 and np.allclose(best[self.mdp.live], self._plan.values[self.mdp.live])
        self.progress.improvements = max(0, counts.phases // 2 - is_stable)
        is_given = self._planner.predicts or self._planner.regularized
        repair_tables(self.mdp, self._plan.values, np.zeros(0) if is_given else self._plan.policy)

    def _adjust_to_edit(self, earlier: Self) -> None:
        self.progress.converged, self.progress.evaluated, self.progress.fresh_sweeps = False, False, 0
        self.progress.stale = self.progress.place > 0
        self.progress.improvements = earlier.progress.improvements
        self.progress.edited_at = earlier.progress.edited_at if self._has_same_answer(earlier) else self.progress.ticks

    def _has_same_answer(self, other: Self) -> bool:
        is_given = self._planner.predicts or self._planner.regularized
        same_policy = not is_given or np.array_equal(self._plan.policy, other._plan.policy)
        keys = self.mdp.table._fields
        same_table = all(np.array_equal(getattr(self.mdp.table, key), getattr(other.mdp.table, key)) for key in keys)
        return same_policy and same_table and (self.mdp.gamma, self.setup.kl) == (other.mdp.gamma, other.setup.kl)
