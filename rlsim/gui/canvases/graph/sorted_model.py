"""What the tables of a graph share. They hold an order and no cells, so a million rows cost little."""

import re
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from rlsim.core.arrays import Ints
from rlsim.core.errors import InputError
from rlsim.gui.models.session import Session
from rlsim.gui.widgets.labels import plain_tip
from rlsim.worlds.graph import Graph

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()


class SortedModel(QAbstractTableModel):
    """Rows in an order that the user chooses. An item is a row's number in the graph."""

    titles: Sequence[str]
    typed_columns: Sequence[int]
    ticked_columns: Sequence[int]

    def __init__(self, session: Session, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.session = session
        self.graph = Graph()
        self.order: Ints = np.arange(0)
        self._sorting = -1, Qt.SortOrder.AscendingOrder

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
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
            return plain_tip(fault) if role == Role.ToolTipRole else self.session.theme.bad_soft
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


def ranks(names: Sequence[str]) -> list[int]:
    """Each name's place in an order where 9 comes before 10."""
    order = sorted(set(names), key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()))
    places = {name: place for place, name in enumerate(order)}
    return [places[name] for name in names]
