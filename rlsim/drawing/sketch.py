"""The small plot beside an update's formula."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.explanation import Point, Sketch, format_number
from rlsim.drawing.primitives.shapes import box_at, fill_with, painter_state, pen, stroke_with
from rlsim.drawing.primitives.text import RIGHT, draw_text
from rlsim.drawing.theme import Theme, faded

_TEXT = 12


def draw_sketch(qpainter: QPainter, rect: QRectF, sketch: Sketch, theme: Theme) -> None:
    unit = theme.scale
    plot = rect.adjusted(24 * unit, 8 * unit, -10 * unit, -34 * unit)
    points = np.array([*sketch.line, *sketch.faint, sketch.point, (sketch.point[0], 0.0)])
    if not np.isfinite(points).all():
        return
    low, span = points.min(axis=0), np.ptp(points, axis=0)

    def place(point: Point) -> QPointF:
        x, y = np.divide(point - low, span, out=np.full(2, 0.5), where=span > 0).tolist()
        return QPointF(plot.left() + x * plot.width(), plot.bottom() - y * plot.height())

    def write(box: QRectF, text: str) -> None:
        draw_text(qpainter, box, text, theme.muted, _TEXT * unit)

    with painter_state(qpainter):
        free_from = -np.inf
        for tick in sketch.ticks:
            x, text = place((tick, 0.0)).x(), format_number(tick, 2)
            stroke_with(qpainter, theme.border, unit)
            qpainter.drawLine(QLineF(x, plot.top(), x, plot.bottom()))
            box = box_at(QPointF(x, plot.bottom() + 11 * unit), (4 + 7 * len(text)) * unit, 16 * unit)
            box.moveLeft(max(box.left(), free_from))
            free_from = box.right()
            write(box, text)
        zero = place((sketch.point[0], 0.0)).y()
        stroke_with(qpainter, theme.muted, unit)
        qpainter.drawLines([QLineF(plot.left(), zero, plot.right(), zero), QLineF(plot.topLeft(), plot.bottomLeft())])
        beside = QRectF(rect.left(), zero - 8 * unit, 18 * unit, 16 * unit)
        draw_text(qpainter, beside, "0", theme.muted, _TEXT * unit, align=RIGHT)
        write(box_at(QPointF(rect.left() + 10 * unit, plot.center().y()), 20 * unit, 16 * unit), sketch.y_label)
        write(QRectF(plot.left(), rect.bottom() - 16 * unit, plot.width(), 16 * unit), sketch.x_label)
        stroke_with(qpainter, faded(theme.muted, 0.7), unit, dashed=True)
        qpainter.drawPolyline([place(point) for point in sketch.faint])
        stroke_with(qpainter, theme.ink, 2.2 * unit)
        qpainter.drawPolyline([place(point) for point in sketch.line])
        fill_with(qpainter, theme.updated, pen(theme.panel, 1.5 * unit))
        qpainter.drawEllipse(place(sketch.point), 6 * unit, 6 * unit)
