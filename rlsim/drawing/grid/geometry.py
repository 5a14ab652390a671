"""Where each cell is drawn, under the camera's `zoom` and the `row` and `column` that it is centred on."""

import math
from collections.abc import Mapping
from functools import cache

from PySide6.QtCore import QMarginsF, QPointF, QRectF
from PySide6.QtGui import QPolygonF

from rlsim.drawing.primitives.margins import HORIZONTAL_LEGEND_HEIGHT, LEGEND_WIDTH
from rlsim.drawing.primitives.shapes import inset
from rlsim.drawing.theme import Theme
from rlsim.worlds.grid.tiles import STEPS, Cell

_LARGEST_ZOOMED_CELL = 240
_SMALLEST_CRISP_CELL = 12  # from here up a cell is a whole number of pixels
_SMALLEST_FRAMED, _SMALLEST_WITH_LEGEND = 180, 70  # at text scale 1, as are the margins

# Each direction as a step on the screen, and as a step of length 1.
OFFSETS = tuple(QPointF(column, row) for row, column in STEPS.values())
UNIT_VECTORS = tuple(offset / math.hypot(offset.x(), offset.y()) for offset in OFFSETS)


class GridGeometry:
    def __init__(self, rect: QRectF, shape: tuple[int, int], camera: Mapping[str, float], theme: Theme) -> None:
        self.rect, self.shape = rect, shape
        unit = theme.scale
        short, long = sorted((rect.width() / unit, rect.height() / unit))
        self.framed = short >= _SMALLEST_FRAMED  # a smaller one has no row numbers and no caption
        self.has_legend = long >= _SMALLEST_FRAMED and short >= _SMALLEST_WITH_LEGEND  # a thumbnail is only the cells
        left, top, self.caption_height = (14 + 9 * len(str(shape[0] - 1)), 24, 28) if self.framed else (1, 1, 1)
        beside = rect.marginsRemoved(QMarginsF(left, top, LEGEND_WIDTH + 14, self.caption_height) * unit)
        foot = HORIZONTAL_LEGEND_HEIGHT + self.caption_height + 4
        above = rect.marginsRemoved(QMarginsF(left, top, 8, foot) * unit)
        self.legend_is_flat = _fitting_size(above, shape) > _fitting_size(beside, shape)
        self.viewport = (above if self.legend_is_flat else beside) if self.has_legend else inset(rect, 1)

        self._fit = _fitting_size(self.viewport, shape)
        self.zoom = self._allowed(camera.get("zoom", 1.0))
        self.size = self._cell_size(self.zoom)
        self.row = self._kept_in_view(camera.get("row", shape[0] / 2), shape[0], self.viewport.height())
        self.column = self._kept_in_view(camera.get("column", shape[1] / 2), shape[1], self.viewport.width())
        self.origin = QPointF((self.viewport.center() - QPointF(self.column, self.row) * self.size).toPoint())
        self.visible = self.span(range(shape[0]), range(shape[1])).intersected(inset(self.viewport, -1))
        self.rows = self._between(self.visible.top() - self.origin.y(), self.visible.height(), shape[0])
        self.columns = self._between(self.visible.left() - self.origin.x(), self.visible.width(), shape[1])
        self.gap = 0.0 if self.size < _SMALLEST_CRISP_CELL else 1.0 if self.size < 36 else 2.0 + 2 * (self.size > 110)
        self.rounding = self.size * 0.045

    def span(self, rows: range, columns: range) -> QRectF:
        left, top = self.origin.x() + columns.start * self.size, self.origin.y() + rows.start * self.size
        return QRectF(left, top, len(columns) * self.size, len(rows) * self.size)

    def box(self, cell: Cell) -> QRectF:
        """A cell without the gap around it."""
        left, top = self.origin.x() + cell[1] * self.size, self.origin.y() + cell[0] * self.size
        return QRectF(left + self.gap // 2, top + self.gap // 2, self.size - self.gap, self.size - self.gap)

    def shows(self, cell: Cell) -> bool:
        return cell[0] in self.rows and cell[1] in self.columns

    def cell_at(self, point: QPointF) -> Cell | None:
        return self.nearest_cell(point) if self.visible.contains(point) else None

    def nearest_cell(self, point: QPointF) -> Cell:
        at = (point - self.origin) / self.size
        return min(max(int(at.y()), 0), self.shape[0] - 1), min(max(int(at.x()), 0), self.shape[1] - 1)

    def direction_at(self, point: QPointF, moves: int) -> int:
        """The direction whose wedge of the nearest cell holds `point`."""
        return direction_of(point - self.box(self.nearest_cell(point)).center(), moves)

    def panned(self, by: QPointF) -> dict[str, float]:
        """The camera after the grid is dragged `by` so many pixels."""
        return {"zoom": self.zoom, "row": self.row - by.y() / self.size, "column": self.column - by.x() / self.size}

    def zoomed(self, factor: float, around: QPointF) -> dict[str, float]:
        """The camera that keeps what is at `around` in its place."""
        zoom = self._allowed(self.zoom * factor)
        return self.panned((self.viewport.center() - around) * (1 - self.size / self._cell_size(zoom))) | {"zoom": zoom}

    def _allowed(self, zoom: float) -> float:
        return max(1.0, min(zoom, _LARGEST_ZOOMED_CELL / self._fit))

    def _cell_size(self, zoom: float) -> float:
        size = self._fit * zoom
        return math.floor(size) if size >= _SMALLEST_CRISP_CELL else size

    def _kept_in_view(self, centre: float, cells: int, pixels: float) -> float:
        half = min(pixels / self.size, cells) / 2
        return min(max(centre, half), cells - half)

    def _between(self, begin: float, length: float, cells: int) -> range:
        return range(max(0, int(begin / self.size)), min(cells, math.ceil((begin + length) / self.size)))


def _fitting_size(room: QRectF, shape: tuple[int, int]) -> float:
    return max(min(room.height() / shape[0], room.width() / shape[1]), 1e-6)


def direction_of(offset: QPointF, moves: int) -> int:
    return max(range(moves), key=lambda direction: QPointF.dotProduct(offset, UNIT_VECTORS[direction]))


def wedge(box: QRectF, direction: int, moves: int) -> QPolygonF:
    """The part of a cell that belongs to one direction: a triangle, or a kite in a corner."""
    centre, half = box.center(), box.width() / 2
    return QPolygonF([centre, *(centre + corner * half for corner in _wedge_corners(direction, moves))])


@cache
def _wedge_corners(direction: int, moves: int) -> tuple[QPointF, ...]:
    heading = math.atan2(UNIT_VECTORS[direction].y(), UNIT_VECTORS[direction].x())
    angles = (heading + turn * math.pi / moves for turn in (-1, 0, 1))
    return tuple(QPointF(math.cos(a), math.sin(a)) / max(abs(math.cos(a)), abs(math.sin(a))) for a in angles)
