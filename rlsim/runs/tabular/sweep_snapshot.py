"""What a planner's snapshot holds beyond its tables: the last sweep's values, and the backup of any state."""

from dataclasses import dataclass

import numpy as np

from rlsim.algorithms.engine.bellman_backup import BackupRecord
from rlsim.algorithms.engine.planner import Planner
from rlsim.algorithms.engine.sweep_loop import PlannerState
from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.explanation import Explanation
from rlsim.core.number_phrases import subscripted
from rlsim.core.phrases import count_phrase
from rlsim.mdp.table import MDP


@dataclass(frozen=True, eq=False)
class SweepSnapshot:
    planner: Planner
    mdp: MDP
    order: Ints  # of the states in a sweep
    plan: PlannerState  # a copy

    @property
    def is_outdated(self) -> bool:
        """Whether the world has changed since the last backup, so that the values belong to an earlier one."""
        return bool(self.plan.progress.edited_at == self.plan.progress.ticks > 0)

    @property
    def has_previous(self) -> bool:
        """Whether a sweep is under way or has just ended. Otherwise the next sweep's input is the present values."""
        return bool(self.plan.progress.place > 0 or self.plan.last_update.tick == self.plan.progress.ticks > 0)

    @property
    def k(self) -> int:
        """The index of the values Vₖ, which during a sweep are partly written."""
        return int(self.plan.progress.sweeps + (self.plan.progress.place > 0))

    @property
    def previous(self) -> tuple[str, Floats]:
        """The title and the values that the sweep began with."""
        k, values = (self.k - 1, self.plan.previous) if self.has_previous else (self.k, self.plan.values)
        return f"{subscripted('V', k)}, before sweep {k + 1:,}", values

    @property
    def improvements(self) -> int | None:
        """How often an improvement has changed the policy. None for a planner that makes no improvements."""
        return int(self.plan.progress.improvements) if self.planner.phases else None

    @property
    def title(self) -> str:
        progress, name = self.plan.progress, subscripted("V", self.k)
        if self.is_outdated:
            return f"Out of date: {name} is from before the edit"
        if progress.place:
            stage = f"{progress.place:,} of {len(self.order):,} states done"
        else:
            stage = f"after {count_phrase(self.k, 'sweep')}" if self.k else "the initial values"
        policy = "" if self.improvements is None else f" with {subscripted('π', self.improvements)}"
        return f"{name}{policy}, {stage}"

    def read_from_previous(self, state: int) -> Flags:
        """Per state: whether the latest backup of `state` read the value that it had when the sweep began."""
        earlier = self.order[: int((self.order == state).argmax())]
        found = np.ones(self.mdp.state_count, bool)
        found[earlier] = not self.plan.settings.sweep.in_place
        return found

    def explain(self, state: int) -> Explanation | None:
        """The backup of any state in the sweep that has just ended. None at any other time."""
        plan, progress = self.plan, self.plan.progress
        if progress.place or progress.stale or not self.has_previous or not self.mdp.live[state]:
            return None
        update = plan.last_update.copy()
        update.state, update.old, update.new = state, plan.previous[state], plan.values[state]
        read = np.where(self.read_from_previous(state), plan.previous, plan.values)
        plan = plan._replace(last_update=update)
        record = BackupRecord(self.mdp, state, plan.q, plan.policy, update.new, read.item, plan, is_latest=False)
        return self.planner.explain(record)
