"""The checkpoints that a timeline goes back to, within a fixed amount of memory."""

from bisect import bisect_right
from typing import NamedTuple

from rlsim.core.subject import Capability
from rlsim.runs.run import Checkpoint

BUDGET = 48 * 2**20
_SHARE_FOR_EDITS = 0.6  # edits cannot be thinned, and must leave room for the checkpoints that make Back quick
_KEPT_NEAR_PLAYHEAD = 8
_OVERHEAD = 4_000  # of a checkpoint's Python objects


class _HistoryEntry(NamedTuple):
    checkpoint: Checkpoint
    edit: bool  # the run was changed here, so no replay from further back can reach this or what follows

    @property
    def tick(self) -> int:
        return self.checkpoint.counts.ticks


class CheckpointHistory:
    def __init__(self, first: Checkpoint, budget: int = BUDGET) -> None:
        self._entries = [_HistoryEntry(first, edit=True)]
        self._budget = budget
        self.size = _total_size(self._entries)

    @property
    def begin(self) -> int:
        return self._entries[0].tick

    def before(self, tick: int) -> Checkpoint:
        """The latest checkpoint at or before a tick."""
        return self._entries[self._index_after(tick) - 1].checkpoint

    def next_edit(self, tick: int) -> Checkpoint | None:
        """The first edit after a tick."""
        return next((entry.checkpoint for entry in self._entries[self._index_after(tick) :] if entry.edit), None)

    def add(self, checkpoint: Checkpoint) -> None:
        tick = checkpoint.counts.ticks
        if self.before(tick).counts.ticks != tick:
            self._entries.insert(self._index_after(tick), _HistoryEntry(checkpoint, edit=False))
            self.size += _size(checkpoint)
            self._thin(tick)

    def branch(self, checkpoint: Checkpoint) -> None:
        """Record an edit, which replaces all that came after it."""
        tick = checkpoint.counts.ticks
        self._entries[self._index_after(tick - 1) :] = [_HistoryEntry(checkpoint, edit=True)]
        self.size = _total_size(self._entries)
        self._thin(tick)

    def _index_after(self, tick: int) -> int:
        return bisect_right(self._entries, tick, key=lambda entry: entry.tick)

    def _thin(self, playhead: int) -> None:
        if self.size <= self._budget:
            return
        self._forget_early_edits(playhead)
        spacing = max(1, (self._entries[-1].tick - self.begin) // len(self._entries))
        near = _KEPT_NEAR_PLAYHEAD
        while self.size > 0.8 * self._budget and not all(entry.edit for entry in self._entries):
            self._space_out(spacing, self._index_after(playhead), near)
            spacing, near = spacing * 3 // 2 + 1, near - 1

    def _forget_early_edits(self, playhead: int) -> None:
        """Drop the earliest history if the edits alone exceed their share of the budget."""
        edits = [entry for entry in self._entries if entry.edit]
        while len(edits) > 1 and edits[1].tick <= playhead and _total_size(edits) > _SHARE_FOR_EDITS * self._budget:
            del edits[0]
        del self._entries[: self._index_after(edits[0].tick - 1)]
        self.size = _total_size(self._entries)

    def _space_out(self, spacing: int, playhead: int, near: int) -> None:
        spaced: list[_HistoryEntry] = []
        for place, entry in enumerate(self._entries):
            if entry.edit or playhead - near <= place < playhead or entry.tick - spaced[-1].tick >= spacing:
                spaced.append(entry)
        self._entries = spaced
        self.size = _total_size(self._entries)


def _total_size(entries: list[_HistoryEntry]) -> int:
    """The bytes that these entries hold, with each earlier world and exact answer that an edit keeps alive."""
    setups = [entry.checkpoint.setup for entry in entries if entry.edit]
    tables = {id(each.problem): each.problem.mdp.table for each in setups if each.subject.has(Capability.TABLE)}
    worlds = [2 * sum(array.nbytes for array in table) for table in tables.values()]
    return sum(_size(entry.checkpoint) for entry in entries) + sum(worlds[:-1])


def _size(checkpoint: Checkpoint) -> int:
    return _OVERHEAD + checkpoint.elsewhere + sum(array.nbytes for array in checkpoint.arrays.values())
