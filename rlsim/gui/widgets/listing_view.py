"""A small read-only table of text."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from rlsim.core.explanation import TextTable

Index = QModelIndex | QPersistentModelIndex  # what Qt passes to the methods of an item model
ROOT = QModelIndex()  # the parent of all top-level rows
_ROWS_MEASURED = 30
_NARROWEST_WRAPPED = 110
_FEW_LINES, _MAX_LINES = 6, 14
_SCROLL_BAR = 10


class ListingModel(QAbstractTableModel):
    listing = TextTable((), ())

    def set_listing(self, listing: TextTable) -> None:
        self.beginResetModel()
        self.listing = listing
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listing.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listing.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        shown = role == Qt.ItemDataRole.DisplayRole and index.isValid()
        return self.listing.rows[index.row()][index.column()] if shown else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        shown = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.listing.columns[section] if shown and 0 <= section < len(self.listing.columns) else None


class ListingView(QTableView):
    def __init__(self, name: str, whole: bool = False) -> None:
        """With `whole`, the view is as tall as all its rows, and the area around it does the scrolling."""
        super().__init__(showGrid=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self._whole = whole
        self.rows = ListingModel(self)
        self._widths: list[int] = []
        self.setModel(self.rows)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setMinimumSize(60, 40)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setMinimumSectionSize(1)
        header.setHighlightSections(False)

    def show_listing(self, listing: TextTable) -> None:
        if listing == self.rows.listing:
            return
        self._widths = []  # Qt may resize the view before the new columns are measured
        self.rows.set_listing(listing)
        self._measure(listing)
        if listing.current is not None:
            self.selectRow(listing.current)
            self._show_current()

    def content_size(self) -> QSize:
        """The size at which nothing needs to scroll or wrap."""
        height = self.verticalHeader().length() + self.horizontalHeader().sizeHint().height() + 4
        return QSize(sum(self._widths) + _SCROLL_BAR, height)

    def preferred_height(self) -> int:
        """The full height of a short table. A long one must scroll anyway, so it gets only a few rows."""
        whole, line = self.content_size().height(), self.fontMetrics().height()
        return whole if whole <= _MAX_LINES * line else _FEW_LINES * line

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()
        self._show_current()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._measure(self.rows.listing)

    def _show_current(self) -> None:
        if (current := self.rows.listing.current) is not None:
            self.scrollTo(self.rows.index(current, 0))

    def _measure(self, listing: TextTable) -> None:
        """Measure the columns on a sample of rows. Qt's own fitting would ask the model about every cell."""
        self.ensurePolished()
        sample = listing.columns, *listing.rows[:_ROWS_MEASURED], *listing.rows[-_ROWS_MEASURED:]
        advance, padding = self.fontMetrics().horizontalAdvance, self.fontInfo().pixelSize()
        self._widths = [max(map(advance, set(texts))) + padding for texts in zip(*sample, strict=True)]
        self._share_width()

    def _share_width(self) -> None:
        """Wrap the widest columns, so that the columns after them stay visible."""
        limit = max(_widest_allowed(self._widths, self.width() - _SCROLL_BAR), _NARROWEST_WRAPPED)
        for column, width in enumerate(self._widths):
            self.setColumnWidth(column, min(width, limit))
        metrics, wrapped = self.fontMetrics(), [column for column, width in enumerate(self._widths) if width > limit]
        room = QRect(0, 0, limit - self.fontInfo().pixelSize(), 0)
        for row, texts in enumerate(self.rows.listing.rows):
            heights = (metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, texts[each]).height() for each in wrapped)
            self.setRowHeight(row, max(heights, default=metrics.height()) + 4)
        if self._whole:
            self.setMinimumHeight(self.content_size().height())


def _widest_allowed(widths: list[int], room: int) -> int:
    """The width to which the widest columns must be cut, for all to fit."""
    for index, width in enumerate(sorted(widths)):
        if width > (share := room // (len(widths) - index)):
            return share
        room -= width
    return max(widths, default=0)
