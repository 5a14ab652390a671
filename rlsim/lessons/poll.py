"""A poll as a scene stores it, and its choices and answer for what is on screen."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, model_validator

from rlsim.core.model import FrozenModel
from rlsim.runs.view_state import Hideable

MAX_CHOICES = 10


class PollKind(StrEnum):
    OPTIMAL = "optimal"
    ACTION = "action"
    UPDATE = "update"
    OWN = "own"


# What must be hidden while each kind of poll is open.
_SECRETS: dict[PollKind, frozenset[Hideable]] = {
    PollKind.OPTIMAL: frozenset({Hideable.VALUES, Hideable.EXACT}),
    PollKind.ACTION: frozenset({Hideable.VALUES, Hideable.ARROWS, Hideable.EXACT}),
}


class Poll(FrozenModel):
    """A poll. A teacher's own poll stores its answer; for the other kinds it is computed when it is shown."""

    kind: PollKind
    state: str | None = Field(default=None, description="The state asked about. For a best action, else the start.")
    question: str = Field(default="", max_length=300, description="For the teacher's own choices.")
    choices: tuple[Annotated[str, Field(max_length=100)], ...] = Field(default=(), max_length=MAX_CHOICES)
    right: tuple[int, ...] = Field(default=(), description="The right ones of the choices, counted from 0.")
    reason: str = Field(default="", max_length=300, description="Why those are right.")

    @model_validator(mode="after")
    def _has_its_choices(self) -> Self:
        if self.kind is PollKind.OWN and len(self.choices) < 2:
            raise ValueError("a poll of your own needs at least two choices.")
        if any(index not in range(len(self.choices)) for index in self.right):
            raise ValueError(f"right: there are {len(self.choices)} choices, counted from 0. Name one of them.")
        return self

    @property
    def secrets(self) -> frozenset[Hideable]:
        return _SECRETS.get(self.kind, frozenset())
