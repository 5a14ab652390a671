"""Pens, boxes, polygons and arrows, which every painter uses."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGradient, QPainter, QPainterPath, QPen, QPolygonF
from shiboken6 import VoidPtr

from rlsim.core.arrays import Floats


@contextmanager
def painter_state(qpainter: QPainter, clip: QRectF | None = None) -> Iterator[None]:
    """Antialiased drawing that leaves the painter as it was."""
    qpainter.save()
    qpainter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
    if clip is not None:
        qpainter.setClipRect(clip, Qt.ClipOperation.IntersectClip)
    try:
        yield
    finally:
        qpainter.restore()


def pen(colour: QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(colour, width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def fill_with(qpainter: QPainter, fill: QColor | QGradient, outline: QPen | Qt.PenStyle = Qt.PenStyle.NoPen) -> None:
    """Fill the shapes that are drawn next."""
    qpainter.setPen(outline)
    qpainter.setBrush(fill)


def stroke_with(qpainter: QPainter, colour: QColor, width: float = 1.0, dashed: bool = False) -> None:
    """Shapes drawn next are outlined, with no fill."""
    qpainter.setPen(pen(colour, width, dashed))
    qpainter.setBrush(Qt.BrushStyle.NoBrush)


def box_at(centre: QPointF, width: float, height: float) -> QRectF:
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)


def inset(rect: QRectF, margin: float) -> QRectF:
    return rect.adjusted(margin, margin, -margin, -margin)


def nearest_in(box: QRectF, point: QPointF) -> QPointF:
    return QPointF(min(max(point.x(), box.left()), box.right()), min(max(point.y(), box.top()), box.bottom()))


def polygon_of(screen: Floats) -> QPolygonF:
    """Filled through its memory, as pyqtgraph does: a QPointF for each corner would cost as much as painting it."""
    polygon = QPolygonF()
    if screen.size:
        polygon.resize(screen.size // 2)
        memory: Any = VoidPtr(polygon.data(), 8 * screen.size, True)  # type: ignore[call-arg, arg-type]
        np.frombuffer(memory)[:] = screen.ravel()
    return polygon


def regular_polygon(centre: QPointF, radius: float, corners: int, turn: float) -> QPolygonF:
    """`turn` is the angle of its first corner, in degrees."""
    angles = np.radians(turn + np.arange(corners) * 360 / corners)
    return polygon_of(radius * np.column_stack([np.cos(angles), np.sin(angles)])).translated(centre)


def arrow_shape(tail: QPointF, tip: QPointF, width: float) -> QPolygonF:
    """An arrow whose shaft is `width` thick. A short one has a smaller head."""
    length = math.hypot((tip - tail).x(), (tip - tail).y())
    if length == 0:
        return QPolygonF()
    along = (tip - tail) / length
    across = QPointF(-along.y(), along.x())
    head = min(2.1 * width + 2, 0.75 * length)
    neck, wing, shaft = tip - along * head, across * (0.72 * head), across * min(width / 2, 0.3 * head)
    return QPolygonF([tail + shaft, neck + shaft, neck + wing, tip, neck - wing, neck - shaft, tail - shaft])


def draw_arrow(qpainter: QPainter, tail: QPointF, tip: QPointF, colour: QColor, width: float) -> None:
    if not (shape := arrow_shape(tail, tip, width)).isEmpty():  # an empty one is an error in a PDF
        fill_with(qpainter, colour)
        qpainter.drawPolygon(shape)


def draw_curved_arrow(
    qpainter: QPainter, path: QPainterPath, colour: QColor, width: float, dashed: bool = False
) -> None:
    """`path` with a head at its end."""
    stroke_with(qpainter, colour, width, dashed)
    qpainter.drawPath(path)
    angle = math.radians(path.angleAtPercent(1))
    along = QPointF(math.cos(angle), -math.sin(angle)) * width
    draw_arrow(qpainter, path.currentPosition() - along * 4, path.currentPosition() + along * 2.5, colour, width * 1.5)
