"""How far a run has got, how far it may go and why it stopped, and the hooks that long jobs take."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

NEVER = 2**62
ProgressCallback = Callable[[float], None]  # is told the share of some work that is done
CancelCheck = Callable[[], object]  # is called often during a long job, which it can end by raising


def no_progress(share: float) -> None:
    """The `ProgressCallback` of a job that nobody watches."""


def never_cancelled() -> None:
    """The `CancelCheck` of a job that always runs to its end."""


class RunCounts(NamedTuple):
    ticks: int = 0  # presses of Step: a move with its update, one more update, or one state's backup
    steps: int = 0
    episodes: int = 0  # finished, whether terminated or truncated
    sweeps: int = 0
    phases: int = 0
    cut: int = 0  # truncated episodes


class RunLimit(NamedTuple):
    """A run stops when it reaches any one of these counts, which are totals since its start."""

    ticks: int = NEVER
    steps: int = NEVER
    episodes: int = NEVER
    sweeps: int = NEVER
    phases: int = NEVER


class Breakpoints(NamedTuple):
    state: int = -1  # the selected state, whose value over time is kept
    pause_on_update: bool = False  # pause when that state is updated
    pause_on_policy_change: bool = False

    @property
    def watches_a_state(self) -> bool:
        return self.pause_on_update and self.state >= 0


class StopReason(IntEnum):
    REACHED = 0  # one of the counts in `RunLimit`
    PAUSED = 1  # the time allowed ran out first; there is more to do
    BREAKPOINT = 2
    NEEDS_INPUT = 3  # an action or a judgement from a person
    CONVERGED = 4
    EXHAUSTED = 5  # typed experience is used up, or a cap is reached
    DIVERGED = 6

    @property
    def final(self) -> bool:
        """Whether the run can go no further unless something is changed."""
        return self >= StopReason.CONVERGED
