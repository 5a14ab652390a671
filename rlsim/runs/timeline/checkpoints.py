"""The checkpoints that a timeline goes back to, within a fixed amount of memory."""

from bisect import bisect_right
from dataclasses import dataclass

from rlsim.runs.run import Checkpoint
from rlsim.worlds.world import WorldSpec

BUDGET = 48 * 2**20
_SHARE_FOR_EDITS = 0.6  # which cannot be thinned, and must leave room for the checkpoints that make Back quick
_KEPT_NEAR_PLAYHEAD = 8
_OVERHEAD = 4_000  # of a checkpoint's Python objects


@dataclass(frozen=True)
class _HistoryEntry:
    checkpoint: Checkpoint
    edit: bool  # the run was changed here, so no replay from further back can reach this or what follows

    @property
    def tick(self) -> int:
        return self.checkpoint.counts.ticks


class CheckpointHistory:
    def __init__(self, first: Checkpoint, budget: int = BUDGET) -> None:
        self._kept = [_HistoryEntry(first, edit=True)]
        self._budget = budget
        self.size = _measure(self._kept)

    @property
    def begin(self) -> int:
        return self._kept[0].tick

    def before(self, tick: int) -> Checkpoint:
        """The latest checkpoint at or before a tick."""
        return self._kept[self._place(tick) - 1].checkpoint

    def next_edit(self, tick: int) -> Checkpoint | None:
        """The first edit after a tick."""
        return next((kept.checkpoint for kept in self._kept[self._place(tick) :] if kept.edit), None)

    def add(self, checkpoint: Checkpoint) -> None:
        tick = checkpoint.counts.ticks
        if self.before(tick).counts.ticks != tick:
            self._kept.insert(self._place(tick), _HistoryEntry(checkpoint, edit=False))
            self.size += _size(checkpoint)
            self._thin(tick)

    def branch(self, checkpoint: Checkpoint) -> None:
        """Record an edit, which replaces all that came after it."""
        tick = checkpoint.counts.ticks
        self._kept[self._place(tick - 1) :] = [_HistoryEntry(checkpoint, edit=True)]
        self.size = _measure(self._kept)
        self._thin(tick)

    def _place(self, tick: int) -> int:
        return bisect_right(self._kept, tick, key=lambda kept: kept.tick)

    def _thin(self, playhead: int) -> None:
        if self.size <= self._budget:
            return
        self._forget_early_edits(playhead)
        spacing = max(1, (self._kept[-1].tick - self.begin) // len(self._kept))
        near = _KEPT_NEAR_PLAYHEAD
        while self.size > 0.8 * self._budget and not all(kept.edit for kept in self._kept):
            self._space_out(spacing, self._place(playhead), near)
            spacing, near = spacing * 3 // 2 + 1, near - 1

    def _forget_early_edits(self, playhead: int) -> None:
        """When the edits alone are too much, the timeline starts later."""
        edits = [kept for kept in self._kept if kept.edit]
        while len(edits) > 1 and edits[1].tick <= playhead and _measure(edits) > _SHARE_FOR_EDITS * self._budget:
            del edits[0]
        del self._kept[: self._place(edits[0].tick - 1)]
        self.size = _measure(self._kept)

    def _space_out(self, spacing: int, playhead: int, near: int) -> None:
        spaced: list[_HistoryEntry] = []
        for place, kept in enumerate(self._kept):
            if kept.edit or playhead - near <= place < playhead or kept.tick - spaced[-1].tick >= spacing:
                spaced.append(kept)
        self._kept = spaced
        self.size = _measure(self._kept)


def _measure(some: list[_HistoryEntry]) -> int:
    """Each earlier world that an edit keeps alive counts too, with its exact answer."""
    setups = [kept.checkpoint.setup for kept in some if kept.edit]
    tables = {id(each.problem): each.problem.mdp.table for each in setups if isinstance(each.subject, WorldSpec)}
    worlds = [2 * sum(array.nbytes for array in table) for table in tables.values()]
    return sum(_size(kept.checkpoint) for kept in some) + sum(worlds[:-1])


def _size(checkpoint: Checkpoint) -> int:
    return _OVERHEAD + checkpoint.elsewhere + sum(array.nbytes for array in checkpoint.arrays.values())
