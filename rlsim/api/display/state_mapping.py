"""Dictionaries by state name that are backed by arrays. Each entry is made on demand, so large worlds cost nothing."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import compress, islice
from typing import Any, TypeVar

import numpy as np

from rlsim.api.display.report import html_table
from rlsim.core.arrays import Flags, Floats
from rlsim.core.errors import did_you_mean
from rlsim.files.tables.writer import CellValue
from rlsim.mdp.policies import named_choice
from rlsim.mdp.table import MDP

Entry = TypeVar("Entry")

_MAX_PRINTED = 30


class StateMapping(Mapping[str, Entry]):
    """A read-only dictionary by state. `.array` and `numpy.asarray` give it whole, in the order of `world.states`."""

    def __init__(self, mdp: MDP, name: str, held: Flags, entry: Callable[[int], Entry], array: Callable[[], Floats]):
        self._mdp, self._name, self._held, self._entry, self._array = mdp, name, held, entry, array

    @property
    def array(self) -> Floats:
        """A new array with a row for each state. A policy and Q have a column for each of `world.actions`."""
        return self._array()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.asarray(self.array, dtype)

    def __getitem__(self, name: str) -> Entry:
        state = self._mdp.states.find(name) if isinstance(name, str) else None
        if state is None or not self._held[state]:
            raise _StateKeyError(name, self._mdp, terminal=state is not None)
        return self._entry(state)

    def __iter__(self) -> Iterator[str]:
        return compress(self._mdp.states, self._held)

    def __len__(self) -> int:
        return int(self._held.sum())

    def __repr__(self) -> str:
        text = repr(dict(islice(self.items(), _MAX_PRINTED)))
        return text if len(self) <= _MAX_PRINTED else f"{text[:-1]}, … {len(self):,} states}}"

    def _repr_html_(self) -> str:
        rows = ((state, _cell(entry)) for state, entry in self.items())
        return html_table(f"{len(self):,} states", (("state", self._name), rows))


class _StateKeyError(KeyError):
    """A `KeyError` that suggests a state, but only when it is printed, since `in` and `get` raise it too."""

    def __init__(self, name: object, mdp: MDP, terminal: bool) -> None:
        super().__init__(name)
        self._mdp, self._terminal = mdp, terminal

    def __str__(self) -> str:
        name = self.args[0]
        if self._terminal:
            return f"state {name!r} is terminal, so it has no actions."
        return f"this world has no state {name!r}. {did_you_mean(str(name), self._mdp.states)}"


def values_view(mdp: MDP, values: Floats) -> StateMapping[float]:
    return StateMapping(mdp, "value", np.ones_like(mdp.live), values.item, values.copy)


def q_view(mdp: MDP, q: Floats) -> StateMapping[dict[str, float]]:
    """Q by state and action. In its array, an action that a state does not offer is NaN."""

    def entry(state: int) -> dict[str, float]:
        return {mdp.action_name(pair): q.item(pair) for pair in mdp.pairs(state)}

    return StateMapping(mdp, "q", mdp.live, entry, lambda: _by_action(mdp, q, np.nan))


def policy_view(mdp: MDP, policy: Floats) -> StateMapping[str | dict[str, float]]:
    """A policy by state. Its array holds probabilities."""
    return StateMapping(mdp, "action", mdp.live, partial(named_choice, mdp, policy), lambda: _by_action(mdp, policy, 0))


def _by_action(mdp: MDP, per_pair: Floats, absent: float) -> Floats:
    table = np.full((mdp.state_count, len(mdp.action_names)), absent, float)
    table[mdp.state_of, mdp.action] = per_pair
    return table


def _cell(entry: Any) -> CellValue:
    return ", ".join(f"{key} {value:.4g}" for key, value in entry.items()) if isinstance(entry, dict) else entry
