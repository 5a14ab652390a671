"""The interface of a run, which a timeline plays and rewinds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from numpy.typing import NDArray

from rlsim.core.progress import Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.runs.options import SavedRun
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import LearningCurve, Snapshot

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Checkpoint:
    setup: RunSetup
    counts: RunCounts
    arrays: Arrays  # copies of all of a run's state, by name
    elsewhere: int = field(default=0, kw_only=True)  # bytes that it keeps in another process


class Run(Protocol):
    """A run is made from a `RunSetup`, or refused with an `InputError`. How it is sliced never changes its result."""

    @property
    def setup(self) -> RunSetup: ...

    @property
    def counts(self) -> RunCounts: ...

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        """Run until a limit is reached or something else stops it. It never returns `StopReason.PAUSED`."""

    def drive(self, action: str, state: str | None) -> None:
        """Make this the next move's action. If that move begins an episode, it does so in `state`."""

    def change(self, setup: RunSetup) -> None:
        """Continue with another world or other parameters. If this raises, the run is unchanged."""

    def snapshot(self) -> Snapshot: ...

    def curves(self) -> dict[str, LearningCurve]:
        """The curves that the run keeps itself."""

    def checkpoint(self) -> Checkpoint: ...

    def restore(self, checkpoint: Checkpoint) -> None: ...


@runtime_checkable
class ResumableRun(Protocol):
    """A run that has learned tables to save. Any other is reopened by playing it again."""

    def saved(self) -> SavedRun: ...

    def resume(self, saved: SavedRun) -> None: ...
