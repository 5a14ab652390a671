"""One run of a learner that generalises, so that an update may change the estimate of any state."""

from dataclasses import replace

import numpy as np

from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.tabular.episode_run import EpisodeRun


class ApproximateRun(EpisodeRun):
    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        plain = watch._replace(pause_on_policy_change=False)
        if not watch.pause_on_policy_change or self._batch.simulator or self._learner.predicts:
            return self._advance_unwatched(until, plain)
        were_best = self._current_best_actions()
        while True:
            tick = int(self.progress.ticks)
            stop = self._advance_unwatched(until._replace(ticks=min(until.ticks, tick + 1)), plain)
            if stop is not StopReason.REACHED or self.progress.ticks == tick:
                return stop
            if self._current_best_actions() != were_best:
                self.stop = StopReason.BREAKPOINT
                return self.stop

    def snapshot(self) -> Snapshot:
        """It has an answer for every state, visited or not."""
        snapshot = super().snapshot()
        if snapshot.tables is None or not self._generalises:
            return snapshot
        tables = replace(snapshot.tables, known=np.ones_like(snapshot.tables.known), pair_known=None)
        return replace(snapshot, tables=tables)

    @property
    def _generalises(self) -> bool:
        return True

    def _advance_unwatched(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        """Advance without watching for a change of policy."""
        return super().advance(until, watch)

    def _current_best_actions(self) -> bytes:
        self._refresh()
        return self._best_actions().tobytes()
