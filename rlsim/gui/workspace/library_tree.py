"""The library: a tree of the worlds and lessons that can be opened, in groups called shelves."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QAbstractItemView, QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from rlsim.gui.widgets.labels import plain_tooltip

_PADDING, _TALLEST = 6, 1000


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
    def __init__(self) -> None:
        super().__init__(headerHidden=True, indentation=12, expandsOnDoubleClick=False, wordWrap=True)
        self.setAccessibleName("Library")
        self.shelves = QStandardItemModel(self)
        self._openers: list[Callable[[], object]] = []
        self.setModel(self.shelves)
        self.setItemDelegate(_WrappingDelegate(self))
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(72)
        self.clicked.connect(self._open)

    def add_shelf(
        self, title: str, entries: Sequence[tuple[str, Callable[[], object]]], first: bool = False
    ) -> QStandardItem:
        """Each entry is a title and the function that opens it."""
        shelf = QStandardItem(title)
        shelf.setSelectable(False)
        for text, opener in entries:
            item = QStandardItem(text)
            item.setToolTip(plain_tooltip(text))
            item.setData(len(self._openers))
            self._openers.append(opener)
            shelf.appendRow(item)
        self.shelves.insertRow(0 if first else self.shelves.rowCount(), shelf)
        return shelf

    def point_at(self, title: str) -> None:
        """Highlight the entry with this title, if there is one."""
        found = [item for item in self.shelves.findItems(title, Qt.MatchFlag.MatchRecursive) if item.parent()]
        if not found:
            self.clearSelection()
        elif found[0].index() not in self.selectedIndexes():
            self.collapseAll()
            self.setCurrentIndex(found[0].index())
            self.scrollTo(found[0].index())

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
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _open(self, index: QModelIndex) -> None:
        if index.parent().isValid():
            self._openers[self.shelves.itemFromIndex(index).data()]()
        else:
            self.setExpanded(index, not self.isExpanded(index))
