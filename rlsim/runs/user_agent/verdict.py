"""What a check of a student's agent finds, and how it is said."""

from dataclasses import dataclass

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.core.errors import InputError
from rlsim.core.explanation import Explanation, TableEntry, distinguishing_digits, format_number

TOLERANCE = 1e-9  # of the larger of 1 and the number: another order of arithmetic rounds differently


class InconclusiveCheck(InputError):
    """The agent ran, but nothing happened that could tell a right one from a wrong one."""


@dataclass(frozen=True)
class UpdateMismatch:
    entry: TableEntry | None  # a continuous world has none
    name: str  # of the entry: "Q(2,0, up)"
    move: str  # the transition, in words
    before: float
    yours: float
    expected: float
    explanation: Explanation | None  # of the built-in's update of this entry, if it made one
    working: tuple[str, ...] = ()  # sentences on a linear method's update


@dataclass(frozen=True)
class AgentCheckResult:
    """The outcome of a check. `difference` is None if the tables were the same after every step."""

    agent: str
    reference: str  # as `-a` takes it
    steps: int
    changes: int  # the steps after which the tables agreed, and were not what they had been
    difference: UpdateMismatch | None
    other_discount: float | None = None  # under which the difference showed, if not under the world's own
    act_fault: str | None = None  # what is wrong with `act`: empty if nothing is, and None if it was not checked
    learned: str = "table"  # what was compared
    notes: tuple[str, ...] = ()  # on what the check could not show

    @property
    def agrees(self) -> bool:
        return self.difference is None and not self.act_fault

    @property
    def verdict(self) -> str:
        if self.difference:
            where = f"at step {self.steps:,}, in {self.difference.name}"
            when = f", if γ is {self.other_discount}" if self.other_discount else ""
            return f"{self.agent} first differs from {self.reference} {where}{when}."
        if self.act_fault:
            return f"{self.agent} learns as {self.reference} does, but its act {self.act_fault}"
        steps = f"{self.steps:,} steps, {self.changes:,} of which changed the {self.learned}"
        return f"{self.agent} agrees with {self.reference} after each of {steps}."

    @property
    def details(self) -> list[str]:
        """The step, and both numbers, to as many digits as tell them apart."""
        if not (found := self.difference):
            return [*(["Its act favours the best actions, as it should."] if self.act_fault == "" else []), *self.notes]
        digits = distinguishing_digits((found.yours, found.expected), range(6, 17)) or 17
        equation = found.explanation.equation if found.explanation else None
        working = (
            f" = {equation.arithmetic(6)}" if equation else ", as before" if found.expected == found.before else ""
        )
        return [
            found.move,
            f"{self.agent}: {format_number(found.yours, digits)}, from {format_number(found.before, digits)}",
            f"{self.reference}: {format_number(found.expected, digits)}{working}",
            *found.working,
            *([f"Also, its act {self.act_fault}"] if self.act_fault else []),
        ]

    def __str__(self) -> str:
        return "\n".join([self.verdict, *self.details])


def differing(yours: Floats, expected: Floats) -> Flags:
    return ~(np.abs(yours - expected) <= TOLERANCE * np.maximum(1, np.abs(expected)))
