"""Several named lines over one row of cells, with a key above them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.arrays import Floats
from rlsim.drawing.primitives.axis_ticks import AXIS_WIDTH, ValueAxis
from rlsim.drawing.primitives.plane import Plane, PlaneAxis
from rlsim.drawing.primitives.shapes import fill_with, pen, polygon_of, stroke_with
from rlsim.drawing.primitives.text import LEFT, draw_text, text_width
from rlsim.drawing.theme import Theme

_KEY_LINE, _KEY_TEXT, _KEY_SAMPLE = 20, 13, 30  # at text scale 1
_LEAST_DOTTED = 14  # pixels between cells


class PlotLine(NamedTuple):
    name: str  # one with none is left out of the key
    values: Floats  # per cell; NaN breaks the line
    colour: QColor
    width: float = 2
    dashed: bool = False


class LinePlot:
    """`below` is the room to leave under the lines, at text scale 1."""

    def __init__(self, rect: QRectF, x: PlaneAxis, lines: Sequence[PlotLine], theme: Theme, below: float = 38) -> None:
        self._rect, self._lines, self._theme, unit = rect, lines, theme, theme.scale
        self._key = self._key_rows()
        self.plane = Plane(rect, x, PlaneAxis("", np.zeros(1)), theme)
        above = len(self._key) * _KEY_LINE + 12
        self.plane.fit(rect.adjusted((AXIS_WIDTH + 14) * unit, above * unit, -18 * unit, -below * unit), math.inf)
        self.axis = ValueAxis.covering(self.plane.area, np.concatenate([[], *(line.values for line in lines)]))

    def draw(self, qpainter: QPainter) -> None:
        self.axis.draw(qpainter, self._theme)
        self._draw_key(qpainter)
        for line in self._lines:
            self._draw_line(qpainter, line)

    def point(self, column: int, value: float) -> QPointF:
        return QPointF(self.plane.cell(0, column).center().x(), self.axis.y(value))

    def _draw_line(self, qpainter: QPainter, line: PlotLine) -> None:
        points, known = line_points(self.plane, self.axis, line.values), ~np.isnan(line.values)
        stroke_with(qpainter, line.colour, line.width * self._theme.scale, line.dashed)
        for stretch in unbroken_stretches(points):
            qpainter.drawPolyline(polygon_of(_corners(stretch)))
        if self.plane.cell_width >= _LEAST_DOTTED and not line.dashed:
            fill_with(qpainter, line.colour)
            radius = (1.5 + line.width) * self._theme.scale
            for point in points[known].tolist():
                qpainter.drawEllipse(QPointF(*point), radius, radius)

    def _key_rows(self) -> list[list[PlotLine]]:
        rows: list[list[PlotLine]] = []
        for line in filter(lambda line: line.name, self._lines):
            if not rows or sum(map(_key_width, [*rows[-1], line])) * self._theme.scale > self._rect.width():
                rows.append([])
            rows[-1].append(line)
        return rows

    def _draw_key(self, qpainter: QPainter) -> None:
        unit = self._theme.scale
        for index, row in enumerate(self._key):
            x = max(self._rect.center().x() - sum(map(_key_width, row)) * unit / 2, self._rect.left())
            top = self._rect.top() + index * _KEY_LINE * unit
            for line in row:
                words = QRectF(x + _KEY_SAMPLE * unit, top, (_key_width(line) - _KEY_SAMPLE) * unit, _KEY_LINE * unit)
                qpainter.setPen(pen(line.colour, line.width * unit, line.dashed))
                qpainter.drawLine(QLineF(x + 3 * unit, words.center().y(), words.left() - 6 * unit, words.center().y()))
                draw_text(qpainter, words & self._rect, line.name, self._theme.ink, _KEY_TEXT * unit, align=LEFT)
                x = words.right()


def line_points(plane: Plane, axis: ValueAxis, values: Floats) -> Floats:
    """Where a value for each cell of a row falls on the screen."""
    return np.column_stack([plane.centres(0, np.arange(len(values)))[:, 0], axis.ys(values)])


def unbroken_stretches(points: Floats) -> list[Floats]:
    """The runs of points between those whose height is NaN."""
    ends = np.flatnonzero(np.diff(np.r_[False, ~np.isnan(points[:, 1]), False])).reshape(-1, 2)
    return [points[first:end] for first, end in ends.tolist()]


def _key_width(line: PlotLine) -> float:
    return _KEY_SAMPLE + _KEY_TEXT * text_width(line.name) + 14


def _corners(points: Floats) -> Floats:
    """Fewer points with the same shape to within a pixel, since a wide line costs by the point."""
    if len(points) <= 200:
        return points
    bends = np.abs(np.diff(points[:, 1], 2)) > 0.25
    kept = np.r_[True, bends, True] | (np.arange(len(points)) % (len(points) // 100) == 0)
    return np.asarray(points[kept])
