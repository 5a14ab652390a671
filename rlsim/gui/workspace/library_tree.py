"""The library: a tree of worlds, lessons or algorithms in groups called shelves, with a field to search it."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple
from unicodedata import normalize

from PySide6.QtCore import QEvent, QItemSelectionModel, QModelIndex, QObject, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QFont, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QAbstractItemView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolButton,
    QTreeView,
)

from rlsim.gui.widgets.labels import plain_tooltip

_PADDING, _TALLEST = 6, 1000
_ENTRY = Qt.ItemDataRole.UserRole + 1  # an item's index in the list of entries
_STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
_ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter


class LibraryEntry(NamedTuple):
    title: str
    open: Callable[[], object]
    keywords: str = ""  # a search finds these as well as the title
    summary: str = ""  # the tooltip, which is searched too


def _searchable(text: str) -> str:
    """Lower-case words, each after a space, so that "q learn" is found in "Q-learning"."""
    return "".join(f" {word}" for word in re.findall(r"[^\W_]+", normalize("NFKC", text).casefold()))


class _WrappingDelegate(QStyledItemDelegate):
    """Lets a long title wrap. A tree view would give it only one line's height."""

    def __init__(self, tree: QTreeView) -> None:
        super().__init__(tree)
        self._tree = tree

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        within = QStyleOptionViewItem(option)
        indent = self._tree.indentation() * (1 + index.parent().isValid())
        within.rect = QRect(0, 0, self._tree.viewport().width() - indent - _PADDING, _TALLEST)
        return super().sizeHint(within, index)


class LibraryTree(QTreeView):
    """The caller places `search` above the tree. Without `folding`, the shelves are headings that stay open."""

    def __init__(self, contents: str, folding: bool = True) -> None:
        super().__init__(headerHidden=True, indentation=12, expandsOnDoubleClick=False, wordWrap=True)
        self.setAccessibleName(contents.capitalize())
        self.setRootIsDecorated(folding)
        self.setItemsExpandable(folding)
        self.shelves = QStandardItemModel(self)
        self.search = QLineEdit(placeholderText=f"Search {contents}", clearButtonEnabled=True)
        self.search.setAccessibleName(self.search.placeholderText())
        self.search.findChildren(QToolButton)[0].setAccessibleName("Clear the search")
        self.search.textChanged.connect(self._filter)
        self.search.installEventFilter(self)
        self._entries: list[tuple[LibraryEntry, QStandardItem]] = []
        self._pointed = ""
        self.setModel(self.shelves)
        self.setItemDelegate(_WrappingDelegate(self))
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(72)
        self.clicked.connect(self._open)

    def add_shelf(self, title: str, entries: Sequence[LibraryEntry], first: bool = False) -> QStandardItem:
        shelf = QStandardItem(title)
        shelf.setSelectable(False)
        for entry in entries:
            item = QStandardItem(entry.title)
            item.setToolTip(plain_tooltip(entry.summary or entry.title))
            item.setData(len(self._entries), _ENTRY)
            self._entries.append((entry, item))
            shelf.appendRow(item)
        self.shelves.insertRow(0 if first else self.shelves.rowCount(), shelf)
        if not self.itemsExpandable():
            bold = QFont()
            bold.setBold(True)
            shelf.setFont(bold)
            self.expandAll()
        return shelf

    @property
    def found(self) -> list[QStandardItem]:
        """The entries that the search leaves, from the top."""
        items = (item for _, item in self._entries if not self.isRowHidden(item.row(), item.index().parent()))
        return sorted(items, key=lambda item: (item.parent().row(), item.row()))

    def point_at(self, title: str) -> None:
        """Highlight the entry with this title, if there is one. A new window keeps its shelves folded, as contents."""
        self._pointed = title
        index = next((item.index() for item in self.found if item.text() == title), None)
        if index is None:
            self.clearSelection()
        elif self.itemsExpandable() and not self.window().isVisible():
            self.selectionModel().select(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        elif index not in self.selectedIndexes():
            if self.itemsExpandable() and not self.search.text():
                self.collapseAll()
            self.setCurrentIndex(index)
            self.scrollTo(index)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """In the search field, the arrow keys move through what was found, Enter opens it and Escape clears."""
        if watched is not self.search or not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return super().eventFilter(watched, event)
        found, key = [item.index() for item in self.found], Qt.Key(event.key())
        at = found.index(self.currentIndex()) if self.currentIndex() in found else -1
        if key in _STEPS and found:
            self.setCurrentIndex(found[min(max(at + _STEPS[key], 0), len(found) - 1)])
        elif key in _ENTER and at >= 0:
            self._open(found[at])
        elif key == Qt.Key.Key_Escape and self.search.text():
            self.search.clear()
        else:
            return False
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.found:
            with QPainter(self.viewport()) as qpainter:
                qpainter.setPen(self.palette().placeholderText().color())
                qpainter.drawText(self.viewport().rect().adjusted(_PADDING, _PADDING, 0, 0), "Nothing matches.")

    def sizeHint(self) -> QSize:
        """The tree takes the height that the palette leaves, and never makes the panel scroll."""
        return self.minimumSize()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Keep the open world visible when a new palette changes the height of the tree."""
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.scheduleDelayedItemsLayout()
        for index in self.selectedIndexes():
            if self.isExpanded(index.parent()) and event.size().height() != event.oldSize().height():
                self.scrollTo(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ENTER and self.currentIndex().isValid():
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _filter(self, text: str) -> None:
        """Keep the entries in which every word typed begins a word. The best match by title is highlighted."""
        words, titled = [f" {word}" for word in _searchable(text).split()], []
        for entry, item in self._entries:
            known = _searchable(f"{entry.title} {entry.keywords} {entry.summary} {item.parent().text()}")
            self.setRowHidden(item.row(), item.parent().index(), not all(word in known for word in words))
            titled += [item] if all(word in _searchable(entry.title) for word in words) else []
        found = self.found
        for row in range(self.shelves.rowCount()):
            self.setRowHidden(row, QModelIndex(), all(item.parent().row() != row for item in found))
        self.clearSelection()
        if not words:
            (self.collapseAll if self.itemsExpandable() else self.expandAll)()
            self.point_at(self._pointed)
        elif found:
            self.expandAll()
            self.setCurrentIndex(min(titled, key=lambda item: len(item.text()), default=found[0]).index())

    def _open(self, index: QModelIndex) -> None:
        if index.parent().isValid():
            self._entries[index.data(_ENTRY)][0].open()
        elif self.itemsExpandable():
            self.setExpanded(index, not self.isExpanded(index))
