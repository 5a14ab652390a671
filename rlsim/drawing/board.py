"""All that a painter draws: one subject at one moment, seen one way."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from rlsim.core.explanation import Explanation, TableEntry
from rlsim.core.subject import Subject
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP
from rlsim.runs.continuous.reference import Reference
from rlsim.runs.snapshot import LearnedTables, Snapshot
from rlsim.runs.tabular.sweep_snapshot import SweepSnapshot
from rlsim.runs.view_state import ViewState


class MarkTone(StrEnum):
    GOOD = "good"
    BAD = "bad"
    PLAIN = "plain"


@dataclass(frozen=True)
class BoardMark:
    """A ring and a few words on a state or action: a mistake's cost, a poll's reason."""

    entry: TableEntry
    text: str = ""
    tone: MarkTone = MarkTone.PLAIN


@dataclass(frozen=True, eq=False)
class Board:
    """The table, the exact answer and the snapshot always number their states alike, or are None."""

    subject: Subject
    mdp: MDP | None = None  # None for a landscape, or a world with faults
    exact: Solution | None = None
    snapshot: Snapshot | None = None
    painted: Solution | None = None  # the exact values of the subject's painted policy, for the policy layer
    view: ViewState = field(default_factory=ViewState)
    selected: int | None = None
    marks: tuple[BoardMark, ...] = ()
    predicting: bool = False  # the last update's result is held back: show what the entry held before
    motion: float = 1.0  # how far the agent has got through its last move, from 0 to 1
    flash: Mapping[int, float] = field(default_factory=dict)  # states whose arrows just changed, fading from 1 to 0
    title: str = ""  # what the tables hold if not values, such as a learned reward; terminal states then have one too
    still: bool = False  # a picture of the result: it leaves out the agent and the last update's outlines
    colour_limit: float | None = None  # where the colour scale ends, if not at the largest number shown

    @property
    def whole_subject(self) -> Subject:
        """The subject as its file has it. `subject` differs once the run has passed a timed change."""
        return self.snapshot.setup.subject if self.snapshot and self.snapshot.setup.stage else self.subject

    reference: Reference | None = None  # what a continuous world has in the place of `exact`

    @property
    def selected_name(self) -> str | None:
        return None if self.mdp is None or self.selected is None else self.mdp.states[self.selected]

    @property
    def sweep(self) -> SweepSnapshot | None:
        return self.snapshot.extra if self.snapshot and isinstance(self.snapshot.extra, SweepSnapshot) else None

    @cached_property
    def explanation(self) -> Explanation | None:
        """That of the last update. After a whole sweep, it is that of the selected state's backup."""
        if self.snapshot is None or (last := self.snapshot.explanation) is None:
            return None
        if self.sweep is None or self.selected is None or self.predicting or last.updated == TableEntry(self.selected):
            return last
        return self.sweep.explain(self.selected) or last

    @property
    def learned(self) -> LearnedTables | None:
        """The run's tables, once it has begun."""
        return self.snapshot.tables if self.snapshot and self.snapshot.counts.ticks else None
