"""What a canvas edits and a world file holds: a world or a loss landscape."""

from dataclasses import dataclass
from typing import Literal, Self

from rlsim.core.model import FrozenModel


@dataclass(frozen=True)
class SubjectFault:
    """Something wrong with a subject's meaning, and where a canvas should mark it."""

    message: str
    state: str | None = None
    action: str | None = None


class Subject(FrozenModel):
    """Validation checks only the shape, so a half-drawn subject can be held, saved and reopened."""

    format: Literal["rlsim-world"] = "rlsim-world"
    version: Literal[1] = 1
    kind: str
    name: str = ""

    @classmethod
    def new(cls) -> Self:
        """What File ▸ New begins with."""
        return cls.checked({})

    def faults(self) -> list[SubjectFault]:
        """Everything that keeps it from being run."""
        return []
