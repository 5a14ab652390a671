"""A small read-only table of text."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from rlsim.core.explanation import Listing

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROWS_MEASURED = 30
_WIDEST_COLUMN = 2000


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
        super().__init__(accessibleName=name, showGrid=False, wordWrap=False, tabKeyNavigation=False)
        self.rows = ListingModel(self)
        self._width = 0
        self.setModel(self.rows)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setMinimumSize(60, 40)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setHighlightSections(False)

    def show_listing(self, listing: Listing) -> None:
        if listing == self.rows.listing:
            return
        self.rows.set_listing(listing)
        self._fit(listing)
        if listing.current is not None:
            self.selectRow(listing.current)
            self.scrollTo(self.rows.index(listing.current, 0))

    def content_size(self) -> QSize:
        """What it would take to show everything."""
        return QSize(
            self._width + 12, self.verticalHeader().length() + self.horizontalHeader().sizeHint().height() + 12
        )

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def _fit(self, listing: Listing) -> None:
        """Qt's own fitting would ask the model about every cell, for every role."""
        metrics = self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 4)
        sample = listing.columns, *listing.rows[:_ROWS_MEASURED], *listing.rows[-_ROWS_MEASURED:]
        widths = [max(map(metrics.horizontalAdvance, set(texts))) + 14 for texts in zip(*sample, strict=True)]
        self._width = sum(widths)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, min(width, _WIDEST_COLUMN))
