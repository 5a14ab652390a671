"""The heading over a graph or a bandit, and the legend beside it."""

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.primitives.shapes import LEGEND_WIDTH, Align, draw_legend, draw_text, text_width
from rlsim.drawing.theme import Theme, pixel_font

_HEADING_HEIGHT = 26


def content_rect(rect: QRectF, theme: Theme) -> QRectF:
    inside = rect.adjusted(4, _HEADING_HEIGHT * theme.scale, -LEGEND_WIDTH * theme.scale, -4)
    inside.setSize(inside.size().expandedTo(QSizeF(1, 1)))
    return inside


def draw_margins(qpainter: QPainter, rect: QRectF, heading: str, scale: ColourScale | None, theme: Theme) -> None:
    line = QRectF(rect.left() + 4, rect.top(), rect.width() - 8, _HEADING_HEIGHT * theme.scale)
    size = (13 if 13 * theme.scale * text_width(heading) <= line.width() else 11) * theme.scale
    draw_text(qpainter, line, elided(heading, line.width(), size), theme.muted, size, align=Align.AlignLeft)
    if scale:
        inside = content_rect(rect, theme)
        draw_legend(qpainter, QRectF(inside.topRight(), rect.bottomRight()).adjusted(6, 0, -2, 0), scale, theme)


def elided(text: str, width: float, size: float) -> str:
    return QFontMetricsF(pixel_font(size)).elidedText(text, Qt.TextElideMode.ElideRight, width)
