"""The heading over a graph or a bandit, and the legend beside it."""

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from rlsim.core.explanation import format_number
from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.primitives.shapes import box_at, fill_with, pen
from rlsim.drawing.primitives.text import LEFT, draw_text, elided, text_width
from rlsim.drawing.theme import Theme

LEGEND_WIDTH, HORIZONTAL_LEGEND_HEIGHT = 66, 34  # at text scale 1
_HEADING_HEIGHT = 26


def content_rect(rect: QRectF, theme: Theme, legend_below: bool = False) -> QRectF:
    right, bottom = (4, HORIZONTAL_LEGEND_HEIGHT * theme.scale) if legend_below else (LEGEND_WIDTH * theme.scale, 4)
    inside = rect.adjusted(4, _HEADING_HEIGHT * theme.scale, -right, -bottom)
    inside.setSize(inside.size().expandedTo(QSizeF(1, 1)))
    return inside


def below_heading(rect: QRectF, theme: Theme) -> QRectF:
    """The same, for a picture with no legend."""
    return content_rect(rect.adjusted(0, 0, (LEGEND_WIDTH - 4) * theme.scale, 0), theme)


def draw_margins(
    qpainter: QPainter, rect: QRectF, heading: str, scale: ColourScale | None, theme: Theme, legend_below: bool = False
) -> None:
    line = QRectF(rect.left() + 4, rect.top(), rect.width() - 8, _HEADING_HEIGHT * theme.scale)
    size = (13 if 13 * theme.scale * text_width(heading) <= line.width() else 11) * theme.scale
    draw_text(qpainter, line, elided(heading, line.width(), size), theme.muted, size, align=LEFT)
    inside = content_rect(rect, theme, legend_below)
    if scale and legend_below:
        draw_horizontal_legend(qpainter, QRectF(inside.bottomLeft(), rect.bottomRight()), scale, theme)
    elif scale:
        draw_legend(qpainter, QRectF(inside.topRight(), rect.bottomRight()).adjusted(6, 0, -2, 0), scale, theme)


def draw_legend(qpainter: QPainter, rect: QRectF, scale: ColourScale, theme: Theme) -> None:
    """An upright colour bar with its numbers, halfway down a `rect` about `LEGEND_WIDTH` wide."""
    unit = theme.scale
    bar = QRectF(rect.left(), 0, 12 * unit, min(200 * unit, rect.height() - 16 * unit))
    bar.moveTop(rect.center().y() - bar.height() / 2)
    _draw_shades(qpainter, bar, QLinearGradient(bar.bottomLeft(), bar.topLeft()), scale, theme)
    left = bar.right() + 6 * unit
    for share, label in _legend_labels(scale).items():
        line = QRectF(left, bar.bottom() - share * bar.height() - 10, rect.right() - left, 20)
        draw_text(qpainter, line, label, theme.muted, 13 * unit, align=LEFT)


def legend_width(scale: ColourScale, theme: Theme) -> float:
    """The least in which an upright legend's numbers can be read."""
    return (18 + 11 * max(map(text_width, _legend_labels(scale).values()))) * theme.scale


def draw_horizontal_legend(qpainter: QPainter, rect: QRectF, scale: ColourScale, theme: Theme) -> None:
    """The same lying down, in the middle of a `rect` about `HORIZONTAL_LEGEND_HEIGHT` high."""
    unit = theme.scale
    width = min(200 * unit, rect.width() - 70 * unit)
    bar = QRectF(rect.center().x() - width / 2, rect.top(), width, 10 * unit)
    _draw_shades(qpainter, bar, QLinearGradient(bar.topLeft(), bar.topRight()), scale, theme)
    for share, label in _legend_labels(scale).items():
        line = box_at(QPointF(bar.left() + share * width, bar.bottom() + 11 * unit), 66 * unit, 20)
        draw_text(qpainter, line, label, theme.muted, 13 * unit)


def _draw_shades(qpainter: QPainter, bar: QRectF, shades: QLinearGradient, scale: ColourScale, theme: Theme) -> None:
    shares = [stop / 16 if scale.counts else stop / 8 - 1 for stop in range(17)]
    for stop, pixel in enumerate(theme.value_pixels(shares, scale.counts).tolist()):
        shades.setColorAt(stop / 16, QColor.fromRgba(pixel))
    fill_with(qpainter, shades, pen(theme.border))
    qpainter.drawRoundedRect(bar, 3 * theme.scale, 3 * theme.scale)


def _legend_labels(scale: ColourScale) -> dict[float, str]:
    """By their share of the way up the bar."""
    if scale.counts:
        return {0.0: "0", 1.0: scale.text(scale.limit)}
    above, below = ("≥", "≤") if scale.clipped else ("", "")
    return {0.0: f"{below}−{format_number(scale.limit)}", 0.5: "0", 1.0: f"{above}+{format_number(scale.limit)}"}
