"""Dictionaries by state name that are backed by arrays. Each entry is made on demand, so large worlds cost nothing."""

from abc import abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from itertools import compress, islice
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np

from rlsim.api.display.report import data_frame, html_table
from rlsim.core.arrays import Floats
from rlsim.core.errors import did_you_mean
from rlsim.core.names import name_of
from rlsim.files.tables.writer import CellValue
from rlsim.mdp.arrays import action_array, state_array
from rlsim.mdp.policies import named_choice
from rlsim.mdp.table import MDP

if TYPE_CHECKING:
    from pandas import DataFrame

Entry = TypeVar("Entry")

_MAX_PRINTED = 30


class StateMapping(Mapping[Any, Entry]):
    """A read-only dictionary by state. `.array` and `numpy.asarray` give it whole, in the order of `world.states`.

    Its keys are the states' names. It also finds a state by its value, as in `[3, 0]`, or by its number.
    """

    heading: ClassVar[str]

    def __init__(self, mdp: MDP, numbers: Floats) -> None:
        self.mdp, self.numbers = mdp, numbers  # in the table's order

    @property
    @abstractmethod
    def array(self) -> Floats:
        """A new array with a row for each state. A policy and Q have a column for each of `world.actions`."""

    def to_frame(self) -> "DataFrame":
        """The array as a pandas DataFrame, with the states as its index."""
        array, numbering = self.array, self.mdp.numbering
        frame = data_frame(numbering.actions if array.ndim > 1 else [self.heading], array)
        return frame.set_axis(list(numbering.states)).rename_axis("state")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.asarray(self.array, dtype)

    def __iter__(self) -> Iterator[str]:
        return compress(self.mdp.states, self.mdp.live)

    def __len__(self) -> int:
        return int(self.mdp.live.sum())

    def __repr__(self) -> str:
        text = repr(dict(islice(self.items(), _MAX_PRINTED)))
        return text if len(self) <= _MAX_PRINTED else f"{text[:-1]}, … {len(self):,} states}}"

    def _repr_html_(self) -> str:
        rows = ((state, _cell(entry)) for state, entry in self.items())
        return html_table(f"{len(self):,} states", (("state", self.heading), rows))

    def _find(self, key: Hashable) -> int | None:
        """The state in the table, or None for a numbered cell where no agent can stand."""
        numbered = self.mdp.numbering.state(int(key)) if isinstance(key, Integral) else None
        name = numbered or name_of(key)
        if (state := self.mdp.states.find(name)) is None and not self.mdp.numbering.is_vacant(name):
            raise _StateKeyError(name, self.mdp, terminal=False)
        return state

    def _find_live(self, key: Hashable) -> int:
        if (state := self._find(key)) is None or not self.mdp.live[state]:
            raise _StateKeyError(name_of(key), self.mdp, terminal=True)
        return state


class ValueMapping(StateMapping[float]):
    """Every state's value. A terminal state's is 0."""

    heading = "value"

    @property
    def array(self) -> Floats:
        return state_array(self.mdp, self.numbers)

    def __getitem__(self, key: Hashable) -> float:
        return 0.0 if (state := self._find(key)) is None else self.numbers.item(state)

    def __iter__(self) -> Iterator[str]:
        return iter(self.mdp.numbering.states)

    def __len__(self) -> int:
        return len(self.mdp.numbering.states)


class QMapping(StateMapping[dict[str, float]]):
    """Q by state and action. In its array, an action that a state does not offer is NaN."""

    heading = "q"

    @property
    def array(self) -> Floats:
        return action_array(self.mdp, self.numbers, np.nan)

    def __getitem__(self, key: Hashable) -> dict[str, float]:
        return {self.mdp.action_name(pair): self.numbers.item(pair) for pair in self.mdp.pairs(self._find_live(key))}


class PolicyMapping(StateMapping[str | dict[str, float]]):
    """For each state that has actions: one of them, or several with probabilities. Its array holds probabilities."""

    heading = "action"

    @property
    def array(self) -> Floats:
        return action_array(self.mdp, self.numbers, 0)

    def __getitem__(self, key: Hashable) -> str | dict[str, float]:
        return named_choice(self.mdp, self.numbers, self._find_live(key))


class _StateKeyError(KeyError):
    """A `KeyError` that suggests a state, but only when it is printed, since `in` and `get` raise it too."""

    def __init__(self, name: str, mdp: MDP, terminal: bool) -> None:
        super().__init__(name)
        self._mdp, self._terminal = mdp, terminal

    def __str__(self) -> str:
        name = self.args[0]
        if self._terminal:
            return f"state {name!r} is terminal, so it has no actions."
        return f"this world has no state {name!r}. {did_you_mean(name, self._mdp.states)}"


def _cell(entry: Any) -> CellValue:
    return ", ".join(f"{key} {value:.4g}" for key, value in entry.items()) if isinstance(entry, dict) else entry
