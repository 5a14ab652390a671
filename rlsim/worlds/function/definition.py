"""The functions and values that describe a world in Python."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any, Self

from rlsim.core.errors import InputError

MAX_STATES = 1_000_000

# Probability, next state, reward, terminated. If the probability is an array, the outcome stands for many: the next
# state is then an array with a number or a row for each, and the other two are arrays or single values.
Outcome = tuple[Any, Any, Any, Any]

Start = Hashable | Mapping[Any, float]

_REQUIRED = {
    "transitions": "def transitions(state, action): …",
    "actions": 'actions = ["left", "right"]',
    "start": "start = 0",
}


@dataclass(frozen=True, eq=False)
class Definition:
    """The keyword defaults of `transitions` are the world's keys. The other functions get those that they name."""

    transitions: Callable[..., Iterable[Outcome]]
    actions: Iterable[Any] | Callable[..., Iterable[Any]]
    start: Start | Callable[..., Start]
    states: Iterable[Any] | Callable[..., Iterable[Any]] = ()  # more than the search from the start finds
    gamma: float = 0.9
    axes: Sequence[str] = ()  # what each number of a state means
    patience: float | None = None  # the seconds that one call may take
    features: Callable[..., Any] | None = None  # of a state, or of a state and an action

    def __post_init__(self) -> None:
        if not callable(self.transitions):
            raise InputError(
                f"transitions: should be a function of a state and an action, not {self.transitions!r:.60}."
            )
        for name in "actions", "states":
            given = getattr(self, name)
            if isinstance(given, str) or not (isinstance(given, Iterable) or callable(given)):
                raise InputError(f"{name}: should be a list, or a function that returns one, not {given!r:.60}.")
            if isinstance(given, Iterable):  # a list may be changed later, and an iterator can be read only once
                object.__setattr__(self, name, tuple(islice(given, MAX_STATES + 1)))
        if self.features is not None and not callable(self.features):
            raise InputError(f"features: should be a function that returns a list, not {self.features!r:.60}.")
        if not isinstance(self.axes, list | tuple) or not all(isinstance(axis, str) for axis in self.axes):
            raise InputError(f"axes: should be a list with a name for each number of a state, not {self.axes!r:.60}.")

    @classmethod
    def of_module(cls, variables: Mapping[str, Any], patience: float | None = None) -> Self:
        """From the variables of a file, which are named as this class's fields are."""
        for name, example in _REQUIRED.items():
            if name not in variables:
                raise InputError(
                    f"a world in Python defines `{name}`, and this file does not. Add it, as in `{example}`."
                )
        given = {field.name: variables[field.name] for field in fields(cls) if field.name in variables}
        given["patience"] = patience
        return cls(**given)
