"""The runs of prioritized sweeping, real-time dynamic programming and Monte Carlo tree search."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from rlsim.algorithms.engine.agent import NONE, AgentState
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.algorithms.search.tree import SearchPhase, path_to
from rlsim.core.explanation import Explanation
from rlsim.core.progress import StopReason
from rlsim.runs.search.snapshots import QueueEntry, QueueSnapshot, TreeSnapshot
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.tabular.episode_run import EpisodeRun
from rlsim.runs.tabular.run_batch import RunBatch

_QUEUE_SHOWN = 30


class QueueRun(EpisodeRun):
    def _outdated_stores(self, setup: RunSetup) -> tuple[str, ...]:
        """A model with room for another number of outcomes starts empty, and so does its queue."""
        has_same_room = dict(setup.choice.parameters)["outcomes"] == self._run.agent.settings.outcomes
        return () if has_same_room else ("model-", "priority", "agent.extra.")

    def _adjust_to_edit(self, earlier: Self) -> None:
        super()._adjust_to_edit(earlier)
        if self._run.agent.extra.queue.status.length == 0:
            self.progress.updates_due = 0

    def snapshot(self) -> Snapshot:
        snapshot, agent, tick = super().snapshot(), self._run.agent, self.progress.ticks
        sweeping, priority = agent.extra, agent.extra.queue.priority
        waiting = np.flatnonzero(priority)
        pairs = waiting[np.argsort(-priority[waiting], kind="stable")[:_QUEUE_SHOWN]].tolist()
        front = tuple(QueueEntry(pair, float(priority[pair]), sweeping.queued_at[pair] == tick) for pair in pairs)
        updated = snapshot.explanation and snapshot.explanation.updated
        taken = QueueEntry(updated.pair, sweeping.status.priority) if updated and updated.pair is not None else None
        return replace(snapshot, extra=QueueSnapshot(front, len(waiting), taken, int(agent.pair_visits.sum())))


class RTDPRun(EpisodeRun):
    def snapshot(self) -> Snapshot:
        """A backup finds the value of every action in its state, whichever was taken."""
        snapshot = super().snapshot()
        assert snapshot.tables
        return replace(snapshot, tables=replace(snapshot.tables, pair_known=snapshot.tables.known[self.mdp.state_of]))


class TreeSearchBatch(RunBatch):
    def _agent(self, allocator: Allocator, initial: float) -> AgentState[Any]:
        """The first move needs a search too."""
        agent = super()._agent(allocator, initial)
        agent.progress["updates_due"] = 4 * agent.settings["simulations"]
        return agent


class TreeSearchRun(EpisodeRun):
    batch_class = TreeSearchBatch

    def snapshot(self) -> Snapshot:
        snapshot = super().snapshot()
        return replace(snapshot, extra=self._tree(), agent=snapshot.upcoming if self.progress.ticks else None)

    def _tree(self) -> TreeSnapshot:
        tree, search, rows = self._run.agent.extra, self._run.agent.extra.search, self._batch.run_state.agent.extra
        nodes, edges = rows.nodes[0, : search.node_count].copy(), rows.edges[0, : search.edge_count].copy()
        phase, next_edge = SearchPhase(search.phase), None
        if phase is SearchPhase.SELECTION and search.edge != NONE:
            next_edge = int(search.edge)
        elif phase is SearchPhase.WAITING and len(nodes) and nodes[0]["state"] == self._step(1).state:
            next_edge = int(self._step(1).pair - edges[0]["pair"])
        steps = int(search.roll_out_steps) if phase >= SearchPhase.ROLL_OUT else 0
        return TreeSnapshot(
            nodes,
            edges,
            phase,
            simulation=int(search.simulations) + (SearchPhase.WAITING < phase < SearchPhase.BACKUP),
            simulations=int(self._run.agent.settings.simulations),
            ticks_left=int(self.progress.updates_due),
            path=tuple(path_to(nodes, int(search.leaf))) if phase else (),
            next_edge=next_edge,
            roll_out=tuple(tree.roll_out[:steps].tolist()),
            roll_out_steps=steps,
            roll_out_ended=bool(search.roll_out_ended),
            roll_out_return=float(search.roll_out_return),
        )

    def _explain(self) -> Explanation | None:
        """The first search comes before any move."""
        if self._run.agent.extra.search.node_count == 0 or self.stop is StopReason.DIVERGED:
            return None
        return self._learner.explain(UpdateRecord(self.mdp, self._run.agent, self._step(1)))

    def _adjust_to_edit(self, earlier: Self) -> None:
        """The tree was grown in the world and with the parameters of before, so the search begins again."""
        super()._adjust_to_edit(earlier)
        agent = self._run.agent
        agent.extra.search.phase = agent.extra.search.node_count = agent.extra.search.edge_count = 0
        self.progress.updates_due = 4 * agent.settings.simulations
        self._kept_explanation = -1, None
