"""The flag and the push, which several scenes have."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPolygonF

from rlsim.drawing.primitives.shapes import draw_arrow, fill_with, pen
from rlsim.drawing.theme import Theme


def draw_flag(qpainter: QPainter, foot: QPointF, height: float, theme: Theme) -> None:
    top = foot - QPointF(0, height)
    fill_with(qpainter, theme.flash, pen(theme.ink, max(1, height / 24)))
    qpainter.drawLine(foot, top)
    qpainter.drawPolygon(QPolygonF([top, top + QPointF(0.55, 0.2) * height, top + QPointF(0, 0.4 * height)]))


def draw_push(qpainter: QPainter, middle: QPointF, action: str, half_width: float, theme: Theme) -> None:
    """An arrow that leads from a vehicle the way that it is pushed."""
    if way := {"left": -1, "right": 1}.get(action):
        tail, tip = (middle + QPointF(way * half_width * reach, 0) for reach in (1.2, 2.3))
        draw_arrow(qpainter, tail, tip, theme.ink, max(2, half_width / 5))
