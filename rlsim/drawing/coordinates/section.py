"""The states that are in view: those along one or two axes, with every further axis held at one value."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from rlsim.core.arrays import Ints
from rlsim.core.explanation import TableEntry, format_number
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.plane import PlaneAxis
from rlsim.mdp.coordinates import Coordinates
from rlsim.mdp.table import MDP

# A view's camera holds the numbers of the axes to show under these keys, and the value of a held axis under its name.
ACROSS, UP = "x axis", "y axis"

_MAX_CELLS = 4_000_000


def shown_axes(axes: tuple[str, ...], camera: Mapping[str, float], count: int) -> list[int]:
    """The axis that runs across and, for a `count` of 2, the one that runs up."""
    usual = sorted(range(len(axes)), key=lambda axis: axes[axis] in camera)
    if count == 2 and axes[usual[0]] != "x":  # as with a row and a column, the first is upright
        usual[:2] = usual[1], usual[0]
    chosen = {key: int(camera[key]) for key in (ACROSS, UP)[:count] if camera.get(key) in range(len(axes))}
    across = chosen.get(ACROSS, next(axis for axis in usual if axis != chosen.get(UP)))
    return [across, *[axis for axis in (chosen.get(UP, across), *usual) if axis != across][: count - 1]]


def can_be_mapped(coordinates: Coordinates | None) -> bool:
    """False without coordinates, or where they are so scattered that a map would be nearly empty."""
    if coordinates is None:
        return False
    sizes = sorted(map(len, coordinates.lattice.values))
    return 0 < math.prod(sizes[-2:]) <= _MAX_CELLS


class Section:
    """A held axis that the camera leaves open follows the selected state, the update or the agent."""

    def __init__(self, board: Board, mdp: MDP, count: int) -> None:
        assert mdp.coordinates
        self._names, (self._values, self._places) = mdp.coordinates.axes, mdp.coordinates.lattice
        camera = board.view.camera
        self.shown = shown_axes(self._names, camera, count)
        followed = self._places[_followed(board, mdp, self._places)]
        self.held = {
            axis: int(np.abs(self._values[axis] - camera[name]).argmin() if name in camera else followed[axis])
            for axis, name in enumerate(self._names)
            if axis not in self.shown
        }
        self.x = PlaneAxis(self._names[self.shown[0]], self._values[self.shown[0]])
        self.y = PlaneAxis(self._names[self.shown[1]], self._values[self.shown[1]]) if count == 2 else _NO_AXIS
        self._is_downward = self.y.title.rpartition(" ")[2] == "row"
        if self._is_downward:
            self.y = self.y._replace(values=self.y.values[::-1])

    @property
    def caption(self) -> str:
        """Where the further axes are held."""
        return ", ".join(
            f"{self._names[axis]} = {format_number(self._values[axis][at])}" for axis, at in self.held.items()
        )

    @cached_property
    def states(self) -> Ints:
        """The state in each cell, or −1."""
        inside = self._places[:, 0] >= 0
        for axis, at in self.held.items():
            inside &= self._places[:, axis] == at
        states = np.full((len(self.y.values), len(self.x.values)), -1)
        states[self._cells(np.flatnonzero(inside))] = np.flatnonzero(inside)
        return states

    def of(self, per_state: np.ndarray, blank: float = np.nan) -> np.ndarray:
        """A number for each cell."""
        return np.where(self.states >= 0, per_state[self.states], blank)

    def cell_of(self, state: int) -> tuple[int, int] | None:
        if self._places[state, 0] < 0:
            return None
        row, column = (int(each[0]) for each in self._cells(np.array([state])))
        return (row, column) if self.states[row, column] == state else None

    def entry_in(self, cell: tuple[int, int] | None) -> TableEntry | None:
        return TableEntry(int(self.states[cell])) if cell and self.states[cell] >= 0 else None

    def _cells(self, states: Ints) -> tuple[Ints, Ints]:
        rows = self._places[states, self.shown[1]] if len(self.shown) == 2 else np.zeros(len(states), int)
        return len(self.y.values) - 1 - rows if self._is_downward else rows, self._places[states, self.shown[0]]


_NO_AXIS = PlaneAxis("", np.zeros(1))


def _followed(board: Board, mdp: MDP, places: Ints) -> int:
    """The first of these that is a point: the selected state, the one just updated, the agent's, and a start."""
    snapshot = board.snapshot
    updated = snapshot.explanation.updated if snapshot and snapshot.explanation else None
    wanted = board.selected, updated.state if updated else None, snapshot.agent if snapshot else None
    found = (state for state in wanted if state is not None and places[state, 0] >= 0)
    return next(found, int(np.where(places[:, 0] >= 0, mdp.start, -1).argmax()))
