"""What numbers mean: the rows and columns of users' arrays, and numbered states and actions in their files."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Ints
from rlsim.core.errors import InputError
from rlsim.mdp.state_names import StateNames

_NUMBER = re.compile(r"-?\d+")


class MapCells(NamedTuple):
    """Where a map's states lie."""

    shape: tuple[int, int]
    places: Ints  # per state: the number of its cell, counted row by row
    names: StateNames | None = None  # of every cell, if cells that are no states are to be numbered too


class NumberOrder(NamedTuple):
    """How a world's numbers differ from the order of its table. Gymnasium's worlds keep Gymnasium's."""

    actions: tuple[str, ...] = ()  # these come first
    cells: MapCells | None = None
    doubt: str = ""  # if the actions are commonly numbered in another way: how to say which is meant


class Numbering:
    """Numbers count `states` and `actions`, which users know as `world.states` and `world.actions`."""

    def __init__(self, states: StateNames, actions: tuple[str, ...], order: NumberOrder) -> None:
        self.cells, self.doubt = order.cells, order.doubt
        self.states = order.cells.names if order.cells and order.cells.names else states
        self.actions = tuple(dict.fromkeys((*order.actions, *actions)))
        self._table_states, self._table_actions = states, actions

    @cached_property
    def rows(self) -> Ints:
        """Per state of the table: its number."""
        return self.cells.places if self.cells and self.cells.names else np.arange(len(self._table_states))

    @cached_property
    def columns(self) -> Ints:
        """Per action name of the table: its number."""
        numbers = {name: number for number, name in enumerate(self.actions)}
        return np.array([numbers[name] for name in self._table_actions], int)

    def state(self, number: int) -> str | None:
        """The name of a numbered state. None if there is no such number, or states have numbers as their names."""
        return self.states[number] if 0 <= number < len(self.states) and not self._states_are_numbers else None

    def action(self, number: int) -> str | None:
        """The same for an action."""
        return self.actions[number] if 0 <= number < len(self.actions) and not self._actions_are_numbers else None

    def is_vacant(self, name: str) -> bool:
        """Whether this names a cell that has a number but is no state, such as a cliff."""
        return self._table_states.find(name) is None and self.states.find(name) is not None

    def require_certain(self) -> None:
        """Refuse numbered actions where they could be meant in either of two orders."""
        if self.doubt:
            raise InputError(self.doubt)

    @cached_property
    def _states_are_numbers(self) -> bool:
        return not self.cells and _has_number(self.states)

    @cached_property
    def _actions_are_numbers(self) -> bool:
        return _has_number(self.actions)


def _has_number(names: Iterable[str]) -> bool:
    return any(map(_NUMBER.fullmatch, names))
