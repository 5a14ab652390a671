"""What the tables of a graph share. They hold an order and no cells, so a million rows cost little."""

import re
from collections.abc import Callable, Container, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QAbstractTableModel, QObject, Qt

from rlsim.core.arrays import Ints
from rlsim.core.errors import InputError
from rlsim.drawing.graph.state_table import table_headings, table_row
from rlsim.drawing.primitives.markers import ringed_entries
from rlsim.drawing.theme import text_colour_on
from rlsim.drawing.visibility import VisibleData, visible_data
from rlsim.files.number_parser import require_number
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.labels import plain_tooltip
from rlsim.gui.widgets.listing_view import ROOT, Index
from rlsim.worlds.graph import Graph, edits
from rlsim.worlds.reward_text import parse_reward, reward_text
from rlsim.worlds.rewards import reward_mean
from rlsim.worlds.unique_names import validate_name

Role = Qt.ItemDataRole


class SortedTableModel(QAbstractTableModel):
    """Rows in an order that the user chooses. An item is a row's number in the graph."""

    titles: Sequence[str]
    typed_columns: Sequence[int]
    ticked_columns: Sequence[int]

    def __init__(self, session: Session, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.session, self._board = session, session.board
        self._faults: dict[object, str] = {}  # messages, by where they are shown
        self.graph = Graph()
        self.order: Ints = np.arange(0)
        self._sorting = -1, Qt.SortOrder.AscendingOrder

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return self.titles[section] if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if index.column() in self.ticked_columns:
            return flags | Qt.ItemFlag.ItemIsUserCheckable
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() in self.typed_columns else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        item, column = int(self.order[index.row()]), index.column()
        if column in self.ticked_columns and role == Role.CheckStateRole:
            return Qt.CheckState.Checked if self._cell(item, column) else Qt.CheckState.Unchecked
        if column not in self.ticked_columns and role in (Role.DisplayRole, Role.EditRole):
            return self._cell(item, column)
        if role in (Role.ToolTipRole, Role.BackgroundRole) and (fault := self._fault(item, column)):
            return plain_tooltip(fault) if role == Role.ToolTipRole else self.session.theme.bad_soft
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        ticking = role == Role.CheckStateRole and index.column() in self.ticked_columns
        if not (ticking or (role == Role.EditRole and index.column() in self.typed_columns)):
            return False
        value = Qt.CheckState(value) == Qt.CheckState.Checked if ticking else str(value)
        item, column, document = int(self.order[index.row()]), index.column(), self.session.document
        if value == self._cell(item, column):
            return True
        try:
            document.edit(self._edited(cast(Graph, self.session.subject), item, column, value), "Edit the table")
        except InputError as error:
            self.session.tell(str(error))
            return False
        return True

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = column, order
        self._reset(len(self.order))

    def _refresh(self, count: int) -> None:
        """Rows stay where they are as their cells change, until the user sorts again."""
        if count != len(self.order):
            self._reset(count)
        elif count:
            self.dataChanged.emit(self.index(0, 0), self.index(count - 1, len(self.titles) - 1))

    def _reset(self, count: int) -> None:
        column, order = self._sorting
        self.beginResetModel()
        keys = np.arange(count) if column < 0 else np.asarray(self._keys(column), float)
        self.order = np.argsort(keys if order == Qt.SortOrder.AscendingOrder else -keys, kind="stable")
        self.endResetModel()

    def _cell(self, item: int, column: int) -> str | bool:
        raise NotImplementedError

    def _fault(self, item: int, column: int) -> str | None:
        raise NotImplementedError

    def _keys(self, column: int) -> ArrayLike:
        """A number to sort each item by."""
        raise NotImplementedError

    def _edited(self, graph: Graph, item: int, column: int, value: Any) -> Graph:
        raise NotImplementedError


def natural_ranks(names: Sequence[str]) -> list[int]:
    """Each name's place in an order where 9 comes before 10."""
    order = sorted(set(names), key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()))
    places = {name: place for place, name in enumerate(order)}
    return [places[name] for name in names]


class StateTableModel(SortedTableModel):
    NAME, VALUE, POLICY, START, TERMINAL = range(5)
    typed_columns, ticked_columns = (NAME,), (START, TERMINAL)
    titles = "State", "Value", "Policy", "Start", "Terminal"
    _names: Sequence[str] = ()
    _terminal: Container[str] = ()

    def follow(self) -> None:
        """Catch up with the session's board."""
        board = self._board = self.session.board
        if board.subject is not self.graph:
            self.graph = cast(Graph, board.subject)
            self._names, self._terminal = self.graph.state_names(), set(self.graph.terminal)
            self._faults = {} if board.mdp else {fault.state: fault.message for fault in self.graph.faults()}
        if self._shown and (titles := (*table_headings(self._shown), "Start", "Terminal")) != self.titles:
            self.titles = titles
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, self.VALUE, self.POLICY)
        self._refresh(len(self._names))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        shown, theme = self._shown, self.session.theme
        if shown and index.isValid() and role in (Role.BackgroundRole, Role.ForegroundRole):
            state = int(self.order[index.row()])
            roles = {entry.state: ink for entry, ink in ringed_entries(self._board, theme, "formula", "marks")}
            fills = {self.NAME: roles.get(state), self.VALUE: shown.scale.colour(shown.values[state], theme)}
            fill = fills.get(index.column())
            return text_colour_on(fill) if fill and role == Role.ForegroundRole else fill
        if role == Role.TextAlignmentRole and index.column() == self.VALUE:
            return Qt.AlignmentFlag.AlignCenter
        return super().data(index, role)

    @property
    def _shown(self) -> VisibleData | None:
        return visible_data(self._board) if self._board.mdp else None

    def _cell(self, item: int, column: int) -> str | bool:
        name, mdp = self._names[item], self._board.mdp
        if column in self.ticked_columns:
            return name in (self._terminal if column == self.TERMINAL else self.graph.start_probabilities())
        if column == self.NAME:
            return name
        return table_row(mdp, visible_data(self._board), item)[column] if mdp else ""

    def _fault(self, item: int, column: int) -> str | None:
        return self._faults.get(self._names[item])

    def _keys(self, column: int) -> ArrayLike:
        if column == self.VALUE and self._shown:
            return self._shown.values
        return natural_ranks([str(self._cell(item, column)) for item in range(len(self._names))])

    def _edited(self, graph: Graph, item: int, column: int, value: Any) -> Graph:
        if column == self.NAME:
            return edits.rename_state(graph, self._names[item], value)
        return (edits.toggle_start if column == self.START else edits.toggle_terminal)(graph, self._names[item])


_READERS: dict[str, Callable[[Any], Any]] = {
    "source": lambda typed: validate_name(typed, (), "state"),
    "action": lambda typed: validate_name(typed, (), "action"),
    "target": lambda typed: validate_name(typed, (), "state"),
    "p": require_number,
    "reward": parse_reward,
    "ends": bool,
}


class TransitionTableModel(SortedTableModel):
    """A cell changes alone, so probabilities are marked as a fault until they sum to 1 again."""

    SOURCE, ACTION, TARGET, P, REWARD, ENDS = range(6)
    titles = "From", "Action", "To", "Probability", "Reward", "Ends"
    typed_columns, ticked_columns = range(ENDS), (ENDS,)

    def follow(self) -> None:
        """Catch up with the document."""
        old, new = self.graph, cast(Graph, self.session.subject)
        self.graph = new
        if new.transitions is not old.transitions or new.terminal != old.terminal or new.start != old.start:
            self._faults = {(fault.state, fault.action): fault.message for fault in new.faults()}
            self._refresh(len(new.transitions))

    def _cell(self, item: int, column: int) -> str | bool:
        cell = self.graph.transitions.columns[column][item]
        return reward_text(cell) if column in (self.P, self.REWARD) else cast(str | bool, cell)

    def _fault(self, item: int, column: int) -> str | None:
        source, action, target, *_ = self.graph.transitions[item]
        places = {self.SOURCE: (source, None), self.TARGET: (target, None), self.P: (source, action)}
        return self._faults.get(places[column]) if column in places else None

    def _keys(self, column: int) -> ArrayLike:
        cells = self.graph.transitions.columns[column]
        if column == self.REWARD:
            return [cell if isinstance(cell, float) else reward_mean(cell) for cell in cells]
        return natural_ranks(cells) if column < self.P else cells

    def _edited(self, graph: Graph, item: int, column: int, value: Any) -> Graph:
        field, read = list(_READERS.items())[column]
        return edits.change_row(graph, item, **{field: read(value)})
