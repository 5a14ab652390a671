"""A small read-only table of text."""

import math
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from rlsim.core.explanation import Listing

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROWS_MEASURED = 30
_NARROWEST_WRAPPED, _MOST_LINES = 160, 4
_SCROLL_BAR, _PADDING = 12, 14


class ListingModel(QAbstractTableModel):
    listing = Listing((), ())

    def set_listing(self, listing: Listing) -> None:
        self.beginResetModel()
        self.listing = listing
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.listing.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.listing.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        shown = role == Qt.ItemDataRole.DisplayRole and index.isValid()
        return self.listing.rows[index.row()][index.column()] if shown else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        shown = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.listing.columns[section] if shown and 0 <= section < len(self.listing.columns) else None


class ListingView(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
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

    def show_listing(self, listing: Listing) -> None:
        if listing == self.rows.listing:
            return
        self.rows.set_listing(listing)
        self._measure(listing)
        if listing.current is not None:
            self.selectRow(listing.current)
            self.scrollTo(self.rows.index(listing.current, 0))

    def content_size(self) -> QSize:
        """What it would take to show everything."""
        return QSize(
            sum(self._widths) + _SCROLL_BAR,
            self.verticalHeader().length() + self.horizontalHeader().sizeHint().height() + 4,
        )

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._measure(self.rows.listing)

    def _measure(self, listing: Listing) -> None:
        """Qt's own fitting would ask the model about every cell, for every role."""
        self.ensurePolished()
        sample = listing.columns, *listing.rows[:_ROWS_MEASURED], *listing.rows[-_ROWS_MEASURED:]
        advance = self.fontMetrics().horizontalAdvance
        self._widths = [max(map(advance, set(texts))) + _PADDING for texts in zip(*sample, strict=True)]
        self._share_width()

    def _share_width(self) -> None:
        """Where one column is long, such as a sum, it wraps so that those after it stay in sight."""
        widths, lines = list(self._widths), 1
        widest = max(widths, default=0)
        room = self.width() - _SCROLL_BAR - (sum(widths) - widest)
        if widest > room >= _NARROWEST_WRAPPED:
            widths[widths.index(widest)], lines = room, min(math.ceil(1.08 * widest / room), _MOST_LINES)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        metrics = self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(lines * metrics.height() + 4)
        for row, texts in enumerate(self.rows.listing.rows[:_ROWS_MEASURED]):
            fits = max(map(metrics.horizontalAdvance, texts), default=0) + _PADDING <= max(widths, default=0)
            self.setRowHeight(row, (1 if fits else lines) * metrics.height() + 4)
