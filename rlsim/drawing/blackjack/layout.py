"""Where the table and the two charts go, in a rectangle of any shape."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from rlsim.worlds.blackjack.strategy_chart import StrategyChart

ChartPair = tuple[StrategyChart, StrategyChart]  # the hard hands, then the soft hands

LINE, ROW_LABELS, _GAP = 20, 24, 10  # pixels at text scale 1

_LEAST_ROOM = 15.5  # the width in pixels of a cell that holds a letter


class ChartGeometry(NamedTuple):
    """A chart in its place."""

    chart: StrategyChart
    caption: QRectF
    grid: QRectF

    def cell(self, row: int, column: int) -> QRectF:
        width, height = self.grid.width() / 10, self.grid.height() / len(self.chart.hands)
        return QRectF(self.grid.left() + column * width, self.grid.top() + row * height, width, height)

    def cells(self) -> list[tuple[int, QRectF]]:
        return [(int(state), self.cell(*place)) for place, state in np.ndenumerate(self.chart.states)]

    def cell_of(self, state: int) -> QRectF | None:
        found = np.argwhere(self.chart.states == state).tolist()
        return self.cell(*found[0]) if found else None

    def state_at(self, point: QPointF) -> int | None:
        corner = self.cell(0, 0)
        row, column = (point.y() - corner.top()) // corner.height(), (point.x() - corner.left()) // corner.width()
        inside = 0 <= row < len(self.chart.hands) and 0 <= column < 10
        return int(self.chart.states[int(row), int(column)]) if inside else None


class BlackjackLayout(NamedTuple):
    panels: tuple[ChartGeometry, ChartGeometry]
    table: QRectF | None


def lay_out_charts(rect: QRectF, charts: ChartPair, with_table: bool, unit: float) -> BlackjackLayout:
    """Side by side or one above the other, whichever gives roomier cells. `unit` is the text scale.

    The table is left out where it would squeeze the letters out of the charts.
    """

    def best(table: float) -> BlackjackLayout:
        return max(_side_by_side(rect, charts, table, unit), _stacked(rect, charts, table, unit), key=_roominess)

    bare = best(0)
    if not with_table:
        return bare
    full = best(min(0.25 * rect.height(), 0.28 * rect.width()))
    return bare if _roominess(full) < min(_LEAST_ROOM, _roominess(bare)) else full


def _roominess(layout: BlackjackLayout) -> float:
    cell = layout.panels[0].cell(0, 0)
    return min(cell.width(), 1.5 * cell.height())


def split_in_two(rect: QRectF) -> tuple[QRectF, QRectF]:
    """Two rooms for pictures that are a little wider than high."""
    if rect.width() >= 1.2 * rect.height():
        left = QRectF(rect.left(), 0, rect.width() / 2, min(rect.height(), 0.5 * rect.width()))
        left.moveTop(rect.center().y() - left.height() / 2)
        return left, left.translated(left.width(), 0)
    top = QRectF(rect.left(), rect.top(), rect.width(), rect.height() / 2)
    return top, top.translated(0, top.height())


def _side_by_side(rect: QRectF, charts: ChartPair, table: float, unit: float) -> BlackjackLayout:
    """Equal sums are level. Where hands under 12 lengthen the hard chart, the table fills the corner beside it."""
    (hard, soft), gap, margins = charts, _GAP * unit, 2 * LINE * unit
    natural = int(soft.hands[0].natural)
    rows, in_corner = len(hard.hands) + natural, len(hard.hands) > len(soft.hands)
    strip = table + gap / 2 if table and not in_corner else 0
    width = (rect.width() - gap) / 2
    row = max(1.0, min((rect.height() - strip - margins) / rows, width / 8))
    top = rect.center().y() - (strip + margins + rows * row) / 2 + strip
    left = _panel(hard, QPointF(rect.left(), top), width, row, unit)
    left.grid.translate(0, natural * row)
    right = _panel(soft, QPointF(rect.right() - width, top), width, row, unit)
    if in_corner:
        corner = right.grid.bottomLeft() + QPointF(0, LINE * unit + gap)
        place = QRectF(corner, QPointF(rect.right(), left.grid.bottom()))
    else:
        place = QRectF(QPointF(left.grid.left(), top - strip), QPointF(rect.right(), top - gap / 2))
    return BlackjackLayout((left, right), place if table else None)


def _stacked(rect: QRectF, charts: ChartPair, table: float, unit: float) -> BlackjackLayout:
    hard, soft = charts
    rows, margins = len(hard.hands) + len(soft.hands), table + 4 * LINE * unit
    row = max(1.0, min((rect.height() - margins) / rows, rect.width() / 9))
    top = rect.center().y() - (margins + rows * row) / 2
    upper = _panel(hard, QPointF(rect.left(), top + table), rect.width(), row, unit)
    lower = _panel(soft, QPointF(rect.left(), upper.grid.bottom() + LINE * unit), rect.width(), row, unit)
    return BlackjackLayout((upper, lower), QRectF(upper.grid.left(), top, upper.grid.width(), table) if table else None)


def _panel(chart: StrategyChart, corner: QPointF, width: float, row: float, unit: float) -> ChartGeometry:
    caption = QRectF(corner.x() + ROW_LABELS * unit, corner.y(), max(10.0, width - ROW_LABELS * unit), LINE * unit)
    grid = QRectF(caption.left(), caption.bottom(), caption.width(), row * len(chart.hands))
    return ChartGeometry(chart, caption, grid)
