"""A rectangle of cells with two labelled axes. Arrays for it have a row for each y, from the bottom up."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.drawing.primitives.axis_ticks import multiples, round_step
from rlsim.drawing.primitives.shapes import box_at, painter_state
from rlsim.drawing.primitives.text import RIGHT, draw_text, elided, text_width
from rlsim.drawing.theme import Pixels, Theme

TEXT_SIZE = 12  # of an axis, at text scale 1
_MAX_STRETCH = 1.6  # a cell that is meant to be about square may be this many times as wide as high, or the reverse
_MAX_LABEL_WIDTH = 6  # times the size of its text


class PlaneAxis(NamedTuple):
    """One cell for each of `values`, from the left or the bottom. They rise or fall, and need not do so evenly."""

    title: str
    values: Floats
    labels: Sequence[str] = ()  # for cells that stand for names, and not for numbers

    def place(self, value: ArrayLike) -> Floats:
        """Where numbers lie, counted in cells from the middle of the first."""
        order = np.argsort(self.values)
        return np.asarray(np.interp(np.asarray(value, float), self.values[order], order))

    def ticks(self, most: float) -> dict[float, str]:
        """No more than about `most` labels, by their places."""
        return _ticks(tuple(self.values.tolist()), tuple(self.labels), most)

    @property
    def label_width(self) -> float:
        """That of the longest label, as a multiple of the size of its text."""
        return min(max(map(text_width, self.ticks(24).values()), default=1), _MAX_LABEL_WIDTH)


class Plane:
    """Laid out in `rect`, which it fills unless its cells are to be about `square`."""

    def __init__(self, rect: QRectF, x: PlaneAxis, y: PlaneAxis, theme: Theme, square: bool = False) -> None:
        self.x, self.y, self.theme, self._size = x, y, theme, TEXT_SIZE * theme.scale
        self._left = self._size * (y.label_width + 0.5)
        left, below = self._left + (1.5 * self._size if y.title else 0), self._size * (3 if x.title else 1.6)
        room = rect.adjusted(left, 0, -0.6 * self._size, -below)
        self.fit(room, _MAX_STRETCH if square else math.inf)

    def fit(self, room: QRectF, stretch: float) -> None:
        """Centre the cells in `room`, as large as they can be if one side is at most `stretch` times the other."""
        columns, rows = len(self.x.values), len(self.y.values)
        width, height = max(room.width(), 1) / columns, max(room.height(), 1) / rows
        self.cell_width, self.cell_height = min(width, stretch * height), min(height, stretch * width)
        self.area = box_at(room.center(), columns * self.cell_width, rows * self.cell_height)

    @property
    def cell_size(self) -> float:
        return min(self.cell_width, self.cell_height)

    def centres(self, row: ArrayLike, column: ArrayLike) -> Floats:
        """Where the middles of cells fall on the screen: x and y in pixels, along a new last axis."""
        x = self.area.left() + (np.asarray(column) + 0.5) * self.cell_width
        return np.stack(np.broadcast_arrays(x, self.area.bottom() - (np.asarray(row) + 0.5) * self.cell_height), -1)

    def project(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """The same for points in the axes' own numbers."""
        return self.centres(self.y.place(y), self.x.place(x))

    def cell(self, row: float, column: float) -> QRectF:
        width, height = self.cell_width, self.cell_height
        return QRectF(self.area.left() + column * width, self.area.bottom() - (row + 1) * height, width, height)

    def cell_at(self, point: QPointF) -> tuple[int, int] | None:
        row = math.floor((self.area.bottom() - point.y()) / self.cell_height)
        column = math.floor((point.x() - self.area.left()) / self.cell_width)
        return (row, column) if 0 <= row < len(self.y.values) and 0 <= column < len(self.x.values) else None

    def fill(self, qpainter: QPainter, pixels: Pixels) -> None:
        """Give each cell its colour. One of 0 is left clear."""
        rows = np.ascontiguousarray(pixels[::-1], np.uint32)
        with painter_state(qpainter):
            qpainter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            qpainter.drawImage(self.area, QImage(rows.data, rows.shape[1], len(rows), QImage.Format.Format_ARGB32))

    def draw_axes(self, qpainter: QPainter) -> None:
        self.draw_x_axis(qpainter)
        area, size, muted = self.area, self._size, self.theme.muted
        for place, label in self.y.ticks(area.height() / (1.7 * size)).items():
            line = QRectF(area.left() - self._left, self.cell(place, 0).center().y() - size, self._left - 5, 2 * size)
            draw_text(qpainter, line, elided(label, line.width() + 2, size), muted, size, align=RIGHT)
        with painter_state(qpainter):
            qpainter.translate(area.left() - self._left - 0.8 * size, area.center().y())
            qpainter.rotate(-90)
            draw_text(qpainter, box_at(QPointF(), area.height() + 3 * size, size), self.y.title, muted, size)

    def draw_x_axis(self, qpainter: QPainter) -> None:
        area, size, muted = self.area, self._size, self.theme.muted
        room = size * (self.x.label_width + 1)
        for place, label in self.x.ticks(min(area.width() / room, 24)).items():
            line = box_at(QPointF(self.cell(0, place).center().x(), area.bottom() + 0.9 * size), room, size)
            draw_text(qpainter, line, label, muted, size)
        line = box_at(QPointF(area.center().x(), area.bottom() + 2.2 * size), area.width() + 3 * size, size)
        draw_text(qpainter, line, self.x.title, muted, size)


@lru_cache(maxsize=64)
def _ticks(values: tuple[float, ...], labels: tuple[str, ...], most: float) -> dict[float, str]:
    """At round numbers where the values are evenly spaced, and otherwise at every so many cells."""
    count, gaps = len(values), np.diff(values)
    if labels or count <= max(most, 1) or not np.allclose(gaps, gaps[0]):
        cells = range(0, count, math.ceil(count / max(most, 1)))
        return {cell: labels[cell] if labels else format_number(values[cell], 6) for cell in cells}
    low, high, gap = min(values), max(values), float(gaps[0])
    marked = multiples(round_step(max((high - low) / max(most, 2), abs(gap))), low, high)
    return {(value - values[0]) / gap: format_number(value, 6) for value in marked}
