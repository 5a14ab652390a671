"""What every reader of worlds returns, and words for its note."""

from collections.abc import Sequence
from dataclasses import dataclass

from rlsim.core.subject import Subject

_MOST_LISTED = 5


@dataclass(frozen=True, eq=False)
class Opened:
    subject: Subject
    note: str = ""  # what was understood, and under which conventions; empty for a world file
    native: bool = False  # it was a world file, so saving over it loses nothing


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Sequence[str]) -> str:
    """The first few names, for a note."""
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(f"{name:.40}" for name in names[:_MOST_LISTED]) + more
