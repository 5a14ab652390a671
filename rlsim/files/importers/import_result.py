"""What every reader of worlds returns."""

from dataclasses import dataclass

from rlsim.core.subject import Subject


@dataclass(frozen=True, eq=False)
class ImportResult:
    subject: Subject
    note: str = ""  # what was understood, and under which conventions; empty for a world file
    native: bool = False  # it was a world file, so saving over it loses nothing
