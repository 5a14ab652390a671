"""A plot of rewards with two labelled axes, and a legend over it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.arrays import Floats
from rlsim.drawing.primitives.axis_ticks import AXIS_WIDTH, ValueAxis, tick_positions, tick_text
from rlsim.drawing.primitives.shapes import box_at, painter_state, pen, polygon_of, stroke_with
from rlsim.drawing.primitives.text import CENTRE, LEFT, draw_text, text_width
from rlsim.drawing.text.context import TextContext, take_top

LegendKey = tuple[str, QColor, bool]  # a line's name, its colour, and whether it is dashed


class RewardAxes:
    def __init__(self, rect: QRectF, context: TextContext, x_range: tuple[float, float], heights: ArrayLike) -> None:
        self._context, unit = context, context.unit
        self.plot = rect.adjusted((AXIS_WIDTH + 10) * unit, 10 * unit, -10 * unit, -42 * unit)
        self.plot.setSize(self.plot.size().expandedTo(QRectF(0, 0, 1, 1).size()))
        self._low, self._span = x_range[0], max(x_range[1] - x_range[0], 1e-9)
        self.y = ValueAxis.covering(self.plot, heights)

    def points(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """On the screen, a row each."""
        across = self.plot.left() + (np.asarray(x) - self._low) / self._span * self.plot.width()
        return np.column_stack([across, self.plot.bottom() - (np.asarray(y) - self.y.low) / self.y.per_pixel])

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(*self.points([x], [y])[0])

    def x_at(self, point: QPointF) -> float:
        return self._low + (point.x() - self.plot.left()) / self.plot.width() * self._span

    def draw(self, qpainter: QPainter, x_label: str, y_label: str) -> None:
        context, plot, theme, unit = self._context, self.plot, self._context.theme, self._context.unit
        self.y.draw(qpainter, theme)
        for value in tick_positions(self._low, self._low + self._span, plot.width() / (70 * unit)):
            under = box_at(QPointF(self.point(value, 0).x(), plot.bottom() + 12 * unit), 60 * unit, 18 * unit)
            context.write(qpainter, under, tick_text(value), theme.muted, align=CENTRE)
        under = QRectF(plot.left(), plot.bottom() + 22 * unit, plot.width(), 20 * unit)
        context.write(qpainter, under, x_label, theme.muted, align=CENTRE)
        with painter_state(qpainter):
            qpainter.translate(plot.left() - (AXIS_WIDTH + 10) * unit, plot.bottom())
            qpainter.rotate(-90)
            context.write(qpainter, QRectF(0, 0, plot.height(), 18 * unit), y_label, theme.muted, align=CENTRE)

    def draw_line(
        self, qpainter: QPainter, x: ArrayLike, y: ArrayLike, colour: QColor, width: float, dashed: bool = False
    ) -> None:
        with painter_state(qpainter, self.plot.adjusted(-4, -4, 4, 4)):
            stroke_with(qpainter, colour, width * self._context.unit, dashed)
            qpainter.drawPolyline(polygon_of(self.points(x, y)))


def draw_keys(qpainter: QPainter | None, rect: QRectF, keys: Sequence[LegendKey], context: TextContext) -> None:
    """A legend in as many rows as it needs, which `rect` loses from its top. With no painter, it only takes them."""
    size, line = 12 * context.unit, QRectF()
    for name, colour, dashed in keys:
        width = size * (text_width(name) + 3.2)
        if width - size > line.width():
            line = take_top(rect, 1.6 * size)
        if qpainter:
            qpainter.setPen(pen(colour, 0.18 * size, dashed))
            qpainter.drawLine(QLineF(line.left(), line.center().y(), line.left() + 1.5 * size, line.center().y()))
            draw_text(qpainter, line.adjusted(2 * size, 0, 0, 0), name, context.theme.ink, size, align=LEFT)
        line.setLeft(line.left() + width)
