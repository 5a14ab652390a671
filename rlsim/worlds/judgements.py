"""People's preferences between trajectory segments, for RLHF. States are held by name, so that they survive edits."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from rlsim.core.model import FrozenModel

MAX_SEGMENT_LENGTH, MAX_JUDGEMENTS, MAX_HANDS = 100, 2_000, 100_000

Votes = Annotated[int, Field(ge=0, le=MAX_HANDS)]


class Segment(FrozenModel):
    """A trajectory segment: a few moves, without their rewards."""

    states: tuple[str, ...] = Field(
        max_length=MAX_SEGMENT_LENGTH + 1, description="Where it began, and where each move led."
    )
    actions: tuple[str, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if len(self.states) != len(self.actions) + 1:
            raise ValueError("a trajectory needs one more state than actions: its start, and where each action led.")
        return self


class Judgement(FrozenModel):
    """The votes on which of two segments is better. One person's verdict is one vote. With none, it was skipped."""

    left: Segment
    right: Segment
    for_left: Votes = 0
    for_right: Votes = 0
    for_equal: Votes = 0

    @property
    def hands(self) -> int:
        return self.for_left + self.for_right + self.for_equal

    @property
    def share(self) -> float:
        """The share of the votes for the left segment, counting a vote for "equal" as half."""
        return (self.for_left + self.for_equal / 2) / self.hands

    @property
    def verdict(self) -> str:
        votes = {"left": self.for_left, "equal": self.for_equal, "right": self.for_right}
        given = [word if self.hands == 1 else f"{count:,} {word}" for word, count in votes.items() if count]
        return ", ".join(given) or "skipped"
