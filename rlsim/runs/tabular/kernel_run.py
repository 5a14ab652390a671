"""The base of the runs whose whole state is arrays. It implements their checkpoints, edits and saving."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rlsim.algorithms.engine.allocator import Allocator, ArrayKind
from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.core.arrays import Floats, Record
from rlsim.core.explanation import Explanation
from rlsim.core.progress import NEVER, Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.mdp.table import MDP
from rlsim.runs.binned_log import capacity_at, merge_bins, shift_at
from rlsim.runs.options import SavedRun
from rlsim.runs.run import Checkpoint
from rlsim.runs.setup import RunSetup
from rlsim.runs.tabular.transfer import (
    DetachedTables,
    TableIndex,
    detach_tables,
    from_saved,
    index_mapping,
    same_layout,
    to_saved,
    transfer_tables,
)

_SMALL_BUFFER = 2**14  # bytes


class KernelRun(ABC):
    """A subclass makes its arrays in `__init__`. Every change builds a new run, fills it, and only then replaces this
    one, so that an error half way leaves this run as it was."""

    progress: Record  # with a field for each of the counts that it keeps
    last_update: Record  # with the `tick` that made it

    def __init__(self, setup: RunSetup, allocator: Allocator, run_state: Any) -> None:
        self.setup, self.mdp = setup, allocator.mdp
        self.stop = StopReason.REACHED
        self._stores = allocator.stores(run_state)
        self._kept_explanation: tuple[int, Explanation | None] = (-1, None)

    @property
    def counts(self) -> RunCounts:
        return RunCounts(
            **{name: int(self.progress[name]) for name in RunCounts._fields if name in self.progress.dtype.names}
        )

    @abstractmethod
    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason: ...

    def checkpoint(self) -> Checkpoint:
        arrays = {
            name: _used_part(array) if kind is ArrayKind.BUFFER else array.copy()
            for name, (kind, array) in self._stores.items()
            if kind is not ArrayKind.GIVEN
        }
        return Checkpoint(self.setup, self.counts, arrays)

    def restore(self, checkpoint: Checkpoint) -> None:
        run = self._new_run(checkpoint.setup)
        for name, array in checkpoint.arrays.items():
            room = run._stores[name][1].view(np.uint8).ravel()
            room[: array.nbytes] = array.view(np.uint8).ravel()
            # A new run has drawn its first start, so its buffers are not all zeros. Untouched pages cost no memory.
            if (rest := room[array.nbytes :]).any():
                rest[:] = 0
        self._replace_with(run)

    def change(self, setup: RunSetup) -> None:
        run, earlier, outdated = self._new_run(setup), copy(self), self._outdated_stores(setup)
        earlier._stores = {name: store for name, store in self._stores.items() if not name.startswith(outdated)}
        arrays = {name: array for name, (_, array) in earlier._stores.items()}
        if same_layout(self.mdp, run.mdp) and earlier._can_continue_in(run):
            transfer_tables(arrays, run._stores, None)
            run._kept_explanation = self.counts.ticks, self.explanation()
            run.last_update.tick = -1  # its operands are no longer the ones in force
        else:
            transfer_tables(arrays, run._stores, index_mapping(TableIndex.of(self.mdp), run.mdp))
            run._resume_counts(self.counts)
        run._adjust_to_edit(earlier)
        self._replace_with(run)

    def saved(self) -> SavedRun:
        return to_saved(self.mdp, self._stores, self.counts._asdict())

    def resume(self, saved: SavedRun) -> None:
        run = self._new_run(self.setup.at_step(saved.counts.get("steps", 0)))
        from_saved(saved, run.mdp, run._stores)
        run._resume_counts(RunCounts(**{name: n for name, n in saved.counts.items() if name in RunCounts._fields}))
        self._replace_with(run)

    def packed(self) -> DetachedTables | None:
        """The run's learned arrays, not copied, for a run that is about to be dropped. None if they cannot continue
        it."""
        return detach_tables(self.mdp, self._stores, self.counts)

    def unpack(self, packed: DetachedTables) -> None:
        """Continue from another run's tables, with a new episode or sweep."""
        transfer_tables(packed.tables, self._stores, index_mapping(packed.numbering, self.mdp))
        self._resume_counts(packed.counts)
        self._replace_with(self)

    def explanation(self) -> Explanation | None:
        tick, kept = self._kept_explanation
        return kept if tick == self.progress.ticks else self._explain()

    @abstractmethod
    def _new_run(self, setup: RunSetup) -> Self:
        """A run of the same class that has not begun."""

    @abstractmethod
    def _explain(self) -> Explanation | None: ...

    @abstractmethod
    def _can_continue_in(self, other: Self) -> bool:
        """Whether the episode or sweep under way can go on in the other run."""

    @abstractmethod
    def _adjust_to_edit(self, earlier: Self) -> None:
        """Adjust to an edit, once the arrays have been carried over from the run as it was."""

    def _outdated_stores(self, setup: RunSetup) -> tuple[str, ...]:
        """How the names begin of the stores that mean nothing under this setup, and so start afresh."""
        return ()

    def _buffers_fit(self, other: Self) -> bool:
        """Whether the other run has each of this one's buffers, in the same shape."""
        buffers = {name: array.shape for name, (kind, array) in self._stores.items() if kind is ArrayKind.BUFFER}
        return all(name in other._stores and other._stores[name][1].shape == shape for name, shape in buffers.items())

    def _advance_logging(
        self, loop: Callable[[RunLimit, int], int], until: RunLimit, unit: str, log: Floats
    ) -> StopReason:
        """Call `loop(limit, log shift)`, pausing to merge the log's bins whenever they are full."""
        while True:
            count = int(self.progress[unit])
            full = capacity_at(count) if log.size else NEVER
            self.stop = StopReason(loop(until._replace(**{unit: min(getattr(until, unit), full)}), shift_at(count)))
            if self.progress[unit] < full:
                return self.stop
            merge_bins(log)
            if self.stop is not StopReason.REACHED:
                return self.stop

    def _resume_counts(self, counts: RunCounts) -> None:
        """Continue from these counts, with tables that came from a world with other states."""
        for name, count in counts._asdict().items():
            if name in self.progress.dtype.names:
                self.progress[name] = count

    def _replace_with(self, run: Self) -> None:
        self.__dict__ = run.__dict__
        self.advance(RunLimit(ticks=0), Breakpoints())


def pausing_state(watch: Breakpoints) -> int:
    """The state whose update stops a kernel, as `LoopOptions` takes it."""
    return watch.state if watch.watches_a_state else LoopOptions().watched


def _used_part(buffer: NDArray[Any]) -> NDArray[np.uint8]:
    """A copy without the trailing zeros. A buffer may have room for millions of steps, and hold a few."""
    used = buffer.view(np.uint8).ravel()
    while len(used) > _SMALL_BUFFER and not used[len(used) // 2 :].max():
        used = used[: len(used) // 2]
    return np.frombuffer(used.tobytes().rstrip(b"\0"), np.uint8)


def repair_tables(mdp: MDP, values: Floats, policy: Floats) -> None:
    """After states or actions have changed, give terminal states the value 0 and make probabilities sum to 1."""
    if len(values):
        values[~mdp.live] = 0
    if len(policy):
        totals = mdp.per_state(np.add, policy)[mdp.state_of]
        np.divide(policy, totals, out=policy, where=(totals > 0) & (np.abs(totals - 1) > 1e-9))
        policy[totals == 0] = 1 / mdp.action_counts[mdp.state_of[totals == 0]]
