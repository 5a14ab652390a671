"""What the runs whose whole state is arrays have in common: checkpoints, edits and saving."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rlsim.algorithms.episode_loop import Orders
from rlsim.algorithms.memory import Blank, Span
from rlsim.core.arrays import Floats, Record
from rlsim.core.explanation import Explanation
from rlsim.core.progress import NEVER, Counts, Stop, Until, Watch
from rlsim.mdp.table import MDP
from rlsim.numerics.rows import leaves
from rlsim.runs.carrying import Numbering, Packed, Stores, carry, from_saved, origins, same_layout, to_packed, to_saved
from rlsim.runs.logs import capacity_at, fold, shift_at
from rlsim.runs.run import Checkpoint
from rlsim.runs.saved import Saved
from rlsim.runs.setup import Setup

_SMALL_BUFFER = 2**14  # bytes


class KernelRun(ABC):
    """A subclass makes its arrays in `__init__`. Every change builds a blank run, fills it, and becomes it, so that a
    refusal half way leaves this one as it was."""

    now: Record  # with a field for each of the counts that it keeps
    last: Record  # the last update, with its `tick`

    def __init__(self, setup: Setup, blank: Blank, memory: Any) -> None:
        self.setup, self.mdp = setup, blank.mdp
        self.stop = Stop.REACHED
        self._stores: Stores = {name: (blank.span(array), array) for name, array in leaves(memory)}
        self._kept_explanation: tuple[int, Explanation | None] = (-1, None)

    @property
    def counts(self) -> Counts:
        return Counts(**{name: int(self.now[name]) for name in Counts._fields if name in self.now.dtype.names})

    @abstractmethod
    def advance(self, until: Until, watch: Watch) -> Stop: ...

    def checkpoint(self) -> Checkpoint:
        arrays = {
            name: _used_part(array) if span is Span.BUFFER else array.copy()
            for name, (span, array) in self._stores.items()
            if span is not Span.GIVEN
        }
        return Checkpoint(self.setup, self.counts, arrays)

    def restore(self, checkpoint: Checkpoint) -> None:
        run = self._blank(checkpoint.setup)
        for name, array in checkpoint.arrays.items():
            room = run._stores[name][1].view(np.uint8).ravel()
            room[: array.nbytes] = array.view(np.uint8).ravel()
            # A blank run has drawn its first start, so its buffers are not all zeros. Untouched pages cost no memory.
            if (rest := room[array.nbytes :]).any():
                rest[:] = 0
        self._become(run)

    def change(self, setup: Setup) -> None:
        run = self._blank(setup)
        arrays = {name: array for name, (_, array) in self._stores.items()}
        if same_layout(self.mdp, run.mdp) and self._same_course(run):
            carry(arrays, run._stores, None)
            run._kept_explanation = self.counts.ticks, self.explanation()
            run.last.tick = -1  # its operands are no longer the ones in force
        else:
            carry(arrays, run._stores, origins(Numbering.of(self.mdp), run.mdp))
            run._take_up(self.counts)
        run._follow(self)
        self._become(run)

    def saved(self) -> Saved:
        return to_saved(self.mdp, self._stores, self.counts._asdict())

    def resume(self, saved: Saved) -> None:
        run = self._blank(self.setup)
        from_saved(saved, run.mdp, run._stores)
        run._take_up(Counts(**saved.counts))
        self._become(run)

    def packed(self) -> Packed | None:
        """Its own arrays, not copies: for a run that is about to be dropped. None if it needs more to carry on."""
        return to_packed(self.mdp, self._stores, self.counts)

    def unpack(self, packed: Packed) -> None:
        """Have a run that has not begun carry on from another, with a new episode or sweep."""
        carry(packed.tables, self._stores, origins(packed.numbering, self.mdp))
        self._take_up(packed.counts)
        self._become(self)

    def explanation(self) -> Explanation | None:
        tick, kept = self._kept_explanation
        return kept if tick == self.now.ticks else self._explain()

    @abstractmethod
    def _blank(self, setup: Setup) -> Self:
        """A run like this one that has not begun."""

    @abstractmethod
    def _explain(self) -> Explanation | None: ...

    @abstractmethod
    def _same_course(self, other: Self) -> bool:
        """Whether the episode or sweep under way can go on in the other run."""

    @abstractmethod
    def _follow(self, earlier: Self) -> None:
        """Adjust to an edit, once the arrays have been carried over from the run as it was."""

    def _advance_logging(self, loop: Callable[[Until, int], int], until: Until, unit: str, log: Floats) -> Stop:
        """Call `loop(limit, log shift)`, stopping to fold the log each time that its bins are full."""
        while True:
            count = int(self.now[unit])
            full = capacity_at(count) if log.size else NEVER
            self.stop = Stop(loop(until._replace(**{unit: min(getattr(until, unit), full)}), shift_at(count)))
            if self.now[unit] < full:
                return self.stop
            fold(log)
            if self.stop is not Stop.REACHED:
                return self.stop

    def _take_up(self, counts: Counts) -> None:
        """Go on counting from here, with tables that came from another layout."""
        for name, count in counts._asdict().items():
            if name in self.now.dtype.names:
                self.now[name] = count

    def _become(self, run: Self) -> None:
        self.__dict__ = run.__dict__
        self.advance(Until(ticks=0), Watch())


def pausing_state(watch: Watch) -> int:
    """The state whose update stops a kernel, as `Orders` takes it."""
    return watch.state if watch.pause_on_update and watch.state >= 0 else Orders().watched


def _used_part(buffer: NDArray[Any]) -> NDArray[np.uint8]:
    """A copy without the trailing zeros. A buffer may have room for millions of steps, and hold a few."""
    used = buffer.view(np.uint8).ravel()
    while len(used) > _SMALL_BUFFER and not used[len(used) // 2 :].max():
        used = used[: len(used) // 2]
    return np.frombuffer(used.tobytes().rstrip(b"\0"), np.uint8)


def mend(mdp: MDP, values: Floats, policy: Floats) -> None:
    """After states and actions have come and gone: terminal states are worth 0, and probabilities sum to 1."""
    if len(values):
        values[~mdp.live] = 0
    if len(policy):
        totals = mdp.per_state(np.add, policy)[mdp.state_of]
        np.divide(policy, totals, out=policy, where=(totals > 0) & (np.abs(totals - 1) > 1e-9))
        policy[totals == 0] = 1 / mdp.action_counts[mdp.state_of[totals == 0]]
