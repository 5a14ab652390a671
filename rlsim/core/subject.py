"""What a canvas edits and a world file holds: a world or a loss landscape."""

from dataclasses import dataclass
from enum import Flag, auto
from typing import ClassVar, Literal, Self

from rlsim.core.model import FrozenModel


class Capability(Flag):
    """Something that a subject has, and that an algorithm or a view may need. Combine several with `|`."""

    EPISODES = auto()  # states, actions and rewards, so an agent can act in it
    STATES = auto()  # finitely many states, each with a name, so a learner can keep a table
    TABLE = auto()  # finitely many states, with every outcome's probability known
    EXACT_ANSWER = auto()  # optimal values that a solver can find
    POLICY = auto()  # a policy that the user paints, which is saved with it
    MAP = auto()  # states that are the cells of a map
    OBSERVATIONS = auto()  # states that are points in a continuous space
    SIMULATOR = auto()  # physics of its own, which step those states
    TEXT = auto()  # episodes that are responses to prompts, and a pre-trained reference policy
    REFERENCE = auto()  # so few axes that value iteration on a grid comes close to the optimum
    LOSS = auto()  # a function for optimizers to minimize


@dataclass(frozen=True)
class SubjectFault:
    """A reason why a subject cannot be run, and where a canvas should mark it."""

    message: str
    state: str | None = None
    action: str | None = None


class Subject(FrozenModel):
    """A world or a landscape. Validation checks only its shape, so a half-drawn one can be saved and reopened."""

    capabilities: ClassVar[Capability] = Capability(0)
    is_saved_as_rows: ClassVar[bool] = False  # its file lists every outcome, and so can be very large

    format: Literal["rlsim-world"] = "rlsim-world"
    version: Literal[1] = 1
    kind: str
    name: str = ""
    topic: str = ""  # its group in the library, if it is built in

    @classmethod
    def new(cls) -> Self:
        """The subject that File ▸ New creates."""
        return cls.checked({})

    @property
    def drawn_as(self) -> str:
        """The name of the packages that hold its painter and its editor."""
        return self.kind

    def as_saved(self) -> "Subject":
        """What a file holds in its place, which is never code."""
        return self

    @property
    def saving_note(self) -> str:
        """What to tell a user who saves it, if the file can do less than it does."""
        return ""

    def has(self, needed: Capability) -> bool:
        """Whether it has all of these capabilities."""
        return needed in self.capabilities

    def faults(self) -> list[SubjectFault]:
        """Everything that keeps it from being run."""
        return []
